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

interface Entry<Row, Item> {
  row: Row;
  item: Item;
}

/** The rows that are being gathered for one page. */
export class PageDraft<Row extends { key: string }, Item extends Spliced = Spliced> {
  readonly #entries = new Map<string, Entry<Row, Item>>();
  readonly #format: RowFormat<Row, Item>;
  readonly #limit: number;
  #room: number;

  constructor(
    format: RowFormat<Row, Item>,
    { limit, pageBytes = MAX_LIST_PAGE_BYTES }: PageBounds,
  ) {
    this.#format = format;
    this.#limit = limit ?? Number.POSITIVE_INFINITY;
    this.#room = Math.min(pageBytes, MAX_LIST_PAGE_BYTES) - PAGE_ENVELOPE_BYTES;
  }

  /** Whether it has more than a page holds. A page of a list that is not empty holds at least one. */
  get overflows(): boolean {
    const { size } = this.#entries;
    return size > this.#limit || (size > 1 && this.#room < 0);
  }

  add(row: Row): void {
    const item = wholeOrStub(row, this.#format);
    this.#entries.set(row.key, { row, item });
    this.#room -= costOf(item, this.#format) + ','.length;
  }

  remove(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    this.#room += costOf(entry.item, this.#format) + ','.length;
  }

  /** Sorts the rows and takes the first that fit. `cutAt` is the last of those, if any is left out. */
  finish(compare: (a: Row, b: Row) => number): { items: Item[]; cutAt?: Row } {
    const entries = [...this.#entries.values()].sort((a, b) => compare(a.row, b.row));
    const isCut = this.overflows;
    while (this.overflows) this.remove(entries.pop()?.row.key ?? '');
    return {
      items: entries.map(({ item }) => item),
      cutAt: isCut ? entries.at(-1)?.row : undefined,
    };
  }
}
