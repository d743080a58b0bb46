import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testCli } from '../support/cli.js';

test('web starts the daemon, prints a link that works, and says so if no browser starts', async () => {
  const cli = testCli();
  const { code, stdout, stderr } = await cli.run('web');
  expect(code).toBe(0);
  expect(stderr).toContain('Open the link yourself');
  const { origin, hash } = new URL(stdout);
  const headers = { authorization: `Bearer ${hash.replace('#code=', '')}` };
  const token = await (await fetch(`${origin}/token`, { method: 'POST', headers })).text();
  expect(token).toBe(readFileSync(join(cli.home, 'token'), 'utf8').trim());
});

test.runIf(process.platform === 'linux')(
  'web hands its link to the browser, unless told not to',
  async () => {
    const cli = testCli();
    const opened = join(cli.dir, 'opened');
    writeFileSync(join(cli.env.PATH, 'xdg-open'), `#!/bin/sh\necho "$@" >> ${opened}\n`, {
      mode: 0o755,
    });
    await cli.run('web', '--no-open');
    const { url } = await cli.json('web');
    await expect
      .poll(() => existsSync(opened) && readFileSync(opened, 'utf8'), { timeout: 30_000 })
      .toBe(`${url}\n`);
  },
);

test('web leads to a chat by its name, and refuses one that is not there', async () => {
  const cli = testCli();
  const { sessionId } = await cli.json('new', '-n', 'mine');
  const { url } = await cli.json('web', 'mine', '--inspector', '--no-open');
  expect(url).toMatch(new RegExp(`&chat=${sessionId}&view=inspector$`));
  expect(await cli.run('web', 'nobody', '--no-open')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('nobody'),
  });
});
