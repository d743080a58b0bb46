import type { FleetConfig } from '../../../model/fleet/config.js';
import {
  type ChatEntry,
  type HostEntry,
  isNewer,
  type Version,
} from '../../../model/fleet/entries.js';
import { MISSED_HEARTBEATS } from '../../../model/fleet/limits.js';
import { causeOf } from '../../list/row-source.js';
import { Peer, type PeerSetting } from '../peer.js';
import type { FleetSeal } from './seal.js';

/** The newest that has been read of one host. It is what shows an entry to be played back. */
interface Heard {
  entry?: HostEntry;
  chats: Map<string, Version & { gone: boolean }>;
  /** The generation for which the rows that it no longer has were dropped. */
  swept?: number;
}

export interface RosterOptions {
  fleet: FleetConfig;
  seal: FleetSeal;
  /** Shared with the config's peers, which keep their names. */
  peers: Map<string, Peer>;
  setting: PeerSetting;
}

/** Turns signed entries into peers and their rows. All that it knows outlasts a bucket. */
export class Roster {
  readonly #options: RosterOptions;
  readonly #heard = new Map<string, Heard>();
  readonly #overdueAt = new Map<Peer, number>();

  constructor(options: RosterOptions) {
    this.#options = options;
  }

  entryOf(host: string): HostEntry | undefined {
    return this.#heard.get(host)?.entry;
  }

  takeHost(host: string, entry: HostEntry, heardAt: number): void {
    const heard = this.#heardOf(host);
    const peer = isNewer(entry, heard.entry) && this.#peer(host);
    if (!peer) return;
    heard.entry = entry;
    if (entry.state === 'retired') {
      heard.chats.clear();
      this.drop(peer);
      return;
    }
    const { seal, fleet } = this.#options;
    const { allowCleartext } = fleet;
    const token = peer.address?.token ?? seal.tokenFor(host);
    peer.address = { url: entry.url, token, allowCleartext };
    const graceMs = entry.state === 'up' ? MISSED_HEARTBEATS * entry.heartbeatMs : 0;
    this.#overdueAt.set(peer, graceMs && heardAt + graceMs);
    this.#judge(peer);
    this.#sweep(peer, heard, entry);
  }

  /** `isNews` is false for what was in the bucket before this connection. */
  takeChat(host: string, entry: ChatEntry, isNews: boolean): void {
    const { sessionId, generation, count, session } = entry;
    const heard = this.#heardOf(host);
    if (generation < (heard.entry?.generation ?? 0)) return;
    const peer = isNewer(entry, heard.chats.get(sessionId)) && this.#peer(host);
    if (!peer) return;
    heard.chats.set(sessionId, { generation, count, gone: session === undefined });
    const cause = { ...causeOf(entry.kind, entry.seq), unlinked: true as const };
    if (session === undefined) peer.mirror.remove(sessionId);
    else peer.mirror.put(session, isNews && entry.kind ? cause : undefined, peer.beating);
  }

  /** Marks the rows of each host whose heartbeat is overdue. */
  expire(): void {
    for (const peer of this.#overdueAt.keys()) this.#judge(peer);
  }

  /** Frees a host's name for a peer in the config. Its entries count as unread again. */
  yieldName(peer: Peer): void {
    this.#heard.delete(peer.name);
    this.drop(peer);
  }

  drop(peer: Peer): void {
    this.#overdueAt.delete(peer);
    this.#options.peers.delete(peer.name);
    void peer.forget();
  }

  #judge(peer: Peer): void {
    const beating = this.#options.setting.runtime.clock.now() < (this.#overdueAt.get(peer) ?? 0);
    if (beating !== peer.beating) void peer.mirror.setReachable(beating);
    peer.beating = beating;
  }

  /** Once a generation's rows have all come, any other is of a chat that was deleted unseen. */
  #sweep(peer: Peer, heard: Heard, { generation, chats }: HostEntry): void {
    if (chats === null || heard.swept === generation) return;
    const current = [...heard.chats].filter(([, version]) => version.generation >= generation);
    const listed = new Set(current.filter(([, { gone }]) => !gone).map(([id]) => id));
    if (listed.size < chats) return;
    heard.swept = generation;
    heard.chats = new Map(current);
    void peer.mirror.retain((sessionId) => listed.has(sessionId));
  }

  #heardOf(host: string): Heard {
    const heard = this.#heard.get(host) ?? { chats: new Map() };
    this.#heard.set(host, heard);
    return heard;
  }

  #peer(host: string): Peer | undefined {
    const { peers, setting, fleet } = this.#options;
    const known = peers.get(host);
    if (known) return known.via === 'nats' ? known : undefined;
    // A host's rows are older than its last heartbeat, so they are read first.
    const peer = new Peer(host, 'nats', undefined, setting);
    const graceMs = MISSED_HEARTBEATS * fleet.heartbeatSeconds * 1000;
    this.#overdueAt.set(peer, setting.runtime.clock.now() + graceMs);
    this.#judge(peer);
    peers.set(host, peer);
    return peer;
  }
}
