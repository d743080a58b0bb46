import { fromEvent, Subscription } from 'rxjs';
import { type Actor, fromCallback, fromPromise } from 'xstate';
import { type FleetWalkEvent, fleetWalkMachine, type PageRead } from '../machines/fleet-walk.js';
import { fromWireError, hasReason, StatechatError, toWireError } from '../model/errors.js';
import { isObject } from '../model/json.js';
import { CLIENT_LIST_PAGE_BYTES } from '../model/limits.js';
import { MAX_CURSOR_CHARS } from '../model/list/limits.js';
import { type ListFilter, passes } from '../model/list/selection.js';
import type { ListPage } from '../model/list/wire.js';
import { chatKey } from '../model/summary.js';
import type { WireNotifications } from '../model/wire.js';
import type { Connection, ConnectionState } from './connection.js';
import type { Link } from './link.js';
import { type Runtime, rootActor, sendIfActive } from './runtime.js';
import { until } from './until.js';

export type WireRow = ListPage['sessions'][number];
type ChatChanged = WireNotifications['_acpmux/session_changed'];

/** Which chats to read, and how. */
export interface ListQuery extends ListFilter {
  /** Only this many of the newest, in one request. */
  limit?: number;
  withTools?: boolean;
  /** The size of page to ask for. The default is 1 MiB. */
  pageBytes?: number;
}

/** Takes what a walk finds. Nothing that it is given is older than what it was given before. */
export interface WalkReader {
  page(rows: WireRow[]): void;
  changed?(row: WireRow, change: ChatChanged): void;
  /** A chat was deleted, or no longer passes the filter. The reader may never have had it. */
  removed?(key: string): void;
  /** The list has been read through. A chat whose key is not among these is gone. */
  read?(keys: ReadonlySet<string>): void;
  /** The walk is over, and failed if there is an error. */
  ended(error?: StatechatError): void;
}

/** Decides when a page is asked for. */
export type InTurn = (ask: () => Promise<PageRead>) => Promise<PageRead>;

export interface WalkOptions {
  connection: Connection;
  runtime: Runtime;
  /** Names the actor, as `fleetWalk:<id>`. */
  id: string;
  query: ListQuery;
  live: boolean;
  /** Whether no other watch shares the connection, so that the daemon may filter its changes. */
  alone?: boolean;
  /** For a watch that a person is waiting to see: this many of the newest come before the rest. */
  firstRows?: number;
  /** By default, at once. */
  inTurn?: InTurn;
  reader: WalkReader;
}

export type FleetWalk = Actor<typeof fleetWalkMachine>;

const isRow = (row: unknown): row is WireRow => isObject(row) && typeof row.sessionId === 'string';

