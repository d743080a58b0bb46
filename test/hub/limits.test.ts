import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/client-node.js';
import { dialNodeWebSocket } from '../../src/io/dial/node-web-socket.js';
import { dialSocket } from '../../src/io/dial/socket.js';
import {
  MAX_CONNECTIONS,
  MAX_OPEN_REQUESTS,
  MAX_PENDING_PERMISSIONS,
} from '../../src/model/limits.js';
import { startProgram } from '../support/cli.js';
import { daemonProcess, dialHome, peakMib, testHome } from '../support/test-daemon.js';
import { wireClient } from '../support/wire-client.js';

/** A real daemon, which must stay within its memory until the test ends. */
async function cappedDaemon() {
  const home = testHome();
  const daemon = await daemonProcess(home, { nodeFlags: ['--max-old-space-size=96'] });
  onTestFinished(() => expect(peakMib(daemon.pid)).toBeLessThan(200));
  return { ...daemon, home };
}

async function openLinks(dial, count) {
  const links = [];
  onTestFinished(() => {
    for (const link of links) link.rpc.close();
  });
  while (links.length < count) {
    links.push(wireClient(await dial(new AbortController().signal)));
    await links.at(-1).request('_statechat/ping');
  }
  return links;
}

const TOO_MANY = {
  reason: 'connection.too_many',
  message: expect.stringContaining('2048 connections'),
};

test('one connection too many on the socket is told so, and there is room once another closes', async () => {
  const { home, client } = await cappedDaemon();
  await openLinks(dialSocket(join(home, 'statechat.sock')), MAX_CONNECTIONS - 1);
  await expect(connect({ home })).rejects.toMatchObject(TOO_MANY);
  const env = { ...process.env, STATECHAT_HOME: home };
  const ls = startProgram([process.execPath, resolve('dist/cli.cjs'), 'ls'], { env });
  expect(await ls.ended).toMatchObject({ code: 1, stderr: TOO_MANY.message });

  expect((await client.request('_acpmux/status')).ready).toBe(true);
  client.rpc.close();
  await (await vi.waitFor(() => connect({ home }))).close();
});

test('one connection too many on the WebSocket is told so, and leaves the socket open', async () => {
  const { home, client } = await cappedDaemon();
  const url = `ws://${(await client.request('_acpmux/status')).listen}`;
  const token = readFileSync(join(home, 'token'), 'utf8').trim();
  const [first] = await openLinks(dialNodeWebSocket(url, token), MAX_CONNECTIONS);
  await expect(connect({ home, url, token })).rejects.toMatchObject(TOO_MANY);
  await (await connect({ home })).close();
  first.rpc.close();
  await (await vi.waitFor(() => connect({ home, url, token }))).close();
});

test('one open request too many is refused, and the others are still answered', async () => {
  const { home, client } = await cappedDaemon();
  const chat = await client.newChat();
  const waits = Array.from({ length: MAX_OPEN_REQUESTS }, () =>
    client.request('_acpmux/wait', { sessions: [chat], until: ['closed'] }),
  );
  await expect(client.request('_statechat/ping')).rejects.toMatchObject({
    reason: 'requests.too_many',
  });
  await (await dialHome(home)).request('session/close', { sessionId: chat });
  await Promise.all(waits);
  await client.request('_statechat/ping');
});

test('one permission request too many is refused, and the others go on waiting', async () => {
  const { client } = await cappedDaemon();
  const sessionId = await client.newChat();
  const turn = client.prompt(sessionId, 'many-requests');
  const { update } = await client.notified('session/update', (it) => it.update.content?.text);
  expect(update.content.text).toMatch(/^permission\.too_many: At most 64/);
  await vi.waitFor(async () =>
    expect((await client.info(sessionId)).pending).toHaveLength(MAX_PENDING_PERMISSIONS),
  );
  await client.request('_acpmux/set_policy', { sessionId, policy: 'deny-all' });
  expect((await turn).stopReason).toBe('end_turn');
});

test('a permission request over 64 Ki characters is shown by its title, and can be answered', async () => {
  const { client } = await cappedDaemon();
  const sessionId = await client.newChat();
  const turn = client.prompt(sessionId, 'large-request');
  const { permissionId, request } = (await client.record('permission_request')).msg;
  expect(request.toolCall).toEqual({
    toolCallId: 't',
    kind: 'execute',
    title: 'Run (too large to show in full)',
  });
  const { optionId } = request.options.find(({ kind }) => kind === 'allow_once');
  await client.request('_acpmux/permission_respond', { sessionId, permissionId, optionId });
  await turn;
  expect((await client.info(sessionId)).preview).toBe('allowed');
});

test("an offer over 1 Mi characters is logged, and left out of the chat's detail", async () => {
  const { client } = await cappedDaemon();
  const chat = await client.newChat();
  await client.prompt(chat, 'large-offer');
  expect((await client.info(chat)).availableCommands).toMatchObject([{ name: 'small' }]);
  const offers = await client.events(chat, {
    kinds: ['available_commands_update'],
    maxBytes: 4_000_000,
  });
  expect(offers.at(-1).msg.params.update.availableCommands[0].name).toBe('large');
});
