import { setMaxListeners } from 'node:events';
import { Subject } from 'rxjs';
import { withDeadline } from '../../actors/deadline.js';
import type { Runtime } from '../../actors/runtime.js';
import { dialNodeWebSocket } from '../../io/dial/node-web-socket.js';
import { hasReason, StatechatError } from '../../model/errors.js';
import { checkDialable } from '../../model/fleet/address.js';
import type { FleetConfig, PeerConfig } from '../../model/fleet/config.js';
import { unknownPeer } from '../../model/fleet/errors.js';
import {
  FIRST_LIST_WAIT_MS,
  FIRST_LIST_WAITS,
  MIN_BARE_PREFIX_CHARS,
} from '../../model/fleet/limits.js';
import { PEER_PARAMS, type PeerStatus, type PeersResult } from '../../model/fleet/wire.js';
import { DEAD_LINK_MS, PREFIX_MATCHES } from '../../model/limits.js';
import { type ParsedParams, parseParams } from '../../model/params.js';
import type { Chat, ChatFinder, MethodTable } from '../hub/source.js';
import type { ListRow } from '../list/list-row.js';
import { Pacer } from '../list/pacer.js';
import type { RowChange, RowSource } from '../list/row-source.js';
import { Membership, type MembershipOptions, type OwnHost } from './nats/membership.js';
import { pageTurns } from './page-turns.js';
import { type DialPeer, Peer, type PeerSetting } from './peer.js';

export interface PeersOptions {
  peers: Record<string, PeerConfig>;
  fleet?: FleetConfig;
  /** Tells this daemon from another that takes the same name on NATS. */
  identity: MembershipOptions['identity'];
  /** Keeps a peer in the config, or with `undefined` takes it out. */
  savePeer(name: string, peer: PeerConfig | undefined): void;
  /** By default, a WebSocket. */
  dial?: DialPeer;
  /** For simulations. By default, a bucket on a real server. */
  openBucket?: PeerSetting['openBucket'];
  runtime: Runtime;
}

const dialWebSocket: DialPeer = ({ url, token }, signal) => dialNodeWebSocket(url, token)(signal);

/** The chats of other daemons: those that the config names, and those found on NATS. */
export class Peers implements ChatFinder, RowSource {
  readonly rowChanges = new Subject<RowChange>();
  readonly methods: MethodTable = {
    '_acpmux/peers': () => this.#describe(),
    '_acpmux/peer_add': (params) => this.#add(params),
    '_acpmux/peer_remove': (params) => this.#remove(params),
  };
  readonly #options: PeersOptions;
  readonly #setting: PeerSetting;
  readonly #peers = new Map<string, Peer>();
  readonly #membership: Membership | undefined;
  readonly #settled: Promise<void>;

  constructor(options: PeersOptions) {
    const { runtime, dial = dialWebSocket, fleet, identity, openBucket } = options;
    const announce = (change: RowChange): void => this.rowChanges.next(change);
    const inTurn = pageTurns(runtime.clock);
    const setting = { runtime, dial, openBucket, announce, inTurn, pacer: new Pacer() };
    this.#options = options;
    this.#setting = setting;
    for (const [name, address] of Object.entries(options.peers)) {
      this.#peers.set(name, new Peer(name, 'config', address, setting));
    }
    this.#membership = fleet && new Membership({ fleet, identity, peers: this.#peers, setting });
    this.#settled = this.#startUp();
  }

  /** The token that the other hosts on NATS dial this one with, which its listener must accept. */
  get fleetToken(): string | undefined {
    return this.#membership?.token;
  }

  /** Joins the fleet on NATS, if the config names one, now that this daemon can be dialled. */
  announce(own: OwnHost): void {
    this.#membership?.join(own);
  }

  settled(): Promise<void> {
    return this.#settled;
  }

