import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function given(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new Error('Run this suite with `npm run test:agents`, which installs the agents.');
  return value;
}

/** The node_modules folder that holds the agents. */
export const MODULES = given('STATECHAT_TEST_MODULES');
/** A Node that is new enough for them. */
export const NODE = given('STATECHAT_TEST_NODE');

/** A PATH on which the suite's own agents and Node come before any of the developer's. */
export function pathIn(dir: string): string {
  const bin = join(dir, 'bin');
  mkdirSync(bin);
  symlinkSync(NODE, join(bin, 'node'));
  // Its install script, which is not run, would put the same program on the PATH.
  const opencode = `opencode-${process.platform}-${process.arch}`;
  symlinkSync(join(MODULES, opencode, 'bin', 'opencode'), join(bin, 'opencode'));
  return [bin, join(MODULES, '.bin'), '/usr/bin', '/bin'].join(delimiter);
}
