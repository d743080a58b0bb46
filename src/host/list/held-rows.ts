import type { Clock } from '../../actors/runtime.js';
import { isBusy } from '../../model/list/conditions.js';
import { type ListOrder, ORDERS, type Place, START } from '../../model/list/selection.js';
import { type SortedMap, sortedMap } from '../../model/sorted.js';
import type { ListRow } from './list-row.js';

/** The listed rows that are in memory, in each order. */
export class HeldRows {
  readonly busy = new Map<string, ListRow>();
  readonly #sorted: Record<ListOrder, SortedMap<Place, ListRow>> = {
    recency: sortedMap(ORDERS.recency),
    hash: sortedMap(ORDERS.hash),
    id: sortedMap(ORDERS.id),
  };
  readonly #leftBusyAt = new Map<string, number>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** How many are the daemon's own. */
  get ownCount(): number {
    return this.#sorted.id.size;
  }

  /** A change ends the iterator's worth, so it serves for one tick. */
  after(order: ListOrder, place: Place): IterableIterator<ListRow> {
    const rows = this.#sorted[order];
    const first = rows.nextHigherKey(place);
    return first ? rows.values(first) : [].values();
  }

  withHash(hash: string): ListRow | undefined {
    return this.#sorted.hash.get({ ...START, hash });
  }

  replace(before: ListRow | undefined, after: ListRow | undefined): void {
    for (const [order, rows] of Object.entries(this.#sorted)) {
      if (order === 'id' && (before ?? after)?.peer) continue;
      if (before) rows.delete(before);
      if (after) rows.set(after, after);
    }
    if (after && isBusy(after)) this.busy.set(after.key, after);
    else if (before && this.busy.delete(before.key)) {
      this.#leftBusyAt.set(before.key, this.#clock.now());
    }
  }

  wasBusySince(key: string, time: number): boolean {
    return this.busy.has(key) || (this.#leftBusyAt.get(key) ?? -1) >= time;
  }

  /** For a chat that is gone, and not just shelved. */
  forget(key: string): void {
    this.#leftBusyAt.delete(key);
  }
}
