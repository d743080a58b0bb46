import { Subject } from 'rxjs';
import type { Connection } from '../../actors/connection.js';
import {
  cancelWalk,
  type FleetWalk,
  type ListQuery,
  startFleetWalk,
  type WireRow,
} from '../../actors/fleet-walk.js';
import { observe, type Runtime } from '../../actors/runtime.js';
import { StatechatError } from '../../model/errors.js';
import { guarded } from '../../model/guarded.js';
import { FIRST_SCREEN_ROWS } from '../../model/list/limits.js';
import { filledOut, type ListedChat } from '../../model/list/listed.js';
import { byRecency, type Dated } from '../../model/list/selection.js';
import { sortedMap } from '../../model/sorted.js';
import { chatKey } from '../../model/summary.js';

/** A connection has one watch, whose changes would carry tools for all its lists or for none. */
export type WatchOptions = Omit<ListQuery, 'withTools'>;

/** The list at one moment. It never changes. */
export interface ChatListView {
  /** While `loading` or `reconnecting`, rows may be missing or out of date. */
  status: 'loading' | 'live' | 'reconnecting' | 'failed' | 'closed';
  /** Newest first. A row that has not changed is the same object as before. */
  readonly rows: readonly ListedChat[];
  /** The number of rows, which costs nothing to read. */
  size: number;
  error?: StatechatError;
}

const openLists = new WeakMap<Connection, Set<ChatList>>();

/** A chat list that keeps itself current. `subscribe` and `getSnapshot` fit `useSyncExternalStore`. */
export class ChatList {
  readonly actor: FleetWalk;
  /** Resolves once the whole list has been read for the first time. */
  readonly loaded: Promise<ChatListView>;
  readonly #connection: Connection;
  readonly #runtime: Runtime;
  readonly #limit: number;
  readonly #byKey = new Map<string, ListedChat>();
  readonly #byRecency = sortedMap<Dated, ListedChat>(byRecency);
  readonly #views = new Subject<ChatListView>();
  #view: ChatListView = { status: 'loading', rows: [], size: 0 };

  constructor(connection: Connection, runtime: Runtime, query: WatchOptions = {}) {
    this.#connection = connection;
    this.#runtime = runtime;
    this.#limit = query.limit ?? Number.POSITIVE_INFINITY;
    openLists.set(connection, (openLists.get(connection) ?? new Set<ChatList>()).add(this));
    this.loaded = new Promise((resolve, reject) => {
      const stop = this.subscribe((view) => {
        if (view.status === 'loading' || view.status === 'reconnecting') return;
        stop();
        if (view.status === 'live') resolve(view);
        else reject(view.error ?? new StatechatError('list.closed', 'The list was closed.'));
      });
    });
    this.loaded.catch(() => {});
    this.actor = startFleetWalk({
      connection,
      runtime,
      id: 'watch',
      query,
      live: true,
      firstRows: FIRST_SCREEN_ROWS,
      reader: {
        page: (rows) => this.#update(rows, []),
        changed: (row) => this.#update([row], []),
        removed: (key) => {
          // Only the daemon knows which chat is the next newest.
          if (this.#leavesGap(key)) this.actor.send({ type: 'watch.lagged' });
          this.#update([], [key]);
        },
        read: (keys) =>
          this.#update(
            [],
            [...this.#byKey.keys()].filter((key) => !keys.has(key)),
          ),
        ended: (error) => this.#end(error),
      },
    });
    observe(this.actor, (snapshot) => {
      if (snapshot.matches({ linked: 'watching' })) this.#show('live');
      else if (snapshot.matches('linked')) this.#show('loading');
      else if (snapshot.matches('connecting')) this.#show('reconnecting');
    });
  }

  readonly getSnapshot = (): ChatListView => this.#view;

  /** Calls the listener after each change, until the function that it returns is called. */
  readonly subscribe = (listener: (view: ChatListView) => void): (() => void) => {
    const subscription = this.#views.subscribe(guarded(listener, this.#runtime.onError));
    return () => subscription.unsubscribe();
  };

  get(key: string): ListedChat | undefined {
    return this.#byKey.get(key);
  }

  close(): void {
    cancelWalk(this.actor);
  }

  #leavesGap(key: string): boolean {
    const chat = this.#byKey.get(key);
    return !!chat && this.#view.size === this.#limit && this.#view.rows.includes(chat);
  }

  #update(rows: readonly WireRow[], goneKeys: readonly string[]): void {
    let touched = rows.length > 0;
    for (const key of goneKeys) touched = this.#remove(key) || touched;
    for (const row of rows) {
      const chat = filledOut(row);
      this.#remove(chatKey(chat));
      this.#byKey.set(chatKey(chat), chat);
      this.#byRecency.set(chat, chat);
    }
    if (touched) this.#publish(this.#view.status);
  }

  #remove(key: string): boolean {
    const chat = this.#byKey.get(key);
    if (chat) this.#byRecency.delete(chat);
    return this.#byKey.delete(key);
  }

  #show(status: ChatListView['status']): void {
    if (status !== this.#view.status) this.#publish(status);
  }

  #publish(status: ChatListView['status'], error?: StatechatError): void {
    // The copy shares the tree's nodes, so only a view whose rows are read costs a whole array.
    const frozen = this.#byRecency.clone();
    const size = Math.min(frozen.size, this.#limit);
    let rows: ListedChat[] | undefined;
    this.#view = {
      status,
      size,
      error,
      get rows() {
        rows ??= frozen.valuesArray().slice(0, size);
        return rows;
      },
    };
    this.#views.next(this.#view);
  }

  #end(error?: StatechatError): void {
    const others = openLists.get(this.#connection);
    others?.delete(this);
    if (!others?.size) {
      // If the link is gone, so is the watch.
      this.#connection.link?.request('_acpmux/watch', { enabled: false, limit: 1 }).catch(() => {});
    }
    if (error && error.reason !== 'client.closed') this.#publish('failed', error);
    else this.#publish('closed');
  }
}
