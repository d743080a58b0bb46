import type { OpenFile } from '../../io/transcript/access.js';
import { COUNT_BLOCK_BYTES, COUNT_THREADS } from '../../model/transcript/limits.js';

const BLOCKS_PER_JOB = 8;
/** So few uncounted blocks take no longer to count than a page takes to read. */
const NEAR_BLOCKS = 2;

/** Knows how many lines each block of a file holds. It outlives the open file, and only ever grows. */
export class LineIndex {
  /** Sparse while threads count different runs. */
  readonly #newlines: number[] = [];
  /** The number of the line that each block starts in, as far as that is known. */
  readonly #firstLines = [0];
  /** The last answer, from which an append is a few bytes away. */
  #mark = { offset: 0, line: 0 };

  get countedBytes(): number {
    return (this.#firstLines.length - 1) * COUNT_BLOCK_BYTES;
  }

  /** Whether the line at this offset can be told without a wait. */
  isNear(offset: number): boolean {
    return blockOf(offset) < this.#firstLines.length + NEAR_BLOCKS;
  }

  /** Counts the whole blocks before `end` that have not been. A cancelled count keeps what it did. */
  async count(
    file: OpenFile,
    end: number,
    signal: AbortSignal,
    onProgress?: () => void,
  ): Promise<void> {
    let next = this.#firstLines.length - 1;
    const work = async (): Promise<void> => {
      while (next < blockOf(end)) {
        const first = next;
        next = Math.min(first + BLOCKS_PER_JOB, blockOf(end));
        const offsets = Array.from(
          { length: next - first + 1 },
          (_, at) => (first + at) * COUNT_BLOCK_BYTES,
        );
        this.#note(first, await file.run('count', { offsets }, signal));
        onProgress?.();
      }
    };
    await Promise.all(Array.from({ length: COUNT_THREADS }, work));
  }

  /** The zero-based line that holds each offset. */
  async linesAt(
    file: OpenFile,
    offsets: readonly number[],
    signal: AbortSignal,
  ): Promise<Map<number, number>> {
    const ascending = offsets.toSorted((a, b) => a - b);
    await this.count(file, ascending.at(-1) ?? 0, signal);
    const byBlock = new Map<number, number[]>();
    for (const offset of ascending) {
      const wanted = byBlock.get(blockOf(offset)) ?? [];
      byBlock.set(blockOf(offset), wanted);
      wanted.push(offset);
    }
    const lines = new Map<number, number>();
    for (const wanted of byBlock.values()) {
      let { offset, line } = this.#anchorFor(wanted[0] ?? 0);
      const counts = await file.run('count', { offsets: [offset, ...wanted] }, signal);
      for (const [index, newlines] of counts.entries()) {
        offset = wanted[index] ?? offset;
        line += newlines;
        lines.set(offset, line);
      }
      this.#mark = { offset, line };
    }
    return lines;
  }

  #anchorFor(offset: number): { offset: number; line: number } {
    const block = blockOf(offset);
    if (blockOf(this.#mark.offset) === block && this.#mark.offset <= offset) return this.#mark;
    return { offset: block * COUNT_BLOCK_BYTES, line: this.#firstLines[block] ?? 0 };
  }

  #note(first: number, counts: readonly number[]): void {
    for (const [index, newlines] of counts.entries()) this.#newlines[first + index] = newlines;
    for (;;) {
      const newlines = this.#newlines[this.#firstLines.length - 1];
      if (newlines === undefined) return;
      this.#firstLines.push((this.#firstLines.at(-1) ?? 0) + newlines);
    }
  }
}

function blockOf(offset: number): number {
  return Math.floor(offset / COUNT_BLOCK_BYTES);
}
