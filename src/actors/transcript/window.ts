import type { Piece } from '../../io/transcript/piece.js';
import { FIRST_READ_BYTES, MAX_TRANSCRIPT_RECORD_BYTES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import { HELD_LINES } from '../../model/transcript/limits.js';
import type { TranscriptFile } from './transcript-file.js';

/** A run of a file's lines, decoded. A tailer's is its newest, and needs no file to be served. */
export class Window {
  readonly #pieces: Piece[] = [];
  start: number;
  end: number;
  lines = 0;

  constructor(at: number) {
    this.start = at;
    this.end = at;
  }

  /** Reads at most `lines` lines that end at `before`, within what is left of a first read's bytes. */
  static async read(
    file: TranscriptFile,
    {
      before,
      lines: maxLines,
      spentBytes = 0,
    }: { before: number; lines: number; spentBytes?: number },
    signal: AbortSignal,
  ): Promise<Window> {
    const window = new Window(before);
    const budget = FIRST_READ_BYTES - spentBytes;
    const floor = Math.max(0, before - budget);
    const extend = async (limits: { floor: number; maxLines: number }): Promise<number> => {
      const piece = await file.piece({ from: window.start, backwards: true, ...limits }, signal);
      window.#pieces.unshift(piece);
      window.start = piece.start;
      window.lines += piece.lines;
      return piece.lines;
    };
    while (window.lines < maxLines && window.start > floor) {
      if ((await extend({ floor, maxLines: maxLines - window.lines })) === 0) break;
    }
    // A last line that outruns this much is oversized, and costs nothing to show as such.
    const isOutrun = window.lines === 0 && maxLines > 0 && budget > MAX_TRANSCRIPT_RECORD_BYTES;
    if (isOutrun && window.start > 0) await extend({ floor: 0, maxLines: 1 });
    return window;
  }

  /** Oldest first. */
  get records(): ChatRecord[] {
    return this.#pieces.flatMap(({ records }) => records);
  }

  get weight(): number {
    return this.#pieces.reduce((sum, { weight }) => sum + weight, 0);
  }

  /** Adds the next lines, and lets go of the oldest to stay within bounds. */
  append(piece: Piece): void {
    this.#pieces.push(piece);
    this.end = piece.end;
    this.lines += piece.lines;
    while (
      this.#pieces.length > 1 &&
      (this.lines > HELD_LINES || this.end - this.start > FIRST_READ_BYTES)
    ) {
      const oldest = this.#pieces.shift();
      this.start = oldest?.end ?? this.start;
      this.lines -= oldest?.lines ?? 0;
    }
  }
}
