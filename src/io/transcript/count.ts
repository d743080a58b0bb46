import type { Bytes } from './access.js';
import { NEWLINE, readExactly } from './line-reader.js';

// Small enough to stay in the processor's cache between being read and being searched.
// It starts off a page boundary because some processors copy far more slowly to one.
const buffer = Buffer.allocUnsafeSlow(256 * 1024 + 64).subarray(64);

/** The number of newlines between each offset and the next. The offsets ascend. */
export function count(bytes: Bytes, { offsets }: { offsets: readonly number[] }): number[] {
  const counts: number[] = [];
  const last = offsets.at(-1) ?? 0;
  let position = offsets[0] ?? 0;
  let held = buffer.subarray(0, 0);
  for (const end of offsets.slice(1)) {
    let newlines = 0;
    while (position < end) {
      if (held.length === 0)
        held = readExactly(bytes, buffer, position, Math.min(last, position + buffer.length));
      const part = held.subarray(0, end - position);
      for (let at = part.indexOf(NEWLINE); at >= 0; at = part.indexOf(NEWLINE, at + 1)) newlines++;
      held = held.subarray(part.length);
      position += part.length;
    }
    counts.push(newlines);
  }
  return counts;
}
