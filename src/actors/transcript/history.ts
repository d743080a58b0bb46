import { kindFilter } from '../../model/kinds.js';
import { FIRST_READ_BYTES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import type { TranscriptFile } from './transcript-file.js';
import type { Window } from './window.js';

export interface HistoryRange {
  /** Both bounds are exclusive. */
  afterSeq: number;
  beforeSeq: number;
  backwards: boolean;
  kinds?: readonly string[] | undefined;
  limit: number;
  maxBytes: number;
}

export interface History {
  /** Oldest first. Empty only if `hasMore` is false. */
  records: ChatRecord[];
  hasMore: boolean;
}

/**
 * Some of a range's records: from the window if it has any at that end of the range, and otherwise
 * from the file. A forward read of one record is how a tool's whole output is asked for.
 */
export async function readHistory(
  file: TranscriptFile,
  window: Window | undefined,
  asked: HistoryRange,
  signal: AbortSignal,
): Promise<History> {
  const range = { ...asked, beforeSeq: Math.min(asked.beforeSeq, (window ?? file).end + 1) };
  const { afterSeq, beforeSeq, backwards, limit } = range;
  const isOfKind = kindFilter(range.kinds);
  const isWanted = (it: ChatRecord): boolean =>
    it.seq > afterSeq && it.seq < beforeSeq && isOfKind(it);
  const held =
    window && (backwards || afterSeq >= window.start) ? window.records.filter(isWanted) : [];
  const whole =
    !backwards && limit === 1 && (held.length === 0 || held[0]?.kind === 'tool_call_update');
  const start = window?.start ?? beforeSeq;
  let found: History;
  if (held.length > 0 && !whole) found = { records: held, hasMore: backwards && afterSeq < start };
  else if (held.length === 0 && afterSeq >= start) found = { records: [], hasMore: false };
  else {
    const unheld = backwards ? { ...range, beforeSeq: Math.min(beforeSeq, start + 1) } : range;
    found = await readFile(file, unheld, isWanted, whole, signal);
  }
  const records = backwards ? found.records.slice(-limit) : found.records.slice(0, limit);
  return { records, hasMore: found.hasMore || records.length < found.records.length };
}

async function readFile(
  file: TranscriptFile,
  { afterSeq, beforeSeq, backwards, limit, maxBytes }: HistoryRange,
  isWanted: (record: ChatRecord) => boolean,
  whole: boolean,
  signal: AbortSignal,
): Promise<History> {
  const pieces: ChatRecord[][] = [];
  const origin = backwards ? beforeSeq - 1 : afterSeq;
  let [from, count, weight] = [origin, 0, 0];
  const hasMore = (): boolean => (backwards ? from > afterSeq : from < beforeSeq - 1);
  const isFull = (): boolean =>
    count >= limit || weight >= maxBytes || Math.abs(from - origin) >= FIRST_READ_BYTES;
  while (hasMore() && (count === 0 || !isFull())) {
    const wanted = { from, backwards, whole, atEdge: pieces.length > 0 };
    const piece = await file.piece(whole ? { ...wanted, maxLines: 1 } : wanted, signal);
    const records = piece.records.filter(isWanted);
    pieces.push(records);
    from = backwards ? piece.start : piece.end;
    count += records.length;
    weight += piece.weight;
  }
  return { records: (backwards ? pieces.reverse() : pieces).flat(), hasMore: hasMore() };
}
