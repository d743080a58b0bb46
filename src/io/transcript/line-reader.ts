import { APPEND_READ_BYTES, MAX_TRANSCRIPT_RECORD_BYTES } from '../../model/limits.js';
import type { Line } from '../../model/transcript/decode.js';
import { transcriptError } from '../../model/transcript/errors.js';
import { GLIMPSE_BYTES } from '../../model/transcript/limits.js';
import type { Bytes } from './access.js';

export const NEWLINE = 0x0a;
const RETURN = 0x0d;
/** Most reads want a line or two, so they start small and double. */
const FIRST_CHUNK_BYTES = 16 * 1024;

/** A line's place in its file. `end` is past its newline, if it has one. */
export interface Span {
  start: number;
  end: number;
}

// A thread runs one job at a time, with one reader at a time, so these are all that it ever holds.
const chunk = Buffer.allocUnsafeSlow(APPEND_READ_BYTES);
const record = Buffer.allocUnsafeSlow(MAX_TRANSCRIPT_RECORD_BYTES + 2);

/** Finds and decodes lines in either direction, in fixed memory however long they are. */
export class LineReader {
  readonly #bytes: Bytes;
  #held = chunk.subarray(0, 0);
  #heldFrom = 0;
  #chunkBytes = FIRST_CHUNK_BYTES;

  constructor(bytes: Bytes) {
    this.#bytes = bytes;
  }

  /** The offset after the last newline in `[floor, before)`, if there is one. */
  startBefore(before: number, floor: number): number | undefined {
    for (let end = before; end > floor; end = this.#heldFrom) {
      if (!this.#holds(end - 1)) this.#load(Math.max(0, end - this.#chunkBytes), end);
      const found = this.#held.lastIndexOf(NEWLINE, end - 1 - this.#heldFrom);
      if (found >= 0)
        return this.#heldFrom + found < floor ? undefined : this.#heldFrom + found + 1;
    }
    return undefined;
  }

  /** The offset after the first newline in `[from, ceiling)`, if there is one. */
  endAfter(from: number, ceiling: number): number | undefined {
    for (let start = from; start < ceiling; start = this.#heldFrom + this.#held.length) {
      if (!this.#holds(start)) this.#load(start, Math.min(ceiling, start + this.#chunkBytes));
      const found = this.#held.indexOf(NEWLINE, start - this.#heldFrom);
      if (found >= 0)
        return this.#heldFrom + found < ceiling ? this.#heldFrom + found + 1 : undefined;
    }
    return undefined;
  }

  /** The lines that end by `end` and start at `floor` or later, newest first. */
  *backwards(end: number, floor = 0): Generator<Span> {
    for (let next = end; next > floor; ) {
      const start = this.startBefore(next - 1, Math.max(0, floor - 1)) ?? 0;
      if (start < floor) return;
      yield { start, end: next };
      next = start;
    }
  }

  /** The lines from `start` on. The last one ends at `ceiling`, newline or not. */
  *forwards(start: number, ceiling: number): Generator<Span> {
    for (let next = start; next < ceiling; ) {
      const end = this.endAfter(next, ceiling) ?? ceiling;
      yield { start: next, end };
      next = end;
    }
  }

  /** Decodes a line, unless it is oversized. */
  line({ start, end }: Span): Line {
    this.#bytes.check();
    const last = this.#slice(Math.max(start, end - 2), end);
    const ending = last.at(-1) === NEWLINE ? (last.at(-2) === RETURN ? 2 : 1) : 0;
    const bytes = end - start - ending;
    if (bytes <= MAX_TRANSCRIPT_RECORD_BYTES)
      return { start, bytes, text: this.text(start, start + bytes) };
    const glimpse = `${this.text(start, start + GLIMPSE_BYTES)}\n${this.text(end - GLIMPSE_BYTES, end)}`;
    return { start, bytes, glimpse };
  }

  text(start: number, end: number): string {
    return this.#slice(start, end).toString();
  }

  #slice(start: number, end: number): Buffer {
    return this.#holds(start) && this.#holds(end - 1)
      ? this.#held.subarray(start - this.#heldFrom, end - this.#heldFrom)
      : readExactly(this.#bytes, record, start, end);
  }

  #holds(offset: number): boolean {
    return offset >= this.#heldFrom && offset < this.#heldFrom + this.#held.length;
  }

  #load(start: number, end: number): void {
    this.#held = readExactly(this.#bytes, chunk, start, end);
    this.#heldFrom = start;
    this.#chunkBytes = Math.min(chunk.length, 2 * this.#chunkBytes);
  }
}

/** Reads a range that the file is known to have held. If it no longer does, it was truncated. */
export function readExactly<B extends Buffer>(
  bytes: Bytes,
  buffer: B,
  start: number,
  end: number,
): B {
  const part = buffer.subarray(0, end - start) as B;
  if (bytes.read(part, start) < part.length) throw transcriptError('changed', bytes.path);
  return part;
}
