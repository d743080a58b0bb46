import { APPEND_READ_BYTES, MAX_TRANSCRIPT_RECORD_BYTES } from '../../model/limits.js';
import { entryOf } from '../../model/transcript/decode.js';
import { transcriptError } from '../../model/transcript/errors.js';
import type { TranscriptHead } from '../../model/transcript/format.js';
import { headAfter, isSettled } from '../../model/transcript/head.js';
import { HEAD_BYTES, HEAD_LINES } from '../../model/transcript/limits.js';
import type { Bytes } from './access.js';
import { LineReader, readExactly, type Span } from './line-reader.js';
import { digestOf, type Seal, stillHolds, wasEditedInPlace } from './seal.js';

/** What a file is and where it ends, found without reading what lies between. */
export interface Survey {
  seal: Seal;
  /** Undefined while the file is empty. */
  head: TranscriptHead | undefined;
}

/** `continues` says that the file is the one of `earlier`, and has at most been appended to. */
export function survey(
  bytes: Bytes,
  { earlier }: { earlier?: Survey },
): Survey & { continues: boolean } {
  const seemsIntact = earlier && !wasEditedInPlace(bytes, earlier.seal);
  const { size, mtimeMs } = bytes.stamp();
  const known = seemsIntact && stillHolds(bytes, earlier.seal) ? earlier : undefined;
  const reader = new LineReader(bytes);
  if (!known) refuseOtherContent(bytes, reader, size);
  const end = endOfLines(reader, size, known?.seal);
  if (end === 0 && reader.text(0, Math.min(size, APPEND_READ_BYTES)).includes('}\r{')) {
    throw transcriptError('line_endings', bytes.path);
  }
  const seal = { end, size, mtimeMs, digest: digestOf(bytes, end) };
  const isKnown = known && (isSettled(known.head) || known.seal.end > HEAD_BYTES);
  const head = isKnown ? known.head : headOf(bytes, reader, end);
  return { seal, head, continues: known !== undefined };
}

/** A last line counts if it ends in a newline or is a whole record. Otherwise it is still being written. */
function endOfLines(reader: LineReader, size: number, known: Seal | undefined): number {
  const knownEnd = known?.end ?? 0;
  // A long fragment is searched once, and not again with each append.
  const isLong =
    known && known.size - known.end > MAX_TRANSCRIPT_RECORD_BYTES && size >= known.size;
  const start = reader.startBefore(size, isLong ? known.size : knownEnd) ?? knownEnd;
  if (start === size || !/\}\s*$/.test(reader.text(Math.max(start, size - 8), size))) return start;
  const last = reader.line({ start, end: size });
  return 'text' in last && entryOf(last.text) ? size : start;
}

/** Says at once what plainly is not JSON lines, however large it is. */
function refuseOtherContent(bytes: Bytes, reader: LineReader, size: number): void {
  const start = readExactly(bytes, Buffer.alloc(256), 0, Math.min(size, 256));
  const isUtf16 = /^(fffe|feff|7b00|007b)/.test(start.toString('hex', 0, 2));
  if (isUtf16) throw transcriptError('utf16', bytes.path);
  if (/^\s*(\{|$)/.test(start.toString())) return;
  // It does not begin with a record, so only later lines can show it to be a damaged transcript.
  const hasLines = reader.startBefore(size, Math.max(0, size - HEAD_BYTES)) !== undefined;
  if (!hasLines) throw transcriptError('foreign', bytes.path);
}

function headOf(bytes: Bytes, reader: LineReader, end: number): TranscriptHead | undefined {
  let isBlank = true;
  const headIn = (spans: Iterable<Span>): TranscriptHead | undefined => {
    let head: TranscriptHead | undefined;
    let lines = 0;
    for (const span of spans) {
      const line = reader.line(span);
      const entry = 'text' in line ? entryOf(line.text) : undefined;
      isBlank &&= 'text' in line && line.text.trim() === '';
      if (entry) head = headAfter(head, entry);
      if (isSettled(head) || ++lines === HEAD_LINES) break;
    }
    return head;
  };
  const head = headIn(reader.forwards(0, Math.min(end, HEAD_BYTES)));
  if (head) return head;
  // The start may be damaged or oversized. The end can then tell the format, though not the parentage.
  const format = headIn(reader.backwards(end, Math.max(0, end - HEAD_BYTES)))?.format;
  if (format) return { format };
  if (isBlank) return undefined;
  throw transcriptError('foreign', bytes.path);
}
