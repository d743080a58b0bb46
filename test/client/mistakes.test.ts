import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { connect as connectInBrowser } from '../../src/client.js';
import { connect } from '../../src/client-node.js';
import { createEngine, tailTranscript } from '../../src/index.js';
import { tempDir } from '../support/temp-dir.js';
import { world } from './world.js';

const refusal = (naming) => ({
  name: 'StatechatError',
  reason: 'params.invalid',
  message: expect.stringContaining(naming),
});

const attempt = async (call, given) => call(given);

test.each([
  ['"homeDir"', (dir) => createEngine({ homeDir: dir })],
  ['an object', (dir) => createEngine(dir)],
  ['an object', (dir) => createEngine(pathToFileURL(dir))],
  ['an object', () => createEngine(null)],
  ['"home"', () => createEngine({ home: '' })],
  ['"home"', () => createEngine({ home: null })],
  ['"home"', () => createEngine({ home: '~/zz' })],
  ['"home"', (dir) => createEngine({ home: pathToFileURL(dir) })],
  ['"home"', () => connect({ home: '' })],
  ['"uri"', () => connect({ uri: 'ws://127.0.0.1:0' })],
  ['an object', () => connect('ws://127.0.0.1:0')],
  ['an object', () => connect(new URL('ws://127.0.0.1:0'))],
  ['"url"', () => connect({ url: new URL('ws://127.0.0.1:0') })],
  ['"port"', () => connect({ port: 47911, token: 'secret' })],
  ['"port"', () => connectInBrowser({ port: 47911, token: 'secret' })],
  ['"pageHost"', (home) => connect({ home, pageHost: true })],
  ['"home"', (home) => connectInBrowser({ home })],
  ['a path', (dir) => tailTranscript(pathToFileURL(dir))],
  ['"follow"', (dir) => tailTranscript(dir, { follow: true })],
  ['an object', (dir) => tailTranscript(dir, 100)],
])('a mistaken call is refused, naming %s, and makes no folder (%#)', async (naming, call) => {
  await expect(attempt(call, tempDir())).rejects.toMatchObject(refusal(naming));
  expect([join(homedir(), '.statechat'), '~'].filter(existsSync)).toEqual([]);
});

test.each([
  ['an object', (client) => client.newChat('demo')],
  ['"agent"', (client) => client.newChat({ agent: 'demo' })],
  ['"cwd"', (client) => client.newChat({ cwd: pathToFileURL('.') })],
  ['"onPermission"', (client) => client.newChat({ onPermission: 'allow' })],
  ['"harness"', (client) => client.openTab(null, { harness: 'demo' })],
  ['"agent"', (client) => client.openTab(null, { newChat: { agent: 'demo' } })],
  ['"history"', (client) => client.openTab(null, { history: -1 })],
  ['id, name or prefix', (client) => client.openTab({ history: 0 })],
  ['id, name or prefix', (client) => client.openTab().select(undefined)],
  ['"id"', (client) => client.openTab().prompt('hello', { id: 'mine' })],
  ['"excludeStatus"', (client) => client.watch({ excludeStatus: 'closed' })],
  ['"status"', (client) => client.watch({ status: ['ready'] })],
  ['"limit"', (client) => client.watch({ limit: 0 })],
  ['"statuses"', (client) => client.list({ statuses: ['ready'] })],
  ['an object', (client) => client.wait(['build'])],
])('a client refuses a mistaken call, naming %s, and makes no chat (%#)', async (naming, call) => {
  const { client } = await (await world()).page();
  await expect(attempt(call, client)).rejects.toMatchObject(refusal(naming));
  expect(await client.list()).toEqual([]);
});

test('an engine’s further clients take no address', async () => {
  await using engine = await createEngine();
  expect(() => engine.connect({ url: 'ws://127.0.0.1:0' })).toThrow('"url"');
});

test('a refusal never repeats the value, which may hold a token', async () => {
  for (const options of ['ws://127.0.0.1:0/?token=s3cret', { token: ['s3cret'] }]) {
    const error = await connect(options).catch((it) => it);
    expect([error.reason, error.message.includes('s3cret')]).toEqual(['params.invalid', false]);
  }
});

test.each([true, false, null, 'yes', {}])(
  'the answer %j fails the handle, and leaves the request open',
  async (answer) => {
    const { client } = await (await world()).page();
    const tab = await client.newChat({ onPermission: () => answer });

    await expect(tab.prompt('ask edit').result).rejects.toMatchObject(refusal("'allow'"));
    const [{ permissionId }] = tab.view.permissions;
    await expect(tab.answer(permissionId, answer)).rejects.toMatchObject(refusal("'allow'"));
    await tab.answer(permissionId, 'allow');
  },
);
