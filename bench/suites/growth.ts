import type { Bench } from '../support/bench.js';
import { crowd } from '../support/growth/crowd.js';
import { longChat } from '../support/growth/long-chat.js';
import { queue } from '../support/growth/queue.js';
import { openStage } from '../support/growth/stage.js';
import { transcript } from '../support/growth/transcript.js';
import { turns } from '../support/growth/turns.js';

/** Each feature through each interface, at a usual size and at ten times it. */
export default async function growth(bench: Bench): Promise<void> {
  bench.note('Each line has the time at the usual size, at ten times it, and their ratio.');
  const stage = await openStage(bench);
  for (const part of [turns, queue, longChat, transcript]) await part(bench, stage);
  await bench.cleanUp();
  await crowd(bench);
}
