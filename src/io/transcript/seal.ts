import { createHash } from 'node:crypto';
import type { Bytes } from './access.js';
import { readExactly } from './line-reader.js';

const SAMPLES = 16;
const SAMPLE_BYTES = 4096;
const sample = Buffer.allocUnsafeSlow(SAMPLES * SAMPLE_BYTES);

/** A file as it was when last looked at: enough to tell an append from a rewrite. */
export interface Seal {
  /** Where its last whole line ended. */
  end: number;
  size: number;
  mtimeMs: number;
  digest: string;
}

/** Of the first `end` bytes: all of a small file, and of a large one both ends and points between. */
export function digestOf(bytes: Bytes, end: number): string {
  const hash = createHash('sha1');
  if (end <= sample.length) return hash.update(readExactly(bytes, sample, 0, end)).digest('hex');
  for (let index = 0; index < SAMPLES; index++) {
    const start = Math.floor(((end - SAMPLE_BYTES) * index) / (SAMPLES - 1));
    hash.update(readExactly(bytes, sample, start, start + SAMPLE_BYTES));
  }
  return hash.digest('hex');
}

export function stillHolds(bytes: Bytes, seal: Pick<Seal, 'end' | 'digest'>): boolean {
  return bytes.stamp().size >= seal.end && digestOf(bytes, seal.end) === seal.digest;
}

/** Whether a file was written to without growing, in a place that the digest may not cover. */
export function wasEditedInPlace(bytes: Bytes, seal: Seal): boolean {
  const isSuspect = (): boolean => {
    const { size, mtimeMs } = bytes.stamp();
    return size === seal.size && mtimeMs !== seal.mtimeMs;
  };
  if (seal.end <= sample.length || !isSuspect()) return false;
  // An append sets the time a moment before it sets the size.
  bytes.settle();
  return isSuspect();
}
