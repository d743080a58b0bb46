import { invalidParams, type StatechatError } from '../../model/errors.js';
import { fillPage, type PageBounds, type RowFormat } from '../../model/list/pager.js';
import { byRecency } from '../../model/list/selection.js';
import type { Spliced } from '../../model/spliced.js';
import type { ListIndex } from './list-index.js';
import type { ListRow } from './list-row.js';

/** One order of the list, from some point on. A cursor holds all that is needed to go on. */
export interface Walk {
  rows(index: ListIndex): Iterable<ListRow>;
  cursorAfter(row: ListRow): string;
}

export function badCursor(cursor: string): StatechatError {
  return invalidParams(
    'list.bad_cursor',
    `The cursor ${JSON.stringify(cursor.slice(0, 80))} is not one that this daemon gave for this list. Pass nextCursor as it came, with the same params, or start again without a cursor.`,
  );
}

export function* where<T>(rows: Iterable<T>, keeps: (row: T) => boolean): Iterable<T> {
  for (const row of rows) if (keeps(row)) yield row;
}

/** Enough of a row's hash to find it by, within the 32 characters that some clients allow. */
export const shortHash = (row: ListRow): string => row.hash.slice(0, 16);

function recencyWalk(after?: { updatedAt: number; hash: string }): Walk {
  return {
    rows(index) {
      if (!after) return index.byRecency.values();
      const near = index.byHash.getPairOrNextHigher(after.hash)?.[1];
      // Even a row that has moved says where it stood. Without it, its ties are read again.
      const { sessionId = '', peer } = near && shortHash(near) === after.hash ? near : {};
      const place = { updatedAt: after.updatedAt, sessionId, peer };
      return where(index.byRecency.values(place), (row) => byRecency(row, place) > 0);
    },
    cursorAfter: (row) => `k${row.updatedAt.toString(16)}.${shortHash(row)}`,
  };
}

export function hashWalk(after = ''): Walk {
  return {
    rows: (index) => where(index.byHash.values(after), (row) => row.hash !== after),
    cursorAfter: (row) => `h${row.hash}`,
  };
}

function idWalk(after = ''): Walk {
  return {
    rows: (index) => where(index.byId.values(after), (row) => row.sessionId !== after),
    cursorAfter: (row) => `s:${row.sessionId}`,
  };
}

export interface WalkChoice {
  cursor?: string;
  limit?: number;
  orderBy?: 'sessionId';
}

/**
 * The walks to try for a request, of which the last may be cut. A whole list is newest first only
 * if it fits one page: a chat that changed between two such pages would be missed.
 */
export function walksFor({ cursor, limit, orderBy }: WalkChoice): Walk[] {
  if (!cursor) {
    if (orderBy) return [idWalk()];
    return limit ? [recencyWalk()] : [recencyWalk(), hashWalk()];
  }
  if (orderBy) {
    if (cursor.startsWith('s:')) return [idWalk(cursor.slice(2))];
  } else {
    if (/^h[0-9a-f]{32}$/.test(cursor)) return [hashWalk(cursor.slice(1))];
    const [, time, hash] = /^k([0-9a-f]{1,14})\.([0-9a-f]{16})$/.exec(cursor) ?? [];
    if (time && hash) return [recencyWalk({ updatedAt: Number.parseInt(time, 16), hash })];
  }
  throw badCursor(cursor);
}

/** The first of the walks that fits one page, or else the first page of the last. */
export function pageOf<Item extends Spliced>(
  index: ListIndex,
  walks: readonly Walk[],
  keeps: (row: ListRow) => boolean,
  format: RowFormat<ListRow, Item>,
  bounds: PageBounds,
): { items: Item[]; nextCursor?: string } {
  let cut: { items: Item[]; nextCursor?: string } = { items: [] };
  for (const walk of walks) {
    const { items, cutAt } = fillPage(where(walk.rows(index), keeps), format, bounds);
    if (!cutAt) return { items };
    cut = { items, nextCursor: walk.cursorAfter(cutAt) };
  }
  return cut;
}
