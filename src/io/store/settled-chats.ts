import type { Database } from 'better-sqlite3';
import type { ListOrder, Place } from '../../model/list/selection.js';
import type { ChatStatus } from '../../model/summary.js';
import type { SummaryColumns } from './summary-columns.js';

export interface SettledChat extends SummaryColumns, Place {}

/** The driver makes an array faster than an object. */
type Columns = [
  sessionId: string,
  updatedAt: number,
  hash: string,
  status: ChatStatus,
  summary: string,
];

const COLUMNS = 'session_id, -recency, hash, status, summary';
const SETTLED = 'FROM chats WHERE recency IS NOT NULL';

function named([sessionId, updatedAt, hash, status, summary]: Columns): SettledChat {
  return { sessionId, updatedAt, hash, status, summary };
}

/** The chats that have no agent and no work for one, in each order that a list offers. */
export class SettledChats {
  readonly #sql;

  constructor(db: Database) {
    const rows = (rest: string) =>
      db.prepare<unknown[], Columns>(`SELECT ${COLUMNS} ${SETTLED} AND ${rest}`).raw();
    const column = <T>(source: string) => db.prepare<unknown[], T>(source).pluck();
    this.#sql = {
      recency: rows('(recency, session_id) > (?, ?) ORDER BY recency, session_id'),
      hash: rows('hash > ? ORDER BY hash'),
      id: rows('session_id > ? ORDER BY session_id'),
      one: rows('hash = ?'),
      has: column<1>(`SELECT 1 ${SETTLED} AND hash = ?`),
      ids: column<string>(`SELECT session_id ${SETTLED}`),
      count: column<number>(`SELECT count(*) ${SETTLED}`),
    };
  }

  /** Nothing can be written until the iterator has ended or been returned, so do that in this tick. */
  *after(order: ListOrder, { updatedAt, sessionId, hash }: Place): Iterable<SettledChat> {
    const from = { recency: [-updatedAt, sessionId], hash: [hash], id: [sessionId] };
    for (const row of this.#sql[order].iterate(...from[order])) yield named(row);
  }

  withHash(hash: string): SettledChat | undefined {
    const row = this.#sql.one.get(hash);
    return row && named(row);
  }

  hasHash(hash: string): boolean {
    return this.#sql.has.get(hash) !== undefined;
  }

  ids(): string[] {
    return this.#sql.ids.all();
  }

  count(): number {
    return this.#sql.count.get() ?? 0;
  }
}
