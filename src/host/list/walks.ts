import { invalidParams, type StatechatError } from '../../model/errors.js';
import { type ListOrder, type Place, START } from '../../model/list/selection.js';
import type { ListIndex } from './list-index.js';

/** One order of the list, from some point on. A cursor holds all that is needed to go on. */
export interface Walk {
  order: ListOrder;
  after(index: ListIndex): Place;
  cursorAfter(row: Place): string;
  /** The order to answer in instead, if one page holds the whole list. */
  ifWhole?: ListOrder;
}

export function badCursor(cursor: string): StatechatError {
  return invalidParams(
    'list.bad_cursor',
    `The cursor ${JSON.stringify(cursor.slice(0, 80))} is not one that this daemon gave for this list. Pass nextCursor as it came, with the same params, or start again without a cursor.`,
  );
}

/** Enough of a row's hash to find it by, within the 32 characters that some clients allow. */
export const shortHash = (row: Place): string => row.hash.slice(0, 16);

function recencyWalk(last?: { updatedAt: number; hash: string }): Walk {
  return {
    order: 'recency',
    after(index) {
      if (!last) return START;
      const [near] = index.after('hash', { ...START, hash: last.hash });
      // Even a row that has moved says where it stood. Without it, its ties are read again.
      const { sessionId = '', peer } = near && shortHash(near) === last.hash ? near : {};
      return { ...last, sessionId, peer };
    },
    cursorAfter: (row) => `k${row.updatedAt.toString(16)}.${shortHash(row)}`,
  };
}

export function hashWalk(hash = ''): Walk {
  return { order: 'hash', after: () => ({ ...START, hash }), cursorAfter: (row) => `h${row.hash}` };
}

function idWalk(sessionId = ''): Walk {
  return {
    order: 'id',
    after: () => ({ ...START, sessionId }),
    cursorAfter: (row) => `s:${row.sessionId}`,
  };
}

export interface WalkChoice {
  cursor?: string;
  limit?: number;
  orderBy?: 'sessionId';
}

/**
 * A whole list is newest first only if it fits one page: a chat that changed between two such pages
 * would be missed.
 */
export function walkFor({ cursor, limit, orderBy }: WalkChoice): Walk {
  if (!cursor) {
    if (orderBy) return idWalk();
    return limit ? recencyWalk() : { ...hashWalk(), ifWhole: 'recency' };
  }
  if (orderBy) {
    if (cursor.startsWith('s:')) return idWalk(cursor.slice(2));
  } else {
    if (/^h[0-9a-f]{32}$/.test(cursor)) return hashWalk(cursor.slice(1));
    const [, time, hash] = /^k([0-9a-f]{1,14})\.([0-9a-f]{16})$/.exec(cursor) ?? [];
    if (time && hash) return recencyWalk({ updatedAt: Number.parseInt(time, 16), hash });
  }
  throw badCursor(cursor);
}
