import { map, type Observable } from 'rxjs';
import { MAX_NAME_CHARS } from '../../model/limits.js';
import type { ChatRef } from '../../model/summary.js';
import type { ChatSource } from '../hub/source.js';
import { type ListRow, toListRow } from './list-row.js';

/** The record that changed a row. */
export interface ChangeCause {
  kind: string;
  seq: number;
  /** Set if reading the record would mean dialling its host. */
  unlinked?: true;
}

/** A row that is new or changed, or a chat that is gone. */
export type RowChange = (ChangeCause & { row: ListRow }) | { kind: 'purged'; ref: ChatRef };

/** A cause as another daemon stated it, if it did. */
export function causeOf(kind: unknown, seq: unknown): ChangeCause {
  const isKind = typeof kind === 'string' && kind !== 'purged' && kind.length <= MAX_NAME_CHARS;
  return { kind: isKind ? kind : 'status', seq: Number.isSafeInteger(seq) ? Number(seq) : 0 };
}

export const refOf = (change: RowChange): ChatRef => ('ref' in change ? change.ref : change.row);

/** A source that holds serialized rows itself, which the index then shares instead of copying. */
export interface RowSource {
  rows(): Iterable<ListRow> | Promise<Iterable<ListRow>>;
  readonly rowChanges: Observable<RowChange>;
  /** Resolves once a first list need no longer wait for the source's hosts to answer. */
  settled?(): Promise<void>;
}

export type ListSource = RowSource | Pick<ChatSource, 'summaries' | 'changes'>;

export function asRowSource(source: ListSource): RowSource {
  if ('rows' in source) return source;
  return {
    async rows() {
      const summaries = await source.summaries();
      return (function* () {
        // Rows that are read together fill the pool's blocks, and most of them never change.
        for (const summary of summaries) yield toListRow(summary, Buffer.allocUnsafe);
      })();
    },
    rowChanges: source.changes.pipe(
      map((change) =>
        'ref' in change
          ? change
          : { kind: change.kind, seq: change.seq, row: toListRow(change.summary) },
      ),
    ),
  };
}
