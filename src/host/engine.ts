import { memoryChannels } from '../io/memory-channel.js';
import { type Port, portChannel } from '../io/port-channel.js';
import { StatechatError } from '../model/errors.js';
import {
  CALLBACK,
  CHECKED_LATER,
  checkOptions,
  either,
  FLAG,
  FOLDER,
  OBJECT,
  RUNTIME_RULES,
  type Rules,
} from '../model/options.js';
import type { LinkOptions, PageLink } from '../model/site/wire.js';
import { Client, type ClientOptions } from './client/client.js';
import { CLIENT_RULES } from './client/option-rules.js';
import { PageHost } from './client/page-host.js';
import { createHub, type Hub, type HubOptions } from './hub/hub.js';
import { type Listening, type ListenOptions, listen } from './listen.js';
import { reportSteps } from './trace/report-steps.js';

export interface EngineOptions extends Omit<HubOptions, 'snapshot' | 'defer'> {
  /** Serves the inspector, with the engine's own clients in it. `link()` gives the way there. */
  inspector?: boolean;
}

const RULES: Rules<EngineOptions> = {
  home: FOLDER,
  config: CHECKED_LATER,
  agents: OBJECT,
  cwd: FOLDER,
  transcripts: either(FLAG, OBJECT),
  inspector: FLAG,
  ...RUNTIME_RULES,
  dial: CALLBACK,
  openBucket: CALLBACK,
};

/** With no home there is no daemon to be, so the engine must not take the daemon's port. */
const ANY_PORT = '127.0.0.1:0';

/** A hub and a client in one process. They speak the same wire as they would over a socket. */
export class Engine {
  /** The same type that `connect` gives. */
  readonly client: Client;
  readonly #hub: Hub;
  readonly #options: EngineOptions;
  readonly #pageHost = new PageHost();
  readonly #clients = new Set<Client>();
  #listening: Promise<Listening> | undefined;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(hub: Hub, options: EngineOptions) {
    this.#hub = hub;
    this.#options = options;
    this.client = this.connect();
  }

  /** Another client in this process. It shares kept tails with the others, as a page would. */
  connect(options: ClientOptions = {}): Client {
    this.#checkOpen();
    checkOptions('engine.connect', options, CLIENT_RULES);
    const { clock, inspect, inspector, onError } = this.#options;
    const dial = async () => {
      const [ours, theirs] = memoryChannels();
      this.#hub.accept(theirs);
      return ours;
    };
    const shared = { clock, inspect, onError, daemon: 'engine', pageHost: this.#pageHost };
    const client = new Client({ ...shared, ...options, dial, probed: false });
    if (inspector && options.inspect !== true) reportSteps(client.recorder, client.connection);
    this.#clients.add(client);
    client.connection.states.subscribe({ complete: () => this.#clients.delete(client) });
    return client;
  }

  /** Serves the client that calls `connect({ port })` with the other end of this port. */
  serve(port: Port): void {
    this.#hub.accept(portChannel(port, 'hub'));
  }

  /** Listens on a WebSocket and, with a home, on its socket. A second call gives the same listener. */
  async listen(options: ListenOptions = {}): Promise<Omit<Listening, 'close'>> {
    this.#checkOpen();
    const { home, config } = this.#options;
    const hasAddress = home !== undefined || config?.websocket?.listen !== undefined;
    this.#listening ??= listen(this.#hub, hasAddress ? options : { listen: ANY_PORT, ...options });
    return this.#listening.catch((error: unknown) => {
      this.#listening = undefined;
      throw error;
    });
  }

  /** A single-use link to the page. It starts listening if need be. */
  async link(options: LinkOptions = {}): Promise<PageLink> {
    return (await this.listen()).link({ inspector: this.#options.inspector, ...options });
  }

  /** Resolves once no agent, listener or other handle is left. */
  close(): Promise<void> {
    this.#closed ??= (async () => {
      await Promise.all([...this.#clients].map((client) => client.close()));
      await this.#listening?.then(
        (listening) => listening.close(),
        () => {},
      );
      await this.#hub.close();
    })();
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #checkOpen(): void {
    if (this.#closed) throw new StatechatError('engine.closed', 'The engine has been closed.');
  }
}

/** Starts an engine. Unless it is given a `home`, it keeps its chats in memory. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  checkOptions('createEngine', options, RULES);
  const engine = new Engine(await createHub({ cwd: process.cwd(), ...options }), options);
  try {
    await engine.client.connection.opened();
    if (options.inspector) await engine.listen();
    return engine;
  } catch (error) {
    await engine.close();
    throw error;
  }
}
