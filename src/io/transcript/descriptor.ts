import { constants, fstatSync, futimesSync, readSync, writeFileSync } from 'node:fs';
import { Decompress } from 'fzstd';
import { transcriptError } from '../../model/transcript/errors.js';
import type { Bytes } from './access.js';

/** Without this, opening a FIFO waits for a writer. */
export const OPEN_TO_READ = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);
const SETTLE_MS = 50;
/** Text packs very well, so this much can unpack to many megabytes between two checks for a cancel. */
const PACKED_READ_BYTES = 4096;

/** An open descriptor, for a job that another thread cancels by setting `cancelled`. */
export function bytesOf(fd: number, path: string, cancelled: Int32Array): Bytes {
  const check = (): void => {
    if (Atomics.load(cancelled, 0)) throw new Error('The job was cancelled.');
  };
  return {
    path,
    check,
    stamp: () => fstatSync(fd),
    settle: () => Atomics.wait(cancelled, 0, 0, SETTLE_MS),
    read(into, position) {
      check();
      let filled = 0;
      for (let got = 1; got > 0 && filled < into.length; filled += got) {
        got = readSync(fd, into, filled, into.length - filled, position + filled);
      }
      return filled;
    },
  };
}

export function isPacked(path: string): boolean {
  return path.endsWith('.zst');
}

/** The blocks of a zstd file, unpacked as they are asked for. */
export function* unpacked(packed: Bytes): Generator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => void blocks.push(block));
  const { size } = packed.stamp();
  for (let position = 0; position < size; position += PACKED_READ_BYTES) {
    const input = new Uint8Array(PACKED_READ_BYTES);
    const length = packed.read(input, position);
    try {
      stream.push(input.subarray(0, length), position + PACKED_READ_BYTES >= size);
    } catch {
      throw transcriptError('corrupt', packed.path);
    }
    yield* blocks.splice(0);
  }
}

/** The copy takes the packed file's time, so that each copy of one file has the same epoch. */
export function unpack(packed: Bytes, { into }: { into: number }): void {
  for (const block of unpacked(packed)) writeFileSync(into, block);
  const time = packed.stamp().mtimeMs / 1000;
  futimesSync(into, time, time);
}
