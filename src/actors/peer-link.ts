import { BehaviorSubject, bufferCount, filter, type Observable, Subject, Subscription } from 'rxjs';
import { type Actor, fromCallback } from 'xstate';
import type { Dial } from '../io/dial/dial.js';
import { type PeerLinkEvent, peerLinkMachine } from '../machines/peer-link.js';
import { hasReason, toWireError } from '../model/errors.js';
import { peerDisconnected, peerUnreachable } from '../model/fleet/errors.js';
import { DIAL_WAIT_MS, FRAMES_PER_TURN, PEER_PAGE_BYTES } from '../model/fleet/limits.js';
import { PEER_CLIENT_NAME } from '../model/fleet/wire.js';
import type { Method, ParamsOf, ResultOf } from '../model/wire.js';
import { Connection } from './connection.js';
import { withDeadline } from './deadline.js';
import { Demand } from './demand.js';
import { cancelWalk, type InTurn, startFleetWalk, type WalkReader } from './fleet-walk.js';
import type { Link, Notification, RequestOptions } from './link.js';
import { observe, type Runtime, rootActor, sendIfActive } from './runtime.js';
import { until } from './until.js';

/** Where a link puts its peer's list. */
export interface LinkMirror extends Required<Omit<WalkReader, 'ended'>> {
  markUnreachable(): void;
}

export interface PeerLinkOptions {
  peer: string;
  dial: Dial;
  runtime: Runtime;
  /** Without one, the link is up only while it is in use. */
  mirror?: LinkMirror;
  /** Shared by all the links of one daemon. */
  inTurn: InTurn;
}

export interface PeerLinkState {
  link?: Link;
  /** Whether the link is up and has nothing left to catch up on. */
  current: boolean;
  error?: string;
}

type Report = (event: PeerLinkEvent) => void;

/** This daemon's link to one other. */
export class PeerLink {
  readonly #options: PeerLinkOptions;
  readonly #actor: Actor<typeof peerLinkMachine>;
  readonly #states = new BehaviorSubject<PeerLinkState>({ current: false });
  readonly #notifications = new Subject<Notification>();
  readonly #users = new Demand((inUse) => {
    if (!this.#options.mirror) sendIfActive(this.#actor, { type: 'use.changed', inUse });
  });
  #connection: Connection | undefined;

  constructor(options: PeerLinkOptions) {
    const { peer, runtime, mirror } = options;
    this.#options = options;
    const logic = peerLinkMachine.provide({
      actors: {
        connection: fromCallback(({ sendBack }) => this.#connect(sendBack)),
        walk: fromCallback(({ sendBack }) => this.#walk(sendBack)),
      },
      actions: { markUnreachable: () => mirror?.markUnreachable() },
    });
    this.#actor = rootActor(runtime, logic, {
      id: `peerLink:${peer}`,
      input: { peer, mirrors: mirror !== undefined },
      onEnd: () => {
        this.#connection?.close();
        this.#states.next({ current: false, error: 'It is no longer a peer of this daemon.' });
      },
    });
    observe(this.#actor, (snapshot) =>
      this.#states.next({
        link: snapshot.matches('linked') ? this.#connection?.link : undefined,
        current:
          snapshot.matches({ linked: 'serving' }) ||
          snapshot.matches({ linked: { mirrored: 'mirroring' } }),
        error: snapshot.context.error?.message,
      }),
    );
    this.#actor.start();
  }

  get state(): PeerLinkState {
    return this.#states.value;
  }

  /** The state now, then each change. */
  get states(): Observable<PeerLinkState> {
    return this.#states;
  }

  /** What the peer says about its own chats, on whichever link. */
  get notifications(): Observable<Notification> {
    return this.#notifications.pipe(filter(({ params }) => !('peer' in params && params.peer)));
  }

  /** Keeps the link up until the function that it returns is called, once. */
  use(): () => void {
    return this.#users.hold();
  }

  /** The link, for one who is using it. Waits only for an attempt that no failure came before. */
  async open(): Promise<Link> {
    const { peer, runtime } = this.#options;
    const isKnown = ({ link, error }: PeerLinkState): boolean => Boolean(link || error);
    if (!isKnown(this.state)) {
      const slow = () => peerUnreachable(peer, `It has not answered in ${DIAL_WAIT_MS / 1000} s.`);
      await withDeadline(runtime.clock, DIAL_WAIT_MS, slow, (signal) =>
        until(this.#states, isKnown, signal),
      );
    }
    const { link, error = '' } = this.state;
    if (!link) throw peerUnreachable(peer, error);
    return link;
  }

  /** Fails with `peer_unreachable` if it was not sent, and `peer_disconnected` if it may have run. */
  async request<M extends Method>(
    method: M,
    params: ParamsOf<M>,
    options?: RequestOptions,
  ): Promise<ResultOf<M>> {
    const release = this.use();
    try {
      return await (await this.open()).request(method, params, options);
    } catch (error) {
      throw hasReason(error, 'connection.lost') ? peerDisconnected(this.#options.peer) : error;
    } finally {
      release();
    }
  }

  /** Dials again at once, whatever came of the old address. */
  redial(): void {
    sendIfActive(this.#actor, { type: 'address.changed' });
  }

  close(): void {
    sendIfActive(this.#actor, { type: 'close' });
  }

  #connect(report: Report): () => void {
    const { peer, dial, runtime } = this.#options;
    const connection = new Connection({ dial, runtime, name: PEER_CLIENT_NAME, id: peer });
    this.#connection = connection;
    const held = new Subscription();
    held.add(connection.notifications.subscribe((it) => this.#notifications.next(it)));
    held.add(
      connection.states.subscribe(({ link, error }) => {
        if (error) report({ type: 'link.failed', error: toWireError(error) });
        if (!link) return;
        held.add(takeTurns(link));
        report({ type: 'link.opened' });
      }),
    );
    return () => {
      held.unsubscribe();
      connection.close();
    };
  }

  #walk(report: Report): () => void {
    const { peer, runtime, inTurn } = this.#options;
    const mirror = this.#options.mirror as LinkMirror;
    const fail = (error: unknown): void =>
      report({ type: 'link.failed', error: toWireError(error) });
    const walk = startFleetWalk({
      connection: this.#connection as Connection,
      runtime,
      id: peer,
      query: { localOnly: true, withTools: true, pageBytes: PEER_PAGE_BYTES },
      live: true,
      alone: true,
      inTurn,
      reader: {
        page: (rows) => mirror.page(rows),
        changed(row, change) {
          try {
            mirror.changed(row, change);
          } catch (error) {
            fail(error);
          }
        },
        removed: (key) => mirror.removed(key),
        read(keys) {
          mirror.read(keys);
          report({ type: 'list.read' });
        },
        ended: (error) => error && fail(error),
      },
    });
    return () => cancelWalk(walk);
  }
}

/** A socket that is never empty is read for megabytes at a time, while all others wait. */
function takeTurns({ channel, heard }: Link): Subscription {
  return heard.pipe(bufferCount(FRAMES_PER_TURN)).subscribe(() => {
    if (!channel.pause) return;
    channel.pause();
    setImmediate(() => channel.resume?.());
  });
}
