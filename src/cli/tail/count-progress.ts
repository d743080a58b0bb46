import type { CountProgress } from '../../actors/transcript/tailer.js';

/** A count that ends sooner than this needs no explaining. */
const QUIET_MS = 300;
const ERASE_LINE = '\r\x1b[K';

/** Shows how far a long count has come, on a terminal only. */
export function countProgress(): { show(progress: CountProgress): void; clear(): void } {
  const started = performance.now();
  let shown = '';
  const draw = (text: string): void => {
    if (text !== shown) process.stderr.write(ERASE_LINE + text);
    shown = text;
  };
  return {
    show({ countedBytes, totalBytes }) {
      if (!process.stderr.isTTY || performance.now() - started < QUIET_MS) return;
      draw(`Counting lines: ${Math.floor((100 * countedBytes) / totalBytes)}%`);
    },
    clear: () => draw(''),
  };
}
