import { type Runtime, type RuntimeOptions, runtimeOf } from '../../actors/runtime.js';
import type { InProcessAgent } from '../../io/agent-process.js';
import type { Channel } from '../../io/channel.js';
import { editConfig } from '../../io/config-file.js';
import { unknownMethod } from '../../io/rpc.js';
import { StatechatError } from '../../model/errors.js';
import { PARAMS, parseParams } from '../../model/params.js';
import { chatKey } from '../../model/summary.js';
import { VERSION } from '../../model/version.js';
import type { DaemonStatus, ResultOf } from '../../model/wire.js';
import type { DialPeer } from '../fleet/peer.js';
import { Peers, type PeersOptions } from '../fleet/peers.js';
import { CHAT_METHODS } from '../hosted/chat-methods.js';
import { HostedChats } from '../hosted/hosted-chats.js';
import { hostedRows } from '../hosted/hosted-rows.js';
import { createLists, type Lists } from '../list/lists.js';
import { FlightRecorder } from '../trace/flight-recorder.js';
import { traceMethods } from '../trace/trace-methods.js';
import {
  createTranscripts,
  type Transcripts,
  type TranscriptsSetting,
} from '../transcripts/transcripts.js';
import { CAPABILITIES, greet } from './greeting.js';
import { HubConnection } from './hub-connection.js';
import { type HomeOptions, type HubHome, openHome } from './hub-home.js';
import {
  forwardedMethods,
  type HubMethods,
  loadResult,
  readingMethods,
} from './reading-methods.js';
import { resolveChat } from './resolve.js';
import type { Caller, Chat, ChatFinder } from './source.js';

export interface HubOptions extends HomeOptions, RuntimeOptions {
  /** Agents that run in this process, by harness name. */
  agents?: Record<string, InProcessAgent>;
  /** The folder of a chat that names none, and where relative ones start. */
  cwd?: string;
  /** For simulations: when staged writes are committed. By default, after this turn's I/O. */
  defer?(commit: () => void): void;
  /** How to reach a peer. By default, a WebSocket. */
  dial?: DialPeer;
  /** For simulations: a fleet's bucket, in place of one on NATS. */
  openBucket?: PeersOptions['openBucket'];
  /** Which agents' transcripts to list and serve. None by default, but in a daemon. */
  transcripts?: TranscriptsSetting;
}

