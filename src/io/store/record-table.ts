import type { Database } from 'better-sqlite3';
import type { Run } from '../../model/chunk-run.js';
import type { KindFilter } from '../../model/kinds.js';
import { MAX_RECORD_BYTES } from '../../model/limits.js';
import { type ChatRecord, omittedMessage } from '../../model/record.js';
import { parseStored } from './store-error.js';

/** One scan looks at no more rows than this, so a rare kind in a long chat does not block. */
const SCAN_ROWS = 2000;
/** Larger messages are read only once it is known that they are wanted. */
const INLINE_BYTES = 8192;

type RecordRow = [
  seq: number,
  at: number,
  dir: ChatRecord['dir'],
  kind: string,
  cuts: string | null,
  bytes: number,
  msg: string | null,
];

export interface Scan {
  afterSeq: number;
  beforeSeq: number;
  backwards: boolean;
  wanted: KindFilter;
  /** Whether a run counts as one record towards the limit, or as one for each chunk. */
  joined: boolean;
  limit: number;
  maxBytes: number;
}

export interface Scanned {
  /** In the order scanned. The first and last may reach past the bounds. */
  runs: Run[];
  /** The bound from which to go on, unless the range is exhausted. */
  resumeFrom?: number;
}

/** Each chat's records, with runs of chunks in one row. */
export class RecordTable {
  readonly #sql;

  constructor(db: Database) {
    const scan = (order: string) =>
      db
        .prepare<[number, number, number], RecordRow>(
          `SELECT seq, at, dir, kind, cuts, octet_length(msg), iif(octet_length(msg) <= ${INLINE_BYTES}, msg, NULL)
           FROM records WHERE chat = ? AND seq > ? AND seq <= ? ORDER BY seq ${order}`,
        )
        .raw();
    this.#sql = {
      insert: db.prepare('INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)'),
      grow: db.prepare('UPDATE records SET seq = ?, cuts = ?, msg = ? WHERE chat = ? AND seq = ?'),
      forwards: scan('ASC'),
      backwards: scan('DESC'),
      message: db
        .prepare<[number, number], string>('SELECT msg FROM records WHERE chat = ? AND seq = ?')
        .pluck(),
      rowHolding: db
        .prepare<[number, number], number | null>(
          'SELECT min(seq) FROM records WHERE chat = ? AND seq >= ?',
        )
        .pluck(),
    };
  }

  insert(chat: number, { record, cuts }: Run): void {
    const { seq, at, dir, kind, msg } = record;
    this.#sql.insert.run(
      chat,
      seq,
      at,
      dir,
      kind,
      cuts && JSON.stringify(cuts),
      JSON.stringify(msg),
    );
  }

  /** Replaces the row that ends at `seq` with a longer run. */
  grow(chat: number, seq: number, { record, cuts }: Run): void {
    this.#sql.grow.run(record.seq, JSON.stringify(cuts), JSON.stringify(record.msg), chat, seq);
  }

  scan(chat: number, sessionId: string, scan: Scan): Scanned {
    const { afterSeq, beforeSeq, backwards } = scan;
    const lastRow = this.#sql.rowHolding.get(chat, beforeSeq - 1) ?? beforeSeq;
    const rows = this.#sql[backwards ? 'backwards' : 'forwards'].iterate(chat, afterSeq, lastRow);
    const runs: Run[] = [];
    let [looked, count, size] = [0, 0, 0];
    for (const [seq, at, dir, kind, cutsJson, bytes, inline] of rows) {
      const cuts = cutsJson === null ? null : parseStored<number[]>(cutsJson);
      const fromSeq = seq - (cuts?.length ?? 1) + 1;
      if (fromSeq >= beforeSeq) continue;
      const isWanted = scan.wanted({ dir, kind });
      const isFull = runs.length > 0 && (count >= scan.limit || size >= scan.maxBytes);
      if (looked++ === SCAN_ROWS || (isWanted && isFull)) {
        return { runs, resumeFrom: backwards ? seq + 1 : fromSeq - 1 };
      }
      if (!isWanted) continue;
      const msg: unknown =
        bytes > MAX_RECORD_BYTES
          ? omittedMessage(bytes)
          : parseStored(inline ?? this.#sql.message.get(chat, seq) ?? 'null');
      const record: ChatRecord = { sessionId, seq, at, dir, kind, msg };
      if (cuts) record._meta = { statechat: { fromSeq } };
      runs.push({ record, cuts });
      count += scan.joined ? 1 : seq - fromSeq + 1;
      size += bytes;
    }
    return { runs };
  }
}
