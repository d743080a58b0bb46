import { withDeadline } from '../../actors/deadline.js';
import type { Attached } from '../../actors/peer-feed.js';
import type { PeerLink } from '../../actors/peer-link.js';
import type { Clock } from '../../actors/runtime.js';
import { hasReason } from '../../model/errors.js';
import { notOnPeer, peerBabbles, peerDisconnected } from '../../model/fleet/errors.js';
import { PEER_READ_MS } from '../../model/fleet/limits.js';
import { mirrored } from '../../model/fleet/mirrored.js';
import { isObject } from '../../model/json.js';
import { isRecord } from '../../model/record.js';
import { type ChatDetail, NO_OFFER } from '../../model/summary.js';
import { epochOf, type ParamsOf, type ResultOf } from '../../model/wire.js';
import type { ReadRange, Slice } from '../hub/source.js';

type ReadMethod = '_acpmux/attach' | '_acpmux/detach' | '_acpmux/events' | '_acpmux/info';

/** Reads a peer's own chats, and trusts nothing about the shape of its answers. */
export class Upstream {
  readonly peer: string;
  readonly link: PeerLink;
  readonly #clock: Clock;

  constructor(peer: string, link: PeerLink, clock: Clock) {
    this.peer = peer;
    this.link = link;
    this.#clock = clock;
  }

  /** The chat that the peer takes a key to name. */
  async lookUp(key: string): Promise<ChatDetail> {
    return this.#detailFrom(await this.#read('_acpmux/info', { sessionId: key }));
  }

  async detail(sessionId: string): Promise<ChatDetail> {
    return this.#detailOf(sessionId, await this.#read('_acpmux/info', { sessionId }));
  }

  /** Subscribes to the chat's records, and reads none. */
  async attach(sessionId: string, visible: boolean, signal: AbortSignal): Promise<Attached> {
    // No record comes before seq 1.
    const params = { sessionId, visible, eventStream: true, kinds: ['all'], beforeSeq: 1 };
    const reply = await this.#read('_acpmux/attach', params, signal);
    return {
      detail: this.#detailOf(sessionId, reply.session),
      epoch: String(epochOf(reply) ?? ''),
    };
  }

  async detach(sessionId: string, signal: AbortSignal): Promise<void> {
    await this.#read('_acpmux/detach', { sessionId }, signal);
  }

  async slice(sessionId: string, range: ReadRange): Promise<Slice> {
    const { afterSeq, beforeSeq, backwards, kinds, joined, limit, maxBytes } = range;
    const page = await this.#read('_acpmux/events', {
      sessionId,
      afterSeq,
      // On the wire, this is also what sets the direction.
      beforeSeq: backwards ? beforeSeq : undefined,
      kinds: kinds && [...kinds],
      limit,
      maxBytes,
      _meta: { statechat: { joined } },
    });
    if (!Array.isArray(page.events) || !page.events.every(isRecord)) {
      throw peerBabbles(this.peer, 'a page of history that holds no records');
    }
    const records = page.events.filter(({ seq }) => seq > afterSeq && seq < beforeSeq);
    const hasMore = Boolean(page.hasMore) && records.length === page.events.length;
    return { records, hasMore, lastSeq: Number(page.lastSeq), epoch: String(epochOf(page) ?? '') };
  }

  /** It has a deadline, because a client's other reads queue behind it. */
  async #read<M extends ReadMethod>(
    method: M,
    params: ParamsOf<M>,
    unwanted?: AbortSignal,
  ): Promise<ResultOf<M>> {
    const late = () => peerDisconnected(this.peer);
    const reply = await withDeadline(
      this.#clock,
      PEER_READ_MS,
      late,
      (signal) => this.link.request(method, params, { signal }),
      unwanted,
    ).catch((error: unknown) => {
      throw hasReason(error, 'not_found') ? notOnPeer(this.peer, params.sessionId) : error;
    });
    const fields: unknown = reply;
    if (!isObject(fields)) throw peerBabbles(this.peer, `an empty answer to ${method}`);
    // The peer has no such chat itself, and has found one on a peer of its own.
    if (fields.peer) throw notOnPeer(this.peer, params.sessionId);
    return reply;
  }

  #detailOf(sessionId: string, theirs: unknown): ChatDetail {
    const detail = this.#detailFrom(theirs);
    // The id of a deleted chat may be the prefix of another's.
    if (detail.sessionId !== sessionId) throw notOnPeer(this.peer, sessionId);
    return detail;
  }

  #detailFrom(theirs: unknown): ChatDetail {
    const summary = mirrored(this.peer, theirs);
    if (!summary) throw peerBabbles(this.peer, 'a chat without an id of its own');
    return { ...NO_OFFER, pending: [], ...summary };
  }
}