/** Serves the wire to any number of clients, from hosted chats and any other sources. */
export class Hub {
  readonly runtime: Runtime;
  readonly base: HubHome;
  readonly hosted: HostedChats;
  readonly peers: Peers;
  /** The WebSocket listener's address, once there is one. */
  listening: string | null = null;
  readonly #sources: ChatFinder[];
  readonly #lists: Lists;
  readonly #methods: Map<string, HubMethods[string]>;
  readonly #connections = new Set<HubConnection>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(options: HubOptions, base: HubHome) {
    const given = runtimeOf(options);
    const { agents = {}, cwd, defer = setImmediate } = options;
    const recorder = new FlightRecorder(given);
    const runtime = { ...given, inspect: recorder.inspect };
    const resolve = (key: string): Promise<Chat> => resolveChat(this.#sources, key);
    this.runtime = runtime;
    this.base = base;
    this.hosted = new HostedChats({
      ...base,
      runtime,
      agents,
      cwd,
      defer,
      closing: this.#closing.signal,
      inheritedChat: (origin) => transcripts.inheritedChat(origin),
    });
    const transcripts: Transcripts = createTranscripts({
      runtime,
      resolve,
      hosted: this.hosted,
      home: base.home?.dir,
      setting: options.transcripts,
    });
    const { peers, fleet } = base.config();
    this.peers = new Peers({
      peers,
      fleet,
      runtime,
      dial: options.dial,
      openBucket: options.openBucket,
      identity: base.store,
      savePeer: (name, peer) => base.home && editConfig(base.home.config, ['peers', name], peer),
    });
    this.#sources = [this.hosted, transcripts.source, this.peers];
    const sources = [hostedRows(this.hosted), transcripts.source, this.peers];
    this.#lists = createLists({ sources, resolve, runtime });
    this.#methods = new Map(
      Object.entries({
        ...this.#ownMethods(),
        ...readingMethods(resolve),
        ...forwardedMethods(resolve, [...CHAT_METHODS.keys(), '_statechat/lines']),
        ...this.#lists.methods,
        ...transcripts.methods,
        ...this.peers.methods,
        ...traceMethods(recorder),
      }),
    );
  }

  /** Serves more methods, such as those that only a listening hub has. */
  extend(methods: HubMethods): void {
    for (const [name, serve] of Object.entries(methods)) this.#methods.set(name, serve);
  }

  /** Tells a fleet on NATS, if the config names one, where this hub listens. */
  joinFleet(listen: string): void {
    this.peers.announce({ index: this.#lists.index, listen });
  }

  /** Serves one client until its channel closes. */
  accept(channel: Channel, origin: Caller['origin'] = 'local'): void {
    const connection = new HubConnection(channel, origin, (...call) => this.#dispatch(...call));
    this.#connections.add(connection);
    connection.signal.addEventListener('abort', () => this.#connections.delete(connection));
    if (this.#closing.signal.aborted) connection.close();
  }

  /** The store as a crash at this moment would leave it. */
  snapshot(): Buffer {
    return this.base.store.snapshot();
  }

  /** Resolves once no agent is left and the home is free. Queued prompts wait for the next hub. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    this.#closing.abort();
    for (const connection of this.#connections) connection.close();
    this.#lists.close();
    await Promise.all(this.#sources.map((source) => source.close())).finally(() =>
      this.base.close(),
    );
  }

  async #dispatch(
    method: string,
    params: unknown,
    connection: HubConnection,
    signal: AbortSignal,
  ): Promise<unknown> {
    const serve = this.#methods.get(method);
    if (!serve) throw unknownMethod(method);
    try {
      return await serve(params, connection, signal);
    } catch (caught) {
      const error = this.base.store.explain(caught);
      if (!(error instanceof StatechatError || signal.aborted)) this.runtime.onError(error);
      throw error;
    }
  }

  #ownMethods(): HubMethods {
    const { store } = this.base;
    const { launcher, supervisor } = this.hosted;
    return {
      initialize: (params, connection) =>
        greet(params, connection, store.daemonId, [...this.#methods.keys()]),

      'session/new': async (given, connection): Promise<ResultOf<'session/new'>> => {
        const params = parseParams(PARAMS['session/new'], given);
        const peer = params._meta?.acpmux?.peer;
        const chat = peer
          ? await this.peers.newChat(peer, params)
          : this.hosted.chat(await this.hosted.newChat(params));
        connection.subscribe(chat);
        return { sessionId: chatKey(chat.ref), ...(await loadResult(chat, connection.signal)) };
      },

      '_acpmux/status': (): DaemonStatus => ({
        version: VERSION,
        pid: process.pid,
        sessions: store.chats.count(),
        liveAgents: supervisor.liveAgents,
        harnesses: [...launcher.harnesses().keys()],
        peers: this.peers.status(),
        listen: this.listening,
        ready: true,
        capabilities: CAPABILITIES,
      }),

      '_acpmux/harnesses': () => launcher.describe(),

      '_statechat/ping': () => ({}),
    };
  }
}

/** Opens a hub, and first finishes whatever the last one on the same store left undone. */
export async function createHub(options: HubOptions = {}): Promise<Hub> {
  const base = openHome(options);
  let hub: Hub | undefined;
  try {
    hub = new Hub(options, base);
    await hub.hosted.supervisor.recover();
    return hub;
  } catch (error) {
    await (hub ?? base).close();
    throw base.store.explain(error);
  }
}
