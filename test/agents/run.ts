import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { installApart, newerNode } from '../../scripts/prerequisites.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Runs what follows with loopback as its only network, and ends whatever it leaves behind. */
const ISOLATED = [
  'unshare',
  ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
  ...['--net', '--pid', '--fork', '--kill-child', '--mount-proc'],
  // The shell stays as process 1, which has to reap the orphans of a killed daemon.
  ...['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh'],
];

function start([program, ...args]: string[], options = {}): number {
  return spawnSync(program!, args, options).status ?? 1;
}

const node = newerNode();
const env = {
  ...process.env,
  STATECHAT_TEST_NODE: node,
  STATECHAT_TEST_MODULES: installApart(here('.'), node),
};

const canIsolate = start([...ISOLATED, 'true']) === 0;
if (!canIsolate) console.log('No network namespace here: the agents are only pointed at the mock.');

const vitest = [process.execPath, here('../../node_modules/vitest/vitest.mjs')];
const suite = [...vitest, 'run', '--project', 'agents', ...process.argv.slice(2)];
process.exitCode = start(canIsolate ? [...ISOLATED, ...suite] : suite, { env, stdio: 'inherit' });
