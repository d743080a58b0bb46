import type { Clock } from '../../../actors/runtime.js';
import { hashOf } from '../../../io/chat-hash.js';
import type { Bucket, BucketEntry } from '../../../io/nats-bucket.js';
import { bytesOf } from '../../../io/spliced-bytes.js';
import { StatechatError } from '../../../model/errors.js';
import {
  allChatsOf,
  chatEntry,
  chatEntryKey,
  type HostEntry,
  hostEntry,
  hostKey,
  isNewer,
  type Version,
} from '../../../model/fleet/entries.js';
import {
  CONCURRENT_PUTS,
  MAX_ENTRY_BYTES,
  MISSED_HEARTBEATS,
} from '../../../model/fleet/limits.js';
import { wholeOrStub } from '../../../model/list/pager.js';
import type { ListIndex } from '../../list/list-index.js';
import { summaryFormat, withMember } from '../../list/list-row.js';
import type { ChangeCause } from '../../list/row-source.js';
import type { FleetSeal } from './seal.js';

export interface PublisherOptions {
  bucket: Bucket;
  seal: FleetSeal;
  index: ListIndex;
  clock: Clock;
  name: string;
  host: Pick<HostEntry, 'daemonId' | 'url' | 'heartbeatMs'>;
}

const FORMAT = summaryFormat({ masked: true, withTools: true });

/** Writes this host's entries, for as long as one connection lasts. */
export class Publisher {
  /** Entries before this revision were in the bucket before this host joined. */
  joinedAt = 0;
  readonly #options: PublisherOptions;
  /** Chats to write, by id. However often one changes while it waits, it is written once. */
  readonly #due = new Map<string, ChangeCause | undefined>();
  #version: Version = { generation: 0, count: 0 };
  /** Of our last write that has come back through the watch. */
  #echoed: Version | undefined;
  #hostRevision = 0;
  #writing: Promise<void> | undefined;
  #hasWrittenAll = false;

  constructor(options: PublisherOptions) {
    this.#options = options;
  }

  /** Takes this host's name, unless another daemon holds it. */
  async claim(nextGeneration: (atLeast: number) => number): Promise<void> {
    const { bucket, seal, clock, name, host } = this.#options;
    const entry = await bucket.get(hostKey(name));
    const last = entry && seal.open(entry, hostEntry);
    if (entry && last?.state === 'up' && last.daemonId !== host.daemonId) {
      if (clock.now() - entry.writtenAt < MISSED_HEARTBEATS * last.heartbeatMs) {
        const message = `Another daemon in the fleet is called ${name}. Set another fleet.name.`;
        throw new StatechatError('fleet.name_taken', message);
      }
    }
    // The clock puts a host with a new store above what the others remember of its name.
    const generation = nextGeneration(
      Math.max(Math.floor(clock.now()), (last?.generation ?? 0) + 1),
    );
    this.#version = { generation, count: 0 };
    this.#echoed = this.#version;
    this.#hostRevision = entry?.revision ?? 0;
    await this.beat('up');
    this.joinedAt = this.#hostRevision;
  }

  /** Fails if the entry is not as we left it, which is how a rebuilt bucket is noticed. */
  async beat(state: HostEntry['state']): Promise<void> {
    const { bucket, seal, index, name, host } = this.#options;
    const chats = this.#hasWrittenAll ? index.ownCount() : null;
    const entry: HostEntry = { ...this.#nextVersion(), ...host, state, chats };
    const key = hostKey(name);
    // Nothing follows a farewell, and a heartbeat may still be on its way.
    const expected = state === 'up' ? this.#hostRevision : undefined;
    this.#hostRevision = await bucket.put(key, seal.sign(key, JSON.stringify(entry)), expected);
  }

  /** Writes every chat, then erases what earlier generations left. */
  async writeAll(): Promise<void> {
    const { bucket, index, name } = this.#options;
    await index.load({ localOnly: true });
    for (const id of index.ownIds()) this.#due.set(id, this.#due.get(id));
    await this.#drain();
    await bucket.purge(allChatsOf(name), this.joinedAt);
    this.#hasWrittenAll = true;
  }

  /** Writes a chat as it is when its turn comes, or that it is gone. */
  write(sessionId: string, cause?: ChangeCause): Promise<void> {
    this.#due.set(sessionId, cause);
    return this.#drain();
  }

  /**
   * Our own writes come back signed and in order. The others ignore anything else that is written
   * over our row, but a newcomer would find no row, or an old one.
   */
  checkOwn(entry: BucketEntry, hash: string): Promise<void> | undefined {
    const { seal, index } = this.#options;
    const opened = seal.open(entry, chatEntry);
    if (opened && isNewer(opened, this.#echoed)) {
      this.#echoed = { generation: opened.generation, count: opened.count };
      return undefined;
    }
    const row = index.withHash(hash);
    const sessionId = opened?.sessionId ?? (row?.peer ? undefined : row?.sessionId);
    return sessionId ? this.write(sessionId) : undefined;
  }

  #drain(): Promise<void> {
    this.#writing ??= this.#writeDue();
    return this.#writing;
  }

  async #writeDue(): Promise<void> {
    // The changes of one commit come together, and need only one write.
    await undefined;
    while (this.#due.size > 0) {
      const puts: Promise<number>[] = [];
      for (const [sessionId, cause] of this.#due) {
        this.#due.delete(sessionId);
        if (puts.push(this.#put(sessionId, cause)) === CONCURRENT_PUTS) break;
      }
      await Promise.all(puts);
    }
    this.#writing = undefined;
  }

  #put(sessionId: string, cause: ChangeCause | undefined): Promise<number> {
    const { bucket, seal, index, name } = this.#options;
    const hash = hashOf(sessionId);
    const row = index.withHash(hash);
    const maxBytes = Math.min(MAX_ENTRY_BYTES, bucket.maxValueBytes);
    const own = { ...this.#nextVersion(), sessionId, ...cause };
    const json = row
      ? bytesOf(withMember(own, 'session', wholeOrStub(row, FORMAT, maxBytes)))
      : JSON.stringify(own);
    const key = chatEntryKey(name, hash);
    return bucket.put(key, seal.sign(key, json));
  }

  #nextVersion(): Version {
    this.#version = { ...this.#version, count: this.#version.count + 1 };
    return this.#version;
  }
}
