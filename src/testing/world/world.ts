import assert from 'node:assert/strict';
import type { Runtime } from '../../actors/runtime.js';
import { Client, type DialledClientOptions } from '../../host/client/client.js';
import { FlightRecorder } from '../../host/trace/flight-recorder.js';
import type { TraceStep } from '../../model/trace/trace.js';
import { FaultyNetwork } from '../network/faulty-network.js';
import type { Route } from '../network/route.js';
import { replayTrace } from '../replay/replay-trace.js';
import { SimulatedClock } from '../simulated-clock.js';
import { type DaemonOptions, SimulatedDaemon } from './simulated-daemon.js';
import { SimulatedHost } from './simulated-host.js';
import { SimulatedNats } from './simulated-nats.js';

export interface WorldOptions {
  /** Hears every step of every machine in the world, as the flight recorder tells of it. */
  onStep?(step: TraceStep): void;
}

/** How a page reaches its daemon and its page host. Each page has routes of its own. */
export interface PageRoutes {
  daemon: Route;
  host: Route;
}

/** Daemons and pages, all production code, on one simulated clock and one faulty network. */
export class World {
  readonly clock = new SimulatedClock();
  readonly network = new FaultyNetwork();
  readonly host = new SimulatedHost(this.network, 'host');
  readonly nats = new SimulatedNats(this.clock);
  readonly daemons: SimulatedDaemon[] = [];
  /** Of every actor in the world. */
  readonly recorder: FlightRecorder;
  readonly runtime: Runtime;
  readonly #errors: unknown[] = [];
  readonly #clients: Client[] = [];
  readonly #alive = new Map<string, string>();

  constructor({ onStep }: WorldOptions = {}) {
    const { clock } = this;
    const onError = (error: unknown): void => void this.#errors.push(error);
    this.recorder = new FlightRecorder({ clock, onError });
    this.runtime = { clock, onError, inspect: this.recorder.inspect };
    this.recorder.subscribe((step) => {
      if (step.status === 'active') this.#alive.set(step.actor, step.name);
      else this.#alive.delete(step.actor);
      onStep?.(step);
    });
  }

  /** The names of the actors that have started and not ended. */
  get actors(): string[] {
    return [...this.#alive.values()];
  }

  async startDaemon(name = 'home', options: DaemonOptions = {}): Promise<SimulatedDaemon> {
    const daemon = new SimulatedDaemon(name, this, options);
    this.daemons.push(daemon);
    await daemon.start();
    return daemon;
  }

  routesOf(page: string, daemon = 'home'): PageRoutes {
    return { daemon: this.network.route(page, daemon), host: this.network.route(page, 'host') };
  }

  /** What `createClient` needs to be a page of this world. */
  pageOptions(page: string, daemon = 'home'): DialledClientOptions {
    const routes = this.routesOf(page, daemon);
    return { ...this.runtime, daemon, dial: routes.daemon.dial, pageHost: routes.host };
  }

  openPage(page: string, options: Partial<DialledClientOptions> = {}): Client {
    const client = new Client({ ...this.pageOptions(page, options.daemon), ...options });
    this.#clients.push(client);
    return client;
  }

  /** Ends every fault. It starts no daemon. */
  heal(): void {
    for (const route of this.network.routes) route.heal();
    for (const daemon of this.daemons) daemon.heal();
    this.nats.heal();
  }

  /** Throws the first error that had no caller to go to, such as that of a failed actor. */
  checkErrors(): void {
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  /** Closes the pages, and then the daemons. */
  async close(): Promise<void> {
    this.heal();
    await Promise.all(this.#clients.map((client) => client.close()));
    for (const daemon of this.daemons) await daemon.crash();
    await this.clock.advance();
  }

  /** After `close`: nothing has outlived its owner. */
  checkNothingLeft(): void {
    this.checkErrors();
    const usages = this.daemons.map(({ transcript }) => transcript.files.usage);
    const left = {
      actors: this.actors,
      timers: this.clock.pending,
      links: this.network.routes.filter(({ links }) => links > 0).length + this.nats.connections,
      files: usages.filter(({ open, watches }) => open + watches > 0).length,
    };
    assert.deepEqual(left, { actors: [], timers: 0, links: 0, files: 0 });
  }

  /** Replays the world's trace, which holds each real step to its machine's invariants. */
  checkTrace(): void {
    const { broken, differs } = replayTrace(this.recorder.trace());
    if (broken) assert.fail(`An invariant is broken at ${broken.message}`);
    if (differs) assert.fail(`The trace does not replay as it ran, at ${differs.message}`);
  }
}
