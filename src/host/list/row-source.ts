import { map, type Observable } from 'rxjs';
import { MAX_NAME_CHARS } from '../../model/limits.js';
import type { ListFilter, ListOrder, Place } from '../../model/list/selection.js';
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
export type RowChange =
  | (ChangeCause & {
      row: ListRow;
      /** Set if the source's `shelf` has the row from now on. */
      shelved?: boolean;
    })
  | { kind: 'purged'; ref: ChatRef };

/** A cause as another daemon stated it, if it did. */
export function causeOf(kind: unknown, seq: unknown): ChangeCause {
  const isKind = typeof kind === 'string' && kind !== 'purged' && kind.length <= MAX_NAME_CHARS;
  return { kind: isKind ? kind : 'status', seq: Number.isSafeInteger(seq) ? Number(seq) : 0 };
}

export const refOf = (change: RowChange): ChatRef => ('ref' in change ? change.ref : change.row);

/** Rows of a daemon's own that lie sorted on disk, and are read for each page instead of being held. */
export interface Shelf {
  /** Must be ended or returned in the tick in which it was begun. */
  after(order: ListOrder, place: Place, filter: ListFilter): Iterable<ListRow>;
  withHash(hash: string): ListRow | undefined;
  hasHash(hash: string): boolean;
  ids(): string[];
  count(): number;
}

/** A source that holds serialized rows itself, which the index then shares instead of copying. */
export interface RowSource {
  /** All that are not on its shelf. */
  rows(): Iterable<ListRow> | Promise<Iterable<ListRow>>;
  readonly rowChanges: Observable<RowChange>;
  /** Only the first source may have one. */
  readonly shelf?: Shelf;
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
