import type { Subscription } from 'rxjs';
import { type PageBounds, PageDraft, type RowFormat } from '../../model/list/pager.js';
import { type ListFilter, ORDERS, passes } from '../../model/list/selection.js';
import type { Spliced } from '../../model/spliced.js';
import { chatKey } from '../../model/summary.js';
import type { ListIndex } from './list-index.js';
import type { ListRow } from './list-row.js';
import type { Pacer, Sliced } from './pacer.js';
import { type RowChange, refOf } from './row-source.js';
import type { Walk } from './walks.js';

export interface PageQuery<Item extends Spliced> {
  walk: Walk;
  filter: ListFilter;
  /** A test beyond the filter's. */
  keeps(row: ListRow): boolean;
  format: RowFormat<ListRow, Item>;
  bounds: PageBounds;
}

export interface ReadPage<Item> {
  items: Item[];
  nextCursor?: string;
}

/**
 * Reads one page, in slices. What changes between slices is changed in the page too, so that it is
 * the list as of its last slice, and no notification that was sent before it is newer.
 */
export function* readPage<Item extends Spliced>(
  { index, pacer }: { index: ListIndex; pacer: Pacer },
  { walk, filter, keeps, format, bounds }: PageQuery<Item>,
): Sliced<ReadPage<Item>> {
  const compare = ORDERS[walk.order];
  const draft = new PageDraft(format, bounds);
  const start = walk.after(index);
  let reached = start;

  const offer = (row: ListRow): void => {
    if (passes(filter, row) && keeps(row)) draft.add(row);
  };
  const amend = (change: RowChange): void => {
    draft.remove(chatKey(refOf(change)));
    if ('ref' in change) return;
    if (compare(start, change.row) < 0 && compare(change.row, reached) <= 0) offer(change.row);
  };
  /** Says whether the page is known now. */
  const readSlice = (): boolean => {
    for (const row of index.after(walk.order, reached, filter)) {
      reached = row;
      offer(row);
      if (draft.overflows) return true;
      if (pacer.spend(0)) return false;
    }
    return true;
  };

  let amending: Subscription | undefined;
  try {
    while (!readSlice()) {
      amending ??= index.changes.subscribe(amend);
      yield;
    }
  } finally {
    amending?.unsubscribe();
  }
  const { items, cutAt } = draft.finish(ORDERS[(!draft.overflows && walk.ifWhole) || walk.order]);
  return { items, nextCursor: cutAt && walk.cursorAfter(cutAt) };
}
