import { EventEmitter, once } from 'node:events';
import type { Row, StatusRow } from '../../model/row.js';
import type { Output } from '../output.js';
import { RowPrinter } from '../row-printer.js';

export interface RowFeed {
  subscribe(listener: () => void): () => void;
  /** The rows to show now. They start afresh when `epoch` changes. */
  look(): Promise<{ rows: readonly Row[]; epoch?: string | null }>;
}

/** Prints a feed's rows and, if asked to follow, each change until the signal aborts. */
export async function printFeed(
  feed: RowFeed,
  out: Output,
  follow: boolean,
  signal: AbortSignal,
): Promise<void> {
  const changes = new EventEmitter();
  const unsubscribe = feed.subscribe(() => changes.emit('change'));
  const aborted = once(signal, 'abort');
  let printer = new RowPrinter(out);
  let shown: Awaited<ReturnType<RowFeed['look']>> | undefined;
  try {
    do {
      // Changes that come while a slow reader catches up are printed as one.
      const changed = once(changes, 'change', { signal }).catch(() => {});
      const now = await feed.look();
      const gone = shown ? withdrawn(shown.rows, now.rows) : 0;
      if (shown && shown.epoch !== now.epoch) {
        printer.print([notice('replaced', 'The file was replaced. Its rows start again here.')]);
        printer = new RowPrinter(out);
      } else if (gone > 0) {
        printer.print([notice('withdrawn', `${gone} of the rows above were undone.`)]);
      }
      // Far cheaper than having the printer look up every row that it has printed.
      printer.print(now.rows.filter((row, at) => row !== shown?.rows[at]));
      shown = now;
      if (follow) await changed;
      if (!signal.aborted) await Promise.race([out.stdout.drained(), aborted]);
      signal.throwIfAborted();
    } while (follow);
  } finally {
    unsubscribe();
    printer.endLine();
  }
}

/** How many rows have gone. If the last one still has its place, none has. */
function withdrawn(before: readonly Row[], now: readonly Row[]): number {
  if (before.at(-1)?.id === now[before.length - 1]?.id) return 0;
  const kept = new Set(now.map(({ id }) => id));
  return before.filter(({ id }) => !kept.has(id)).length;
}

/** What was printed cannot be taken back, so a row of our own says what became of it. */
function notice(reason: string, text: string): StatusRow {
  const at = Date.now();
  return {
    id: crypto.randomUUID(),
    seq: null,
    position: 0,
    at,
    role: 'system',
    kind: 'status',
    reason,
    text,
  };
}
