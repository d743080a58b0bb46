import { LRUCache } from 'lru-cache';
import type { InTurn } from '../../actors/fleet-walk.js';
import { type LinkMirror, PeerLink } from '../../actors/peer-link.js';
import type { Runtime } from '../../actors/runtime.js';
import { until } from '../../actors/until.js';
import type { Channel } from '../../io/channel.js';
import type { openBucket } from '../../io/nats-bucket.js';
import { hasReason } from '../../model/errors.js';
import { checkDialable, publicUrl } from '../../model/fleet/address.js';
import type { PeerConfig } from '../../model/fleet/config.js';
import { peerBabbles } from '../../model/fleet/errors.js';
import { REMEMBERED_NEW_KEYS } from '../../model/fleet/limits.js';
import type { PeerStatus } from '../../model/fleet/wire.js';
import type { ParsedParams } from '../../model/params.js';
import type { Chat } from '../hub/source.js';
import type { Pacer } from '../list/pacer.js';
import { causeOf, type RowChange } from '../list/row-source.js';
import { Mirror } from './mirror.js';
import { PeerChats } from './peer-chats.js';
import { Upstream } from './upstream.js';

export type DialPeer = (
  address: { url: string; token?: string },
  signal: AbortSignal,
) => Channel | Promise<Channel>;

/** What all the peers of one hub share. */
export interface PeerSetting {
  runtime: Runtime;
  dial: DialPeer;
  openBucket: typeof openBucket | undefined;
  pacer: Pacer;
  inTurn: InTurn;
  announce(change: RowChange): void;
}

/** Another daemon: its rows, and the way to its chats. */
export class Peer {
  readonly name: string;
  readonly via: PeerStatus['via'];
  readonly mirror: Mirror;
  /** Read at each dial. Of a host on NATS, it is known once its heartbeat has been read. */
  address: PeerConfig | undefined;
  /** For a host on NATS, whether its heartbeat is on time. */
  beating = false;
  readonly #setting: PeerSetting;
  /** Made on first use, so that thousands of hosts on NATS cost no actors. */
  #chats: PeerChats | undefined;
  #isClosed = false;
  #created: LRUCache<string, Promise<Chat>> | undefined;

  constructor(
    name: string,
    via: PeerStatus['via'],
    address: Peer['address'],
    setting: PeerSetting,
  ) {
    this.name = name;
    this.via = via;
    this.address = address;
    this.#setting = setting;
    this.mirror = new Mirror(name, setting.pacer, setting.announce);
    if (via === 'config') this.#reach();
  }

  chat(sessionId: string): Chat {
    return this.#reach().chat(sessionId);
  }

  /** Asks the peer itself, which knows of a chat before its row has reached us. */
  async lookUp(key: string): Promise<Chat | undefined> {
    try {
      return this.chat((await this.#reach().upstream.lookUp(key)).sessionId);
    } catch (error) {
      if (hasReason(error, 'session.not_found')) return undefined;
      throw error;
    }
  }

  /** Requests with the same key make one chat, even at a peer that knows no keys. */
  newChat(params: ParsedParams<'session/new'>): Promise<Chat> {
    const key = params._meta?.statechat?.key;
    if (!key) return this.#create(params);
    this.#created ??= new LRUCache({ max: REMEMBERED_NEW_KEYS });
    const creating = this.#created.get(key) ?? this.#create(params);
    this.#created.set(key, creating);
    creating.catch(() => this.#created?.delete(key));
    return creating;
  }

  /** Resolves once its list has been read, or the first attempt at that has failed. */
  async settled(signal: AbortSignal): Promise<void> {
    const { states } = this.#reach().upstream.link;
    await until(states, ({ current, error }) => current || error !== undefined, signal);
  }

  status(): PeerStatus {
    const { name, via, beating } = this;
    const { link, current, error: failure } = this.#chats?.upstream.link.state ?? {};
    const isSilent = via === 'nats' && !beating && !link;
    const error = failure ?? (isSilent ? 'Its heartbeat has stopped.' : null);
    const otherwise = via === 'nats' ? 'listed' : 'connecting';
    const state = current ? 'connected' : error ? 'unreachable' : otherwise;
    const url = this.address ? publicUrl(this.address.url) : '';
    return { name, url, via, connected: !!link, state, error, sessions: this.mirror.rows.size };
  }

  /** Its rows and its chats' followers stay. */
  moveTo(address: PeerConfig): void {
    this.address = address;
    this.#reach().upstream.link.redial();
  }

  close(): void {
    this.#isClosed = true;
    this.#chats?.close();
  }

  /** Closes the link, and takes the peer's rows off the list. */
  forget(): Promise<void> {
    this.close();
    return this.mirror.retain(() => false);
  }

  async #create({ _meta, cwd, mcpServers }: ParsedParams<'session/new'>): Promise<Chat> {
    const chats = this.#reach();
    const made = await chats.upstream.link.request('session/new', {
      cwd,
      mcpServers: mcpServers ?? [],
      _meta: { ..._meta, acpmux: { ..._meta?.acpmux, peer: undefined } },
    });
    const sessionId: unknown = made?.sessionId;
    if (typeof sessionId !== 'string') throw peerBabbles(this.name, 'a new chat without an id');
    if (!this.mirror.rows.has(sessionId)) this.mirror.put({ ...made._meta?.acpmux, sessionId });
    chats.dropUnwantedAttach(sessionId);
    return chats.chat(sessionId);
  }

  #reach(): PeerChats {
    if (this.#chats) return this.#chats;
    const { runtime, dial, inTurn } = this.#setting;
    const link = new PeerLink({
      peer: this.name,
      runtime,
      inTurn,
      dial: (signal) => {
        if (!this.address) throw new Error('Its address has not been published.');
        checkDialable(this.address);
        return dial({ url: this.address.url, token: this.address.token }, signal);
      },
      mirror: this.via === 'config' ? filling(this.mirror) : undefined,
    });
    this.#chats = new PeerChats(new Upstream(this.name, link, runtime.clock), runtime);
    // A request that was under way at the close must not leave a link behind.
    if (this.#isClosed) this.#chats.close();
    return this.#chats;
  }
}

function filling(mirror: Mirror): LinkMirror {
  return {
    page: (rows) => mirror.putPage(rows),
    changed: (row, { kind, recordKind, seq }) => mirror.put(row, causeOf(recordKind ?? kind, seq)),
    removed: (sessionId) => mirror.remove(sessionId),
    read: (sessionIds) => void mirror.retain((sessionId) => sessionIds.has(sessionId)),
    markUnreachable: () => void mirror.setReachable(false),
  };
}
