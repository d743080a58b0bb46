// Opens one transcript in a process of its own, so that nothing is warm and the memory is all its own.
import { tailTranscript } from '../../dist/index.js';

const [path, task] = process.argv.slice(2);
const figures = { blockedMs: 0 };

let beat = performance.now();
const pulse = setInterval(() => {
  figures.blockedMs = Math.max(figures.blockedMs, performance.now() - beat);
  beat = performance.now();
}, 1);

let onProgress;
const counting = new Promise((resolve) => {
  onProgress = resolve;
});
const start = performance.now();
const tail = await tailTranscript(path, { onProgress });
figures.firstRowsMs = performance.now() - start;

if (task === 'stop') await counting;
else await tail.numbered();
figures.numberedMs = performance.now() - start;
figures.last = tail.view.rows.at(-1);

const stopAt = performance.now();
const closed = tail.close();
figures.stopMs = performance.now() - stopAt;
await closed;
figures.endedMs = performance.now() - stopAt;

clearInterval(pulse);
console.log(JSON.stringify({ ...figures, peakMb: process.resourceUsage().maxRSS / 1024 }));
