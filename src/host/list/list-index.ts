import { Observable, Subject, Subscription } from 'rxjs';
import type { Clock } from '../../actors/runtime.js';
import { hashOf } from '../../io/chat-hash.js';
import {
  type ListFilter,
  type ListOrder,
  ORDERS,
  type Place,
  START,
} from '../../model/list/selection.js';
import { merged } from '../../model/sorted.js';
import { chatKey } from '../../model/summary.js';
import { HeldRows } from './held-rows.js';
import type { ListRow } from './list-row.js';
import type { Pacer } from './pacer.js';
import {
  asRowSource,
  type ListSource,
  type RowChange,
  type RowSource,
  type Shelf,
} from './row-source.js';

type Named = Pick<ListRow, 'key' | 'hash' | 'peer'>;

/** One source's rows, but for those on its shelf. */
interface Layer {
  source: RowSource;
  rows: Map<string, ListRow>;
  /** Chats deleted or shelved before the source was read through, which that read may still yield. */
  gone: Set<string> | undefined;
}

/**
 * Every chat of every source, in each order that the wire offers. Where two sources have the same
 * chat, the earlier source's row is the one listed. It reads nothing until it is first used.
 */
export class ListIndex {
  readonly startedAt: number;

  /** Changes to the listed rows. Subscribing does not load the index. */
  readonly changes = new Observable<RowChange>((subscriber) => {
    this.#track();
    return this.#changes.subscribe(subscriber);
  });

  readonly #layers: Layer[];
  readonly #held: HeldRows;
  readonly #shelf: Shelf | undefined;
  readonly #pacer: Pacer;
  readonly #changes = new Subject<RowChange>();
  #tracking: Subscription | undefined;
  #loaded: Promise<void> | undefined;

  constructor(sources: readonly ListSource[], clock: Clock, pacer: Pacer) {
    this.#layers = sources.map((source) => ({
      source: asRowSource(source),
      rows: new Map(),
      gone: new Set(),
    }));
    this.#held = new HeldRows(clock);
    this.#shelf = this.#layers[0]?.source.shelf;
    this.#pacer = pacer;
    this.startedAt = clock.now();
  }

  /** Reads the sources, once. After a failure, the next call reads those that are left. */
  async load({ localOnly = false }: { localOnly?: boolean } = {}): Promise<void> {
    this.#track();
    this.#loaded ??= this.#readSources().catch((error: unknown) => {
      this.#loaded = undefined;
      throw error;
    });
    await this.#loaded;
    // Two daemons that list each other's own chats must not wait for each other.
    if (!localOnly) await Promise.all(this.#layers.map(({ source }) => source.settled?.()));
  }

  get busy(): ReadonlyMap<string, ListRow> {
    return this.#held.busy;
  }

  wasBusySince(key: string, time: number): boolean {
    return this.#held.wasBusySince(key, time);
  }

  /**
   * Serves for one tick. Reading from the shelf is work that the pacer counts, and `filter` only
   * spares some of it: rows that do not pass may still come.
   */
  after(order: ListOrder, place: Place, filter: ListFilter = {}): Iterable<ListRow> {
    const held = this.#held.after(order, place);
    if (!this.#shelf) return held;
    return merged(this.#counted(this.#shelf.after(order, place, filter)), held, ORDERS[order]);
  }

  withHash(hash: string): ListRow | undefined {
    return this.#held.withHash(hash) ?? this.#shelf?.withHash(hash);
  }

  /** The chats that are not a peer's. */
  ownIds(): string[] {
    const held = Array.from(this.#held.after('id', START), (row) => row.sessionId);
    return held.concat(this.#shelf?.ids() ?? []);
  }

  ownCount(): number {
    return this.#held.ownCount + (this.#shelf?.count() ?? 0);
  }

  close(): void {
    this.#tracking ??= new Subscription();
    this.#tracking.unsubscribe();
    this.#changes.complete();
  }

  *#counted(rows: Iterable<ListRow>): Iterable<ListRow> {
    for (const row of rows) {
      this.#pacer.spend(row.json.length);
      yield row;
    }
  }

  #track(): void {
    if (this.#tracking) return;
    this.#tracking = new Subscription();
    for (const layer of this.#layers) {
      this.#tracking.add(layer.source.rowChanges.subscribe((it) => this.#apply(layer, it)));
    }
  }

  async #readSources(): Promise<void> {
    for (const layer of this.#layers) {
      if (!layer.gone) continue;
      for (const row of await layer.source.rows()) {
        // A change that came meanwhile is newer than what is being read.
        if (!layer.rows.has(row.key) && !layer.gone.has(row.key)) this.#hold(layer, row);
        if (!this.#pacer.spend(row.json.length)) continue;
        await this.#pacer.rest();
        if (this.#tracking?.closed) return;
      }
      layer.gone = undefined;
    }
  }

  #apply(layer: Layer, change: RowChange): void {
    if ('ref' in change) {
      const key = chatKey(change.ref);
      const hash = hashOf(key);
      const before = this.#held.withHash(hash);
      const uncovered = this.#release(layer, { ...change.ref, key, hash });
      if (uncovered) {
        if (uncovered !== before) this.#changes.next({ kind: 'status', seq: 0, row: uncovered });
      } else if (!this.#isShelved({ ...change.ref, hash })) {
        this.#held.forget(key);
        this.#changes.next(change);
      }
    } else if (change.shelved) {
      this.#release(layer, change.row);
      this.#changes.next(change);
    } else if (this.#hold(layer, change.row) === change.row) {
      this.#changes.next(change);
    }
  }

  #hold(layer: Layer, row: ListRow): ListRow | undefined {
    layer.rows.set(row.key, row);
    return this.#relist(row);
  }

  #release(layer: Layer, chat: Named): ListRow | undefined {
    layer.rows.delete(chat.key);
    layer.gone?.add(chat.key);
    return this.#relist(chat);
  }

  /** Holds, and gives, the earliest source's row of a chat; or none, if that is on the shelf. */
  #relist(chat: Named): ListRow | undefined {
    const { key, hash } = chat;
    const before = this.#held.withHash(hash);
    const layer = this.#layers.find(({ rows }) => rows.has(key));
    const isCovered = layer && !layer.source.shelf && this.#isShelved(chat);
    const after = isCovered ? undefined : layer?.rows.get(key);
    if (after !== before) this.#held.replace(before, after);
    return after;
  }

  #isShelved({ peer, hash }: Omit<Named, 'key'>): boolean {
    return !peer && this.#shelf?.hasHash(hash) === true;
  }
}
