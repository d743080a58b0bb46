import { setImmediate } from 'node:timers/promises';
import type { Served } from '../../actors/transcript/tailer.js';
import { Fold } from '../../model/fold/fold.js';
import { PIECE_LINES } from '../../model/transcript/limits.js';

/** The range of one epoch that has been folded. */
export interface Loaded {
  epoch: string;
  fold: Fold;
  start: number;
  /** Where the window ended when it was loaded. */
  end: number;
  lines: number;
}

function unfolded({ file: { epoch }, window: { start, end, lines } }: Served): Loaded {
  return { epoch, fold: new Fold(), start, end, lines };
}

export function loadedFrom(served: Served): Loaded {
  const loaded = unfolded(served);
  loaded.fold.add(served.window.records);
  return loaded;
}

/** Gives way as it goes: a process's first fold is not yet compiled, and would hold up its thread. */
export async function loadedInSlices(served: Served): Promise<Loaded> {
  const loaded = unfolded(served);
  const { records } = served.window;
  for (let from = 0; from < records.length; from += PIECE_LINES) {
    if (from > 0) await setImmediate();
    loaded.fold.add(records.slice(from, from + PIECE_LINES));
  }
  return loaded;
}

/** Takes in whatever became of the file since it was loaded. */
export function caughtUp(loaded: Loaded, served: Served): Loaded {
  if (served.file.epoch !== loaded.epoch || served.window.start > loaded.end)
    return loadedFrom(served);
  loaded.fold.add(served.window.records);
  return loaded;
}
