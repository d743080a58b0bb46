import { APPEND_READ_BYTES, TOOL_OUTPUT_CHARS } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import { type Decoding, recordsOf } from '../../model/transcript/decode.js';
import { transcriptError } from '../../model/transcript/errors.js';
import type { Bytes } from './access.js';
import { LineReader } from './line-reader.js';
import { type Seal, stillHolds } from './seal.js';

export interface PieceRequest extends Decoding {
  seal: Seal;
  /** Reading begins with the line that holds this offset or, backwards, the one just before it. */
  from: number;
  /** `from` is where another piece ended, which may be just before a newline that came late. */
  atEdge: boolean;
  backwards: boolean;
  /** Backwards, no line that starts before this is read. */
  floor: number;
  maxLines: number;
  /** Reading ends with the line that brings the piece's weight to this. */
  maxWeight: number;
}

/** Some whole lines of a file, decoded. */
export interface Piece {
  /** Oldest first. */
  records: ChatRecord[];
  start: number;
  end: number;
  lines: number;
  /** Roughly the records' size as JSON, which long lines that show little do not add to. */
  weight: number;
}

export function piece(bytes: Bytes, request: PieceRequest): Piece {
  const { seal, backwards, floor, maxLines, maxWeight } = request;
  const reader = new LineReader(bytes);
  const edge = edgeOf(reader, request);
  const lines: ChatRecord[][] = [];
  let [start, end, weight] = [edge, edge, 0];
  for (const span of backwards ? reader.backwards(edge, floor) : reader.forwards(edge, seal.end)) {
    const records = recordsOf(reader.line(span), request);
    lines.push(records);
    if (records.length > 0) weight += Math.min(span.end - span.start, TOOL_OUTPUT_CHARS);
    [start, end] = [Math.min(start, span.start), Math.max(end, span.end)];
    if (lines.length >= maxLines || weight >= maxWeight || end - start >= APPEND_READ_BYTES) break;
  }
  // Checked last, so that no piece mixes a file with what was written over it.
  if (!stillHolds(bytes, seal)) throw transcriptError('changed', bytes.path);
  return {
    records: (backwards ? lines.reverse() : lines).flat(),
    start,
    end,
    lines: lines.length,
    weight,
  };
}

/** Moves an offset that lies within a line to that line's far side, so that the line is read. */
function edgeOf(reader: LineReader, { from, backwards, seal, atEdge }: PieceRequest): number {
  if (atEdge || from === 0 || from >= seal.end) return Math.min(from, seal.end);
  if (backwards) return reader.endAfter(from - 1, seal.end) ?? seal.end;
  return reader.startBefore(from, 0) ?? 0;
}
