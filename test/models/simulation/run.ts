import { mkdirSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runScript } from '../../../src/testing/simulation/run-script.js';
import { simulate } from './simulate.js';

/** Each seed gives this many schedules, so a failure's seed replays it quickly. */
const RUNS_A_SEED = 500;
/** Replaying a trace takes a fifth of a schedule's time, so only one seed in this many does. */
const REPLAY_EVERY = 10;

const { values, positionals: scripts } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    runs: { type: 'string', default: '100000' },
    minutes: { type: 'string', default: 'Infinity' },
  },
});

for (const [name, value] of Object.entries(values)) {
  if (!(Number(value) >= 0)) throw new Error(`--${name} takes a number, not "${value}".`);
}

function report(failure, name) {
  console.error(failure.message);
  process.exitCode = 1;
  if (!failure.trace) return;
  const file = `.test-build/${name}.json`;
  mkdirSync('.test-build', { recursive: true });
  writeFileSync(file, JSON.stringify(failure.trace));
  console.error(`Its trace is in ${file}\n`);
}

for (const script of scripts) await runScript(script).catch((failure) => report(failure, 'script'));

const deadline = Date.now() + Number(values.minutes) * 60_000;
let [seed, passed] = [Number(values.seed), 0];
for (
  let left = scripts.length > 0 ? 0 : Number(values.runs);
  left > 0 && Date.now() < deadline;
  seed++
) {
  const runs = Math.min(left, RUNS_A_SEED);
  left -= runs;
  try {
    await simulate({ seed, runs, replays: seed % REPLAY_EVERY === 0 });
    passed += runs;
    console.log(`seed ${seed}: ${passed} schedules have passed`);
  } catch (failure) {
    report(failure, `seed-${seed}`);
  }
}