/** Starts a read of a daemon's list. Send the actor `cancel` to stop it. */
export function startFleetWalk(options: WalkOptions): FleetWalk {
  const { connection, runtime, query, live, reader, inTurn = (ask) => ask() } = options;
  const { limit, withTools, pageBytes = CLIENT_LIST_PAGE_BYTES } = query;
  const { status, excludeStatus, peer, localOnly } = query;
  let link: Link;
  /** The chats that this pass has news of. A later page's word on them may be the older one. */
  let met: Set<string> | undefined;

  async function awaitLink(signal: AbortSignal): Promise<void> {
    // A link's loss is heard here before its connection has taken note of it.
    const isPastLoss = (state: ConnectionState): boolean => !state.link?.signal.aborted;
    // `ready` gives up after a while, but a watch waits for as long as it takes.
    const isWaiting = ({ status }: ConnectionState): boolean =>
      live && status.endsWith('connecting');
    const mayAsk = (state: ConnectionState): boolean => isPastLoss(state) && !isWaiting(state);
    if (!mayAsk(connection.state)) await until(connection.states, mayAsk, signal);
    link = await connection.ready({ signal });
  }

  function take(page: ListPage, signal: AbortSignal): PageRead {
    signal.throwIfAborted();
    const cursor = page?.nextCursor || null;
    const isCursor = typeof cursor === 'string' && cursor.length <= MAX_CURSOR_CHARS;
    if (!Array.isArray(page?.sessions) || !(cursor === null || isCursor)) {
      const message = 'The reply is not a list of chats. Check that the address is a daemon’s.';
      throw new StatechatError('list.malformed', message);
    }
    const news: WireRow[] = [];
    for (const row of page.sessions) {
      // An older daemon may ignore a filter.
      if (!isRow(row) || !passes(query, row) || met?.has(chatKey(row))) continue;
      met?.add(chatKey(row));
      news.push(row);
    }
    reader.page(news);
    return { cursor };
  }

  async function subscribe(signal: AbortSignal): Promise<PageRead> {
    const newest = limit ?? options.firstRows;
    const statechat = {
      localOnly: options.alone && localOnly,
      pageBytes: newest ? undefined : pageBytes,
    };
    const params = { enabled: true, limit: newest, withTools, _meta: { statechat } };
    let read: PageRead;
    try {
      read = take(await link.request('_acpmux/watch', params, { signal }), signal);
    } catch (error) {
      // An older daemon has subscribed even so, and the rows that pass our filter may fit.
      if (hasReason(error, 'message.too_large')) return readPage(undefined, signal);
      throw error;
    }
    if (!newest || !read.cursor) return read;
    // A watch takes no filter, so only without one are its rows the ones that a limit asks for.
    if (limit && !(status || excludeStatus || peer || localOnly)) return read;
    // Its cursor goes on by recency, in which order a chat that changes can be missed.
    return readPage(undefined, signal);
  }

  async function readPage(cursor: string | undefined, signal: AbortSignal): Promise<PageRead> {
    const size = limit ? { limit } : { _meta: { statechat: { pageBytes } } };
    const params = { status, excludeStatus, peer, localOnly, withTools, cursor, ...size };
    return take(await link.request('_acpmux/sessions', params, { signal }), signal);
  }

  function merge(change: ChatChanged): void {
    if (!isRow(change.session)) return;
    const row = change.peer ? { ...change.session, peer: change.peer } : change.session;
    if (localOnly && row.peer) return;
    met?.add(chatKey(row));
    if (change.kind !== 'purged' && passes(query, row)) reader.changed?.(row, change);
    else reader.removed?.(chatKey(row));
  }

  function follow(report: (event: FleetWalkEvent) => void): () => void {
    const held = new Subscription();
    const lost = (): void => report({ type: 'link.lost' });
    if (link.signal.aborted) lost();
    held.add(fromEvent(link.signal, 'abort').subscribe(lost));
    if (live) {
      held.add(connection.on('_acpmux/session_changed').subscribe(merge));
      const lagged = connection.on('_acpmux/lagged');
      held.add(lagged.subscribe(({ watch }) => watch && report({ type: 'watch.lagged' })));
    }
    return () => held.unsubscribe();
  }

  const logic = fleetWalkMachine.provide({
    actors: {
      awaitLink: fromPromise(({ signal }) => awaitLink(signal)),
      follow: fromCallback(({ sendBack }) => follow(sendBack)),
      subscribe: fromPromise(({ signal }) => inTurn(() => subscribe(signal))),
      readPage: fromPromise(({ input, signal }) => inTurn(() => readPage(input.cursor, signal))),
    },
    actions: {
      beginPass() {
        met = new Set();
      },
      endPass() {
        reader.read?.(met as Set<string>);
        met = undefined;
      },
    },
  });
  const actor: FleetWalk = rootActor(runtime, logic, {
    id: `fleetWalk:${options.id}`,
    input: { live, limited: limit !== undefined },
    onEnd(crash) {
      const error = crash ? toWireError(crash) : actor.getSnapshot().context.error;
      reader.ended(error ? fromWireError(error) : undefined);
    },
  });
  return actor.start();
}

/** Stops a walk, unless it is over. */
export function cancelWalk(walk: FleetWalk): void {
  sendIfActive(walk, { type: 'cancel' });
}