  *rows(): Iterable<ListRow> {
    for (const peer of this.#peers.values()) yield* peer.mirror.rows.values();
  }

  /** `peer/` goes before an id, a name or a prefix. Without it, only ids are matched. */
  async find(key: string, match: 'exact' | 'prefix'): Promise<Chat[]> {
    const slash = key.indexOf('/');
    const named = () => (slash < 0 ? undefined : this.#peers.get(key.slice(0, slash)));
    if (!named()) await this.#settled;
    const peer = named();
    const rest = peer ? key.slice(slash + 1) : key;
    const peers = peer ? [peer] : [...this.#peers.values()];
    const withPrefix = () =>
      matching(
        peers,
        (row) => row.sessionId.startsWith(rest) || (!!peer && row.name.startsWith(key)),
      );
    if (rest === '') return [];
    if (match === 'prefix') return peer || key.length >= MIN_BARE_PREFIX_CHARS ? withPrefix() : [];

    const byId = peers.filter((it) => it.mirror.rows.has(rest)).map((it) => it.chat(rest));
    if (byId.length > 0 || !peer) return byId;
    const byName = matching(peers, (row) => row.name === key);
    if (byName.length > 0 || rest.includes('/')) return byName;
    try {
      return [(await peer.lookUp(rest)) ?? []].flat();
    } catch (error) {
      // A host that is down may well have the chat, so that is not to be reported as missing.
      if (hasReason(error, 'peer_unreachable') && withPrefix().length > 0) return [];
      throw error;
    }
  }

  /** Serves `session/new` for another host. */
  async newChat(name: string, params: ParsedParams<'session/new'>): Promise<Chat> {
    if (!this.#peers.has(name)) await this.#settled;
    return this.#peer(name).newChat(params);
  }

  status(): PeerStatus[] {
    return [...this.#peers.values()].map((peer) => peer.status());
  }

  async close(): Promise<void> {
    const closePeers = (): void => {
      for (const peer of this.#peers.values()) peer.close();
    };
    closePeers();
    await this.#membership?.leave();
    // More may have been found during the farewell.
    closePeers();
    this.rowChanges.complete();
  }

  #peer(name: string): Peer {
    const peer = this.#peers.get(name);
    if (!peer) throw unknownPeer(name);
    return peer;
  }

  /** A daemon that a command has just started should not answer it with half the fleet. */
  async #startUp(): Promise<void> {
    const hosts = [...this.#peers.values(), ...(this.#membership ? [this.#membership] : [])];
    const isBeingRead = ({ via, state }: PeerStatus): boolean =>
      via === 'nats' ? !this.#membership?.hasSettled : state === 'connecting';
    let rowsBefore = 0;
    for (let waits = 0; waits < FIRST_LIST_WAITS; waits++) {
      await this.#settle(hosts, FIRST_LIST_WAIT_MS);
      const rows = this.status()
        .filter(isBeingRead)
        .reduce((sum, it) => sum + it.sessions, 0);
      if (rows === 0 || rows === rowsBefore) return;
      rowsBefore = rows;
    }
  }

  /** Waits for first outcomes, but not for long: a slow host must not hold up the others' rows. */
  async #settle(hosts: Pick<Peer, 'settled'>[], withinMs: number): Promise<void> {
    if (hosts.length === 0) return;
    const late = () => new StatechatError('peer.slow', 'A host is slow to answer.');
    await withDeadline(this.#options.runtime.clock, withinMs, late, (signal) => {
      setMaxListeners(0, signal);
      return Promise.allSettled(hosts.map((host) => host.settled(signal)));
    });
  }

  #describe(): PeersResult {
    const fleet = this.#membership?.status();
    return { peers: this.status(), _meta: fleet && { statechat: { fleet } } };
  }

  async #add(params: unknown): Promise<PeersResult> {
    const { name, wait, token, ...rest } = parseParams(PEER_PARAMS['_acpmux/peer_add'], params);
    const address = { ...rest, token: token ?? undefined };
    checkDialable(address);
    this.#options.savePeer(name, address);
    const found = this.#peers.get(name);
    if (found?.via === 'nats') this.#membership?.yieldName(found);
    const peer = this.#peers.get(name) ?? new Peer(name, 'config', address, this.#setting);
    this.#peers.set(name, peer);
    // Adding a name again is how its address or token is changed.
    if (peer.address !== address) peer.moveTo(address);
    if (wait) await this.#settle([peer], DEAD_LINK_MS);
    return this.#describe();
  }

  async #remove(params: unknown): Promise<PeersResult> {
    const peer = this.#peer(parseParams(PEER_PARAMS['_acpmux/peer_remove'], params).name);
    if (peer.via === 'nats') {
      await this.#membership?.retire(peer);
    } else {
      this.#options.savePeer(peer.name, undefined);
      this.#peers.delete(peer.name);
      await peer.forget();
      // A host on NATS may have had the same name.
      this.#membership?.rejoin();
    }
    return this.#describe();
  }
}

function matching(peers: readonly Peer[], matches: (row: ListRow) => boolean): Chat[] {
  const chats: Chat[] = [];
  for (const peer of peers) {
    for (const row of peer.mirror.rows.values()) {
      if (matches(row) && chats.push(peer.chat(row.sessionId)) === PREFIX_MATCHES) return chats;
    }
  }
  return chats;
}
