import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient } from '../../src/client.js';
import { World } from '../../src/testing/index.js';
import { testCli } from '../support/cli.js';
import { tempDir } from '../support/temp-dir.js';

const FROZEN_TAB = JSON.parse(readFileSync('test/fixtures/frozen-tab-trace.json', 'utf8'));

test('a real daemon’s trace holds no text and no token, and replays as it ran', async () => {
  const cli = testCli({
    config: { websocket: { listen: '127.0.0.1:0', token: 'SECRET-token-of-some-length' } },
  });
  const file = join(tempDir(), 'trace.json');
  const { sessionId } = await cli.json('new', '-n', 'ours');
  await cli.run('new', '-n', 'theirs');
  await cli.run('send', 'ours', 'SECRET');
  await cli.run('send', 'ours', 'fail');

  expect(await cli.json('trace', 'ours', '-o', file)).toMatchObject({ file });
  const text = readFileSync(file, 'utf8');
  expect(text).not.toContain('SECRET');
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(new Set(JSON.parse(text).steps.map(({ chat }) => chat))).toEqual(new Set([sessionId]));
  expect(await cli.run('replay', file)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('behave as recorded'),
  });

  const trace = JSON.parse(text);
  const changed = trace.steps.findLast(({ machine }) => machine === 'chat');
  changed.effects = ['somethingElse'];
  writeFileSync(file, `\uFEFF${JSON.stringify(trace)}`);
  expect(await cli.run('replay', file)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Differs at step ${changed.seq}, chat:${sessionId}`),
  });
});

test('with no daemon there is no trace, and none is started for one', async () => {
  const { code, stderr } = await testCli().run('trace');
  expect([code, stderr]).toEqual([1, expect.stringContaining('No daemon is running')]);
});

test.each([
  ['a missing file', undefined, /ENOENT/],
  ['a cut file', '{"format":', /Cannot read .* as a trace/],
  ['other JSON', '{"steps":[]}', /format is missing/],
  ['JSON that is nested without end', `${'['.repeat(1e5)}${']'.repeat(1e5)}`, /nested deeper/],
  ['a later format', '{"format":"statechat-trace/2"}', /statechat-trace\/2.*Update statechat/],
  ['a trace with no steps', JSON.stringify({ ...FROZEN_TAB, steps: [] }), /no steps to replay/],
])('replay refuses %s, and says why', async (_, text, message) => {
  const file = join(tempDir(), 'trace.json');
  if (text) writeFileSync(file, text);
  expect(await testCli().run('replay', file)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test('replay names another version that recorded a trace, and writes a test that vitest can load', async () => {
  const dir = tempDir();
  const file = join(dir, 'bug #1?.json');
  writeFileSync(file, JSON.stringify({ ...FROZEN_TAB, version: '0.0.1' }));
  const { stdout } = await testCli().run('replay', file, '--emit-test');
  expect(stdout).toContain('recorded by statechat 0.0.1');
  expect(readFileSync(join(dir, 'bug-1-.test.ts'), 'utf8')).toContain('"./bug%20%231%3F.json"');
});

test('a follower hears a reporting client’s actors come, and go with its link', async () => {
  const world = new World();
  const sessionId = await (await world.startDaemon()).newChat();
  const inspector = world.openPage('inspector');
  const heard = [];
  inspector.connection.on('_statechat/traced').subscribe(({ steps }) => heard.push(...steps));
  await inspector.request('_statechat/trace', { follow: true });
  const page = createClient({ ...world.pageOptions('page'), name: 'page', inspect: true });
  page.openTab(sessionId).setDraft('SECRET');
  await world.clock.advance(100);
  const lastOfTab = () => heard.findLast(({ machine }) => machine === 'tab');
  expect(lastOfTab()).toMatchObject({ origin: 'page#1', chat: sessionId, status: 'active' });
  expect(JSON.stringify(heard)).not.toContain('SECRET');

  world.routesOf('page').daemon.cut();
  await world.clock.advance(50);
  expect(lastOfTab().status).toBe('stopped');
  await page.close();
  await world.close();
  world.checkNothingLeft();
});
