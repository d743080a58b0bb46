import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** The real agents and acpx need this; statechat itself does not. */
const NEWER_NODE_MAJOR = 22;
const NODE_VARIABLE = 'STATECHAT_TEST_NODE';

/** Bulky installs live outside the repository, so that every clone shares them. */
const CACHE =
  process.env.STATECHAT_TEST_CACHE ||
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'statechat-dev');

function isNewEnough(node: string): boolean {
  const { stdout } = spawnSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' });
  return Number.parseInt(stdout, 10) >= NEWER_NODE_MAJOR;
}

/** The running Node if it is new enough, else the one that is named, else one from conda-forge. */
export function newerNode(): string {
  if (isNewEnough(process.execPath)) return process.execPath;
  const named = process.env[NODE_VARIABLE];
  if (named && isNewEnough(named)) return named;
  if (named)
    throw new Error(
      `${NODE_VARIABLE} is ${named}, which is not Node ${NEWER_NODE_MAJOR} or later.`,
    );

  const prefix = join(CACHE, 'node-24');
  const node = join(prefix, 'bin', 'node');
  if (isNewEnough(node)) return node;
  console.log(`Installing Node 24 into ${prefix}`);
  const create = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'nodejs=24'];
  spawnSync('micromamba', create, { stdio: 'inherit' });
  if (isNewEnough(node)) return node;
  throw new Error(
    `This needs Node ${NEWER_NODE_MAJOR} or later. Run it on one, set ${NODE_VARIABLE} to one's path, or put micromamba on the PATH so that one can be installed.`,
  );
}

/** Installs the packages locked in `dir` apart from the main ones, and gives their node_modules. */
export function installApart(dir: string, node: string): string {
  const lock = readFileSync(join(dir, 'package-lock.json'));
  const installed = join(CACHE, createHash('sha256').update(lock).digest('hex').slice(0, 16));
  if (!existsSync(installed)) {
    console.log(`Installing the packages of ${dir} into ${installed}`);
    mkdirSync(CACHE, { recursive: true });
    // An install that was cut short must never be taken for a whole one.
    const staging = mkdtempSync(`${installed}-`);
    try {
      for (const file of ['package.json', 'package-lock.json']) {
        copyFileSync(join(dir, file), join(staging, file));
      }
      const { status } = spawnSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
        cwd: staging,
        env: { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` },
        stdio: 'inherit',
      });
      if (status !== 0)
        throw new Error(`npm ci failed for ${dir}. Fix what it reports, and retry.`);
      if (!existsSync(installed)) renameSync(staging, installed);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  return join(installed, 'node_modules');
}
