import type { InspectionEvent } from 'xstate';
import { systemClock } from '../../src/actors/runtime.js';
import { createEngine } from '../../src/host/engine.js';
import { FlightRecorder } from '../../src/host/trace/flight-recorder.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import type { Bench } from '../support/bench.js';
import { timed } from '../support/stats.js';

const CHUNKS = 100_000;
const CHUNKS_A_WRITE = 100;
const PROMPTS = 500;

const bot = scriptedAgent(async ({ text, say, drained }) => {
  for (let sent = 1; sent <= Number(text); sent++) {
    say('a few words ');
    if (sent % CHUNKS_A_WRITE > 0) continue;
    await drained();
    await new Promise(setImmediate);
  }
});

/** The recorder cannot be switched off, so a second one is given all that it is, and timed. */
export default async function (bench: Bench): Promise<void> {
  const second = new FlightRecorder({ clock: systemClock, onError: console.error });
  let recordingMs = 0;
  const inspect = (event: InspectionEvent): void => {
    const start = performance.now();
    second.inspect(event);
    recordingMs += performance.now() - start;
  };
  const engine = await createEngine({ agents: { bot }, inspect });
  bench.defer(() => engine.close());

  /** The time spent recording, and the time that the work takes with one recorder. */
  async function measure(prompts: number, chunks: number): Promise<[number, number]> {
    const tab = await engine.client.newChat({ harness: 'bot' });
    recordingMs = 0;
    const ms = await timed(async () => {
      for (let sent = 0; sent < prompts; sent++) await tab.prompt(`${chunks}`).result;
    });
    tab.close();
    return [recordingMs, ms - recordingMs];
  }

  await bench.section('The flight recorders of a hub and its client, in one process', async () => {
    const { stream, prompts } = await bench.alternate(5, {
      stream: () => measure(1, CHUNKS),
      prompts: () => measure(PROMPTS, 1),
    });
    const shares = stream.map(([recording, whole]) => (100 * recording) / whole);
    const share = bench.report(`of a turn of ${CHUNKS} chunks`, shares, '%');
    bench.target('recording, while streaming', share, '%', { atMost: 5 });
    bench.report(
      'recording, for each prompt',
      prompts.map(([ms]) => ms / PROMPTS),
      'ms',
    );
    bench.report(
      'the whole of each prompt',
      prompts.map(([, ms]) => ms / PROMPTS),
      'ms',
    );
  });
}
