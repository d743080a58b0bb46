import { MAX_LIST_PAGE_BYTES } from '../limits.js';
import { PAGE_ENVELOPE_BYTES } from './limits.js';

/** JSON text and its size in UTF-8, so that what is joined from it need not be measured again. */
export interface Measured {
  text: string;
  bytes: number;
}

/** How one method writes a row. */
export interface RowFormat<Row, Item extends Measured = Measured> {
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

export interface Page<Row, Item extends Measured = Measured> {
  items: Item[];
  /** The page's last row, if there are more after it. */
  cutAt?: Row;
}

/** Takes rows until a bound is reached. A page of a list that is not empty holds at least one. */
export function fillPage<Row, Item extends Measured>(
  rows: Iterable<Row>,
  { whole, stub, cost = (item) => item.bytes }: RowFormat<Row, Item>,
  { limit, maxBytes = MAX_LIST_PAGE_BYTES, pageBytes = maxBytes }: PageBounds,
): Page<Row, Item> {
  const items: Item[] = [];
  let room = Math.min(pageBytes, maxBytes) - PAGE_ENVELOPE_BYTES;
  let last: Row | undefined;
  for (const row of rows) {
    if (items.length === limit) return { items, cutAt: last };
    let item = whole(row);
    if (cost(item) > maxBytes - PAGE_ENVELOPE_BYTES) item = stub(row, item.bytes);
    room -= cost(item) + ','.length;
    if (room < 0 && items.length > 0) return { items, cutAt: last };
    items.push(item);
    last = row;
  }
  return { items };
}

/**
 * A template tag that joins measured texts. Its literal parts and plain strings must be ASCII.
 * The engine joins by reference, so rows are copied once, when the reply is written.
 */
export function spliced(literals: TemplateStringsArray, ...parts: (Measured | string)[]): Measured {
  let text = literals[0] as string;
  let bytes = text.length;
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at] as Measured | string;
    const after = literals[at + 1] as string;
    text += (typeof part === 'string' ? part : part.text) + after;
    bytes += (typeof part === 'string' ? part.length : part.bytes) + after.length;
  }
  return { text, bytes };
}

export function arrayOf(items: readonly Measured[]): Measured {
  let text = '';
  let bytes = Math.max(0, items.length - 1);
  for (const item of items) {
    text += text ? `,${item.text}` : item.text;
    bytes += item.bytes;
  }
  return spliced`[${{ text, bytes }}]`;
}
