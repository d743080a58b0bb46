import { Observable, Subject, Subscription } from 'rxjs';
import type { Clock } from '../../actors/runtime.js';
import { isBusy } from '../../model/list/conditions.js';
import { byRecency, byText, type Dated } from '../../model/list/selection.js';
import { sortedMap } from '../../model/sorted.js';
import { chatKey } from '../../model/summary.js';
import type { ListRow } from './list-row.js';
import type { Pacer } from './pacer.js';
import { asRowSource, type ListSource, type RowChange, type RowSource } from './row-source.js';

/** One source's rows. */
interface Layer {
  source: RowSource;
  rows: Map<string, ListRow>;
  /** Chats deleted before the source was read through, which that read may still yield. */
  purged: Set<string> | undefined;
}

/**
 * Every chat of every source, in each order that the wire offers. Where two sources have the same
 * chat, the earlier source's row is the one listed. It reads nothing until it is first used.
 */
export class ListIndex {
  readonly byRecency = sortedMap<Dated, ListRow>(byRecency);
  readonly byHash = sortedMap<string, ListRow>(byText);
  /** The daemon's own chats alone. */
  readonly byId = sortedMap<string, ListRow>(byText);
  readonly busy = new Map<string, ListRow>();
  readonly startedAt: number;

  /** Changes to the listed rows. Subscribing does not load the index. */
  readonly changes = new Observable<RowChange>((subscriber) => {
    this.#track();
    return this.#changes.subscribe(subscriber);
  });

  readonly #layers: Layer[];
  readonly #clock: Clock;
  readonly #pacer: Pacer;
  readonly #changes = new Subject<RowChange>();
  readonly #leftBusyAt = new Map<string, number>();
  #tracking: Subscription | undefined;
  #loaded: Promise<void> | undefined;

  constructor(sources: readonly ListSource[], clock: Clock, pacer: Pacer) {
    this.#layers = sources.map((source) => ({
      source: asRowSource(source),
      rows: new Map(),
      purged: new Set(),
    }));
    this.#clock = clock;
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

  wasBusySince(key: string, time: number): boolean {
    return this.busy.has(key) || (this.#leftBusyAt.get(key) ?? -1) >= time;
  }

  close(): void {
    this.#tracking ??= new Subscription();
    this.#tracking.unsubscribe();
    this.#changes.complete();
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
      if (!layer.purged) continue;
      for (const row of await layer.source.rows()) {
        // A change that came meanwhile is newer than what is being read.
        if (!layer.rows.has(row.key) && !layer.purged.has(row.key)) this.#put(layer, row.key, row);
        if (!this.#pacer.spend(row.json.length)) continue;
        await this.#pacer.rest();
        if (this.#tracking?.closed) return;
      }
      layer.purged = undefined;
    }
  }

  #apply(layer: Layer, change: RowChange): void {
    if ('row' in change) {
      const listed = this.#put(layer, change.row.key, change.row);
      if (listed === change.row) this.#changes.next(change);
      return;
    }
    const key = chatKey(change.ref);
    const before = this.#listed(key);
    layer.purged?.add(key);
    const uncovered = this.#put(layer, key, undefined);
    if (!uncovered) this.#changes.next(change);
    else if (uncovered !== before) this.#changes.next({ kind: 'status', seq: 0, row: uncovered });
  }

  #listed(key: string): ListRow | undefined {
    return this.#layers.find(({ rows }) => rows.has(key))?.rows.get(key);
  }

  /** Sets or removes one source's row, and gives the row that is now listed for its chat. */
  #put(layer: Layer, key: string, row: ListRow | undefined): ListRow | undefined {
    const before = this.#listed(key);
    if (row) layer.rows.set(key, row);
    else layer.rows.delete(key);
    const after = this.#listed(key);
    if (after === before) return after;

    if (before) this.byRecency.delete(before);
    if (after) {
      this.byRecency.set(after, after);
      this.byHash.set(after.hash, after);
      if (!after.peer) this.byId.set(key, after);
      if (isBusy(after)) this.busy.set(key, after);
      else if (this.busy.delete(key)) this.#leftBusyAt.set(key, this.#clock.now());
    } else if (before) {
      this.byHash.delete(before.hash);
      for (const rows of [this.byId, this.busy, this.#leftBusyAt]) rows.delete(key);
    }
    return after;
  }
}
