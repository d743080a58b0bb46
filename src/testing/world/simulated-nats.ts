import { EventEmitter, on } from 'node:events';
import type { Clock } from '../../actors/runtime.js';
import type { Bucket, BucketEntry } from '../../io/nats-bucket.js';
import { MAX_ENTRY_BYTES } from '../../model/fleet/limits.js';
import { Gate } from './gate.js';

/** The one bucket of a NATS server, in memory. */
export class SimulatedNats {
  readonly #clock: Clock;
  readonly #entries = new Map<string, BucketEntry>();
  readonly #writes = new EventEmitter();
  readonly #puts = new Gate();
  readonly #connections = new Map<AbortController, string>();
  #revision = 0;
  #isUp = true;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get connections(): number {
    return this.#connections.size;
  }

  async open(daemon: string, stay: AbortSignal): Promise<Bucket> {
    if (!this.#isUp) throw new Error('connection refused');
    const connection = new AbortController();
    const { signal } = connection;
    this.#connections.set(connection, daemon);
    signal.addEventListener('abort', () => this.#connections.delete(connection));
    stay.addEventListener('abort', () => connection.abort());
    return {
      maxValueBytes: MAX_ENTRY_BYTES,
      get: async (key) => this.#entries.get(key),
      put: async (key, value, lastRevision) => {
        signal.throwIfAborted();
        await this.#puts.pass(signal);
        signal.throwIfAborted();
        return this.#put(key, value, lastRevision);
      },
      purge: async (pattern, before = Number.POSITIVE_INFINITY) => {
        signal.throwIfAborted();
        const prefix = pattern.replace(/[*>]$/, '');
        for (const { key, revision } of this.#entries.values()) {
          if (key.startsWith(prefix) && revision < before) this.#entries.delete(key);
        }
      },
      watch: async () => {
        const [known, later] = [[...this.#entries.values()], on(this.#writes, 'entry', { signal })];
        return (async function* () {
          yield* known;
          for await (const [entry] of later) yield entry as BucketEntry;
        })();
      },
    };
  }

  /** Writes hang until `heal`. */
  stall(): void {
    this.#puts.shut();
  }

  /** One write fails. */
  fail(): void {
    this.#puts.failOne(new Error('timeout'));
  }

  /** The watches that are open now give nothing more, and do not end. */
  mute(): void {
    this.#writes.removeAllListeners('entry');
  }

  goDown(): void {
    this.#isUp = false;
    this.disconnect();
  }

  restartEmpty(): void {
    this.disconnect();
    this.#entries.clear();
    this.#revision = 0;
  }

  /** Closes one daemon's connections, or everyone's. */
  disconnect(daemon?: string): void {
    for (const [connection, owner] of this.#connections) {
      if (owner === (daemon ?? owner)) connection.abort();
    }
  }

  heal(): void {
    this.#isUp = true;
    this.#puts.open();
  }

  #put(key: string, value: Uint8Array, lastRevision: number | undefined): number {
    const revision = this.#entries.get(key)?.revision ?? 0;
    if (revision !== (lastRevision ?? revision)) throw new Error('wrong last sequence');
    const entry = { key, value, revision: ++this.#revision, writtenAt: this.#clock.now() };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    this.#writes.emit('entry', entry);
    return entry.revision;
  }
}
