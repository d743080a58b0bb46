import { MAX_LIST_PAGE_BYTES } from '../limits.js';
import type { Spliced } from '../spliced.js';
import { PAGE_ENVELOPE_BYTES } from './limits.js';

/** How one method writes a row. */
export interface RowFormat<Row, Item extends Spliced = Spliced> {
  whole(row: Row): Item;
  /** Stands in for a row whose whole form has this many bytes. */
  stub(row: Row, bytes: number): Item;
  /** What an item takes of its page, if that is more than its own size. */
  cost?(item: Item): number;
}

export interface PageBounds {
  /** The most rows. */
  limit?: number;
  /** The size that the reader prefers. A single row may exceed it. */
  pageBytes?: number;
  /** The size that nothing exceeds. A row that would goes as its stub. */
  maxBytes?: number;
}

export interface Page<Row, Item extends Spliced = Spliced> {
  items: Item[];
  /** The page's last row, if there are more after it. */
  cutAt?: Row;
}

/** A row as it is, or its stub if no page of this size can hold it. */
export function wholeOrStub<Row, Item extends Spliced>(
  row: Row,
  format: RowFormat<Row, Item>,
  maxBytes = MAX_LIST_PAGE_BYTES,
): Item {
  const item = format.whole(row);
  const fits = costOf(item, format) <= maxBytes - PAGE_ENVELOPE_BYTES;
  return fits ? item : format.stub(row, item.bytes);
}

function costOf<Item extends Spliced>(
  item: Item,
  { cost }: Pick<RowFormat<never, Item>, 'cost'>,
): number {
  return cost ? cost(item) : item.bytes;
}

/** Takes rows until a bound is reached. A page of a list that is not empty holds at least one. */
export function fillPage<Row, Item extends Spliced>(
  rows: Iterable<Row>,
  format: RowFormat<Row, Item>,
  { limit, maxBytes = MAX_LIST_PAGE_BYTES, pageBytes = maxBytes }: PageBounds,
): Page<Row, Item> {
  const items: Item[] = [];
  let room = Math.min(pageBytes, maxBytes) - PAGE_ENVELOPE_BYTES;
  let last: Row | undefined;
  for (const row of rows) {
    if (items.length === limit) return { items, cutAt: last };
    const item = wholeOrStub(row, format, maxBytes);
    room -= costOf(item, format) + ','.length;
    if (room < 0 && items.length > 0) return { items, cutAt: last };
    items.push(item);
    last = row;
  }
  return { items };
}
