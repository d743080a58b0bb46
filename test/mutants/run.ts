import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { EQUIVALENT } from './equivalent.js';

/** A worker that says nothing for this long is in a loop that the mutant made. */
const SILENCE_MS = 30_000;
const WORKER = '.test-build/mutant-worker.mjs';

const { values, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { jobs: { type: 'string', default: `${availableParallelism()}` } },
});

await build({
  entryPoints: ['test/mutants/worker.ts'],
  outfile: WORKER,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});

/** Gives the worker's answer, or undefined if it died or hung first. */
function ask(worker, job) {
  return new Promise((resolve) => {
    const watchdog = setTimeout(() => worker.kill('SIGKILL'), SILENCE_MS);
    const finish = (answer) => {
      clearTimeout(watchdog);
      worker.removeAllListeners();
      resolve(answer);
    };
    worker.on('message', (message) => (message === 'alive' ? watchdog.refresh() : finish(message)));
    worker.on('close', () => finish(undefined));
    worker.send(job);
  });
}

/** Each job gets a process of its own, because what a mutant breaks may stay broken. */
async function inWorker(job, stdio = 'ignore') {
  const worker = fork(WORKER, { execArgv: [], stdio: ['ignore', stdio, stdio, 'ipc'] });
  await once(worker, 'spawn');
  return ask(worker, job).finally(() => worker.kill('SIGKILL'));
}

const survey = await inWorker({ type: 'survey', only }, 'inherit');
if (!survey) throw new Error('The suites fail with no mutant. Run npm run test:models.');

const undecided = survey.mutants.filter(({ killer }) => !killer);
async function work() {
  for (let mutant = undecided.shift(); mutant; mutant = undecided.shift()) {
    const { killer } = (await inWorker({ type: 'play', ...mutant })) ?? {
      killer: 'a crash or a hang',
    };
    mutant.killer = killer;
    console.log(
      `${killer ? 'killed  ' : 'SURVIVED'} ${mutant.name}${killer ? `  (${killer})` : ''}`,
    );
  }
}
await Promise.all(Array.from({ length: Number(values.jobs) }, work));

const tally = {};
for (const { machine, name, killer } of survey.mutants) {
  const fate = killer
    ? killer === 'walk'
      ? 'walk'
      : 'system'
    : name in EQUIVALENT
      ? 'equivalent'
      : 'alive';
  for (const row of [machine, 'all']) {
    tally[row] ??= { mutants: 0, walk: 0, system: 0, equivalent: 0, alive: 0 };
    tally[row].mutants++;
    tally[row][fate]++;
  }
}
const { all, ...machines } = tally;
console.table({ ...machines, all });

const survivors = survey.mutants.filter(({ killer }) => !killer).map(({ name }) => name);
const isChecked = (name) => only.length === 0 || only.some((text) => name.includes(text));
const problems = [
  ...survivors.filter((name) => !(name in EQUIVALENT)).map((name) => `No test notices: ${name}`),
  ...Object.keys(EQUIVALENT)
    .filter((name) => isChecked(name) && !survivors.includes(name))
    .map((name) => `Listed as equivalent, but killed or gone: ${name}`),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
