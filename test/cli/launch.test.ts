import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { testCli } from '../support/cli.js';

it('keeps bytecode for its owner alone, uses it, and replaces any from another build', async () => {
  const cli = testCli();
  const file = join(cli.home, 'cache', 'exec.v8');
  const exec = async () => {
    expect((await cli.run('exec', 'hello')).stdout).toBe('hello\n');
    return statSync(file);
  };
  const first = await exec();
  expect(first.mode & 0o777).toBe(0o600);
  expect((await exec()).mtimeMs).toBe(first.mtimeMs);

  writeFileSync(file, readFileSync(file).fill('-', 0, 4));
  await exec();
  expect(readFileSync(file, 'latin1')).not.toMatch(/^----/);
});
