import type { Runtime } from '../../actors/runtime.js';
import { createHub, type Hub } from '../../host/hub/hub.js';
import { memoryChannels } from '../../io/memory-channel.js';
import { Rpc } from '../../io/rpc.js';
import type { Method, ParamsOf, ResultOf } from '../../model/wire.js';
import type { FaultyNetwork } from '../network/faulty-network.js';
import type { Route } from '../network/route.js';
import { Gate } from './gate.js';
import { Puppet } from './puppet.js';
import type { SimulatedNats } from './simulated-nats.js';
import { SimulatedTranscript } from './simulated-transcript.js';

export interface DaemonOptions {
  /** The names of the daemons that it mirrors. */
  peers?: readonly string[];
  /** Whether it joins the fleet on NATS. */
  nats?: boolean;
}

interface Surroundings {
  runtime: Runtime;
  network: FaultyNetwork;
  nats: SimulatedNats;
}

/** An adopted transcript goes on with the harness that wrote it. */
const HARNESSES = { claude: { argv: ['puppet'], mode: 'ask' } };
const FLEET = { nats: 'nats://nats', secret: 'a secret for simulations', allowCleartext: true };

/** A real hub, with its store in memory, that can be crashed and started again. */
export class SimulatedDaemon {
  readonly puppet = new Puppet();
  readonly transcript = new SimulatedTranscript();
  /** While this is shut, what the hub has staged is not yet on disk. */
  readonly commits = new Gate();
  readonly #world: Surroundings;
  readonly #options: DaemonOptions;
  readonly #dialled = new Set<Route>();
  /** `direct` is a link on which nothing goes wrong, for setting the scene and reading the truth. */
  #running: { hub: Hub; direct: Rpc; unlisten(): void; stopped?: Promise<void> } | undefined;
  #disk: Buffer | undefined;
  #port = 0;

  constructor(
    readonly name: string,
    world: Surroundings,
    options: DaemonOptions,
  ) {
    this.#world = world;
    this.#options = options;
  }

  /** One that has been told to stop, and has not yet, is crashed first. */
  async start(): Promise<void> {
    if (this.#running?.stopped) await this.crash();
    if (this.#running) return;
    const { runtime, network, nats } = this.#world;
    const { agent } = this.puppet;
    const peers = (this.#options.peers ?? []).map((peer) => [peer, { url: `wss://${peer}` }]);
    const fleet = this.#options.nats ? { ...FLEET, name: this.name } : undefined;
    const hub = await createHub({
      ...runtime,
      snapshot: this.#disk,
      cwd: '/work',
      agents: { puppet: agent, claude: agent },
      config: {
        harnesses: HARNESSES,
        defaultHarness: 'puppet',
        peers: Object.fromEntries(peers),
        fleet,
      },
      transcripts: this.transcript.files,
      dial: ({ url }, signal) => {
        const route = network.route(this.name, new URL(url).hostname);
        this.#dialled.add(route);
        return route.dial(signal);
      },
      openBucket: (_urls, _bucket, signal) => nats.open(this.name, signal),
      defer: (commit) => void this.commits.pass().then(commit),
    });
    const [ours, theirs] = memoryChannels();
    hub.accept(theirs);
    const unlisten = network.listen(this.name, (channel) => hub.accept(channel));
    this.#running = { hub, direct: new Rpc(ours, {}), unlisten };
    this.listenAnew();
    // A plain ACP client would follow each chat that it touched, and none would ever be unwatched.
    await this.request('initialize', { protocolVersion: 1, _meta: { statechat: {} } });
  }

  /** Tells the fleet on NATS of a new address. */
  listenAnew(): void {
    this.#running?.hub.joinFleet(`${this.name}:${++this.#port}`);
  }

  /** Only what was committed survives, and nobody is told anything. */
  async crash(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    this.#disk = running.hub.snapshot();
    running.unlisten();
    for (const route of this.#dialled) route.cut();
    this.#world.nats.disconnect(this.name);
    // What the dead hub goes on to do reaches nobody, and must take no time.
    const closed = running.hub.close();
    this.puppet.exit.open();
    this.commits.open();
    await closed;
  }

  /** Shuts down in good order, which may take time. */
  async stop(): Promise<void> {
    const running = this.#running;
    if (!running || running.stopped) return;
    const { base } = running.hub;
    const { close } = base;
    base.close = () => {
      if (this.#running === running) {
        this.#running = undefined;
        this.#disk = running.hub.snapshot();
        running.unlisten();
      }
      close();
    };
    running.stopped = running.hub.close();
    await running.stopped;
  }

  async request<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    if (!this.#running) throw new Error(`The daemon ${this.name} is down.`);
    return (await this.#running.direct.request(method, params)) as ResultOf<M>;
  }

  /** Makes a chat, has the prompts answered in it, and gives its id. */
  async newChat(...prompts: string[]): Promise<string> {
    const { sessionId } = await this.request('session/new', {});
    for (const text of prompts) await this.prompt(sessionId, text);
    return sessionId;
  }

  /** A prompt from somebody else. */
  async prompt(sessionId: string, text: string): Promise<void> {
    await this.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  }

  /** Ends every fault of its agents, its disk and its transcript. */
  heal(): void {
    this.puppet.behave();
    this.commits.open();
    this.transcript.heal();
  }
}
