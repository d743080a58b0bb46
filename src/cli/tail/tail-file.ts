import { tailTranscript } from '../../host/transcripts/tail-transcript.js';
import type { Output } from '../output.js';
import { countProgress } from './count-progress.js';
import { printFeed } from './follow-rows.js';

export interface TailFlags {
  follow?: true;
  lines?: number;
}

/** Prints a transcript's end. Only JSON rows show their line, so only they wait for a count. */
export async function tailFile(
  path: string,
  { follow, lines }: TailFlags,
  out: Output,
  signal: AbortSignal,
): Promise<void> {
  const progress = countProgress();
  const tail = await tailTranscript(path, {
    lines,
    count: out.json,
    onProgress: progress.show,
    signal,
  });
  try {
    if (lines === undefined && tail.view.hasMore) {
      out.note(`The last ${tail.view.lines.toLocaleString('en-US')} lines; -n reads more.`);
    }
    const look = async (): Promise<typeof tail.view> => {
      if (out.json) await tail.numbered({ signal }).finally(progress.clear);
      if (tail.view.error) throw tail.view.error;
      return tail.view;
    };
    await printFeed({ subscribe: tail.subscribe, look }, out, follow ?? false, signal);
  } finally {
    await tail.close();
  }
}
