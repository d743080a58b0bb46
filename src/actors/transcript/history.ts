import { hasReason } from '../../model/errors.js';
import { kindFilter } from '../../model/kinds.js';
import { FIRST_READ_BYTES, FIRST_READ_LINES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import type { TranscriptFile } from './transcript-file.js';
import { Window } from './window.js';

/** Generous: in a Codex transcript about every other line makes a record. */
const LINES_PER_RECORD = 3;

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

  let start = window?.start ?? beforeSeq;
  let held = backwards || afterSeq >= start ? (window?.records.filter(isWanted) ?? []) : [];
  const isAttach = window && backwards && beforeSeq > window.end && afterSeq < start;
  if (isAttach && held.length < limit && (held.length === 0 || window.weight < range.maxBytes)) {
    const rest = await restOfFirstRead(file, window, limit - held.length, signal);
    held = [...rest.records.filter(isWanted), ...held];
    start = rest.start;
  }

  const whole =
    !backwards && limit === 1 && (held[0]?.kind ?? 'tool_call_update') === 'tool_call_update';
  const isAnswered = held.length > 0 ? !whole : afterSeq >= start;
  const unheld = backwards ? { ...range, beforeSeq: Math.min(beforeSeq, start + 1) } : range;
  const found = isAnswered
    ? { records: held, hasMore: afterSeq < start }
    : await readFile(file, unheld, isWanted, whole, signal);
  const records = backwards ? found.records.slice(-limit) : found.records.slice(0, limit);
  return { records, hasMore: found.hasMore || records.length < found.records.length };
}

/** A tailer may open with only a tab's worth of lines, and leave the rest to whoever wants more. */
function restOfFirstRead(
  file: TranscriptFile,
  { start, lines }: Window,
  records: number,
  signal: AbortSignal,
): Promise<Window> {
  const rest = {
    before: start,
    lines: Math.min(FIRST_READ_LINES - lines, LINES_PER_RECORD * records),
    spentBytes: file.survey.seal.size - start,
  };
  return Window.read(file, rest, signal).catch((error) => {
    // The file is being replaced, and until it has been, what is held is all the history there is.
    if (hasReason(error, 'transcript.changed')) return new Window(start);
    throw error;
  });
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
    // A filter may leave a page empty past its weight, and then it is searched in whole pieces.
    const maxWeight = weight < maxBytes ? maxBytes - weight : Infinity;
    const wanted = { from, backwards, whole, maxWeight, atEdge: pieces.length > 0 };
    const piece = await file.piece(whole ? { ...wanted, maxLines: 1 } : wanted, signal);
    const records = piece.records.filter(isWanted);
    pieces.push(records);
    from = backwards ? piece.start : piece.end;
    count += records.length;
    weight += piece.weight;
  }
  return { records: (backwards ? pieces.reverse() : pieces).flat(), hasMore: hasMore() };
}
