import type { Runtime } from '../../actors/runtime.js';
import { createHub, type Hub } from '../../host/hub/hub.js';
import { memoryChannels } from '../../io/memory-channel.js';
import { Rpc } from '../../io/rpc.js';
import type { Method, ParamsOf, ResultOf } from '../../model/wire.js';
import type { FaultyNetwork } from '../network/faulty-network.js';
import { Gate } from './gate.js';
import { Puppet } from './puppet.js';
import { SimulatedTranscript } from './simulated-transcript.js';

export interface DaemonOptions {
  /** The names of the daemons that it mirrors. */
  peers?: readonly string[];
}

interface Running {
  hub: Hub;
  /** A link on which nothing goes wrong, for setting the scene and reading the truth. */
  direct: Rpc;
  unlisten(): void;
}

/** A real hub, with its store in memory, that can be crashed and started again. */
export class SimulatedDaemon {
  readonly puppet = new Puppet();
  readonly transcript = new SimulatedTranscript();
  /** While this is shut, what the hub has staged is not yet on disk. */
  readonly commits = new Gate();
  readonly #runtime: Runtime;
  readonly #network: FaultyNetwork;
  readonly #peers: readonly string[];
  #running: Running | undefined;
  #disk: Buffer | undefined;

  constructor(
    readonly name: string,
    runtime: Runtime,
    network: FaultyNetwork,
    { peers = [] }: DaemonOptions,
  ) {
    this.#runtime = runtime;
    this.#network = network;
    this.#peers = peers;
  }

  get isUp(): boolean {
    return this.#running !== undefined;
  }

  async start(): Promise<void> {
    if (this.#running) return;
    const { agent } = this.puppet;
    const peers = this.#peers.map((peer) => [peer, { url: `wss://${peer}` }]);
    const hub = await createHub({
      ...this.#runtime,
      snapshot: this.#disk,
      cwd: '/work',
      agents: { puppet: agent, claude: agent },
      config: { defaultHarness: 'puppet', peers: Object.fromEntries(peers) },
      transcripts: this.transcript.files,
      dial: ({ url }, signal) => this.#network.route(this.name, new URL(url).host).dial(signal),
      defer: (commit) => void this.commits.pass().then(commit),
    });
    const [ours, theirs] = memoryChannels();
    hub.accept(theirs);
    const unlisten = this.#network.listen(this.name, (channel) => hub.accept(channel));
    this.#running = { hub, direct: new Rpc(ours, {}), unlisten };
  }

  /** Only what was committed survives, and nobody is told anything. */
  async crash(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    this.#disk = running.hub.snapshot();
    running.unlisten();
    for (const peer of this.#peers) this.#network.route(this.name, peer).cut();
    await this.#close(running);
  }

  /** Shuts down in good order. */
  async stop(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    const { base } = running.hub;
    const { close } = base;
    base.close = () => {
      this.#disk = running.hub.snapshot();
      close();
    };
    await this.#close(running);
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

  async #close({ hub, unlisten }: Running): Promise<void> {
    this.#running = undefined;
    const closed = hub.close();
    // An agent that will not go would need time to pass, and nothing else waits for that here.
    this.puppet.exit.open();
    this.commits.open();
    await closed;
    unlisten();
  }
}
