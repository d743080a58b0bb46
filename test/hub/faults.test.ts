import { once } from 'node:events';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/client-node.js';
import { StatechatError } from '../../src/model/errors.js';
import { DEAD_LINK_MS, RETRY_WHILE_SENDING_MS } from '../../src/model/limits.js';
import { SimulatedClock } from '../../src/testing/index.js';
import { daemonProcess, dialHome, peakMib, ranIn, testHome } from '../support/test-daemon.js';
import { testHub } from '../support/test-hub.js';
import { textIn } from '../support/wire-client.js';

test('a full disk fails the turn by name, loses nothing that was shown, and the chat goes on', async () => {
  const home = testHome();
  // A limit on file size fails writes as a full disk does, and needs no privileges.
  const full = await daemonProcess(home, {
    prefix: ['sh', '-c', 'ulimit -f 4096; exec "$@"', 'sh'],
  });
  const chat = await full.client.newChat();
  await expect(full.client.prompt(chat, 'chunks 2000 10000', 'p')).rejects.toMatchObject({
    reason: 'store.full',
  });
  const shown = full.client
    .all('session/update')
    .map((it) => it.update.content.text)
    .join('');
  expect((await full.client.request('_acpmux/status')).ready).toBe(true);
  await full.stop('SIGKILL');

  const { client } = await daemonProcess(home);
  await expect(client.prompt(chat, 'chunks 2000 10000', 'p')).rejects.toMatchObject({
    reason: 'outcome_unknown',
  });
  expect(textIn(await client.events(chat, { maxBytes: 4_000_000 })) === shown).toBe(true);
  expect((await client.prompt(chat, 'hello')).stopReason).toBe('end_turn');
  expect(ranIn(home)).toEqual(['chunks 2000 10000', 'hello']);
});

test('a queued prompt that a full disk holds up says that it will still run', async () => {
  const { hub, client, errors, ran } = await testHub();
  const chat = await client.newChat();
  const [cut, queued] = ['hang', 'next'].map((text) =>
    client.prompt(chat, text, text).catch((it) => it),
  );
  await client.notified('session/update');
  vi.spyOn(hub.base.store, 'commit').mockImplementationOnce(() => {
    throw new StatechatError('store.full', 'The disk is full.');
  });
  await client.request('_acpmux/set_policy', { sessionId: chat, policy: 'ask' }).catch(() => {});
  expect((await cut).message).toBe('The disk is full.');
  expect(await queued).toMatchObject({
    reason: 'store.full',
    message: expect.stringMatching(/will run/),
  });
  await client.request('_acpmux/wait', { sessions: [chat] });
  await client.prompt(chat, 'later');
  expect(ran).toEqual(['hang', 'next', 'later']);
  expect(errors.splice(0)).toHaveLength(1);
});

test('whoever follows a turn that a full disk cut off is told, once there is room', async () => {
  const { hub, client, clock, errors } = await testHub({ defer: queueMicrotask });
  const chat = await client.newChat();
  const cut = client.prompt(chat, 'hang').catch((it) => it);
  await client.notified('session/update');
  const full = vi.spyOn(hub.base.store, 'commit').mockImplementation(() => {
    throw new StatechatError('store.full', 'The disk is full.');
  });
  await client.request('_acpmux/set_policy', { sessionId: chat, policy: 'ask' }).catch(() => {});
  await cut;
  errors.length = 0;
  await clock.advance(6000);
  expect(errors.splice(0)).toHaveLength(3);

  full.mockRestore();
  await clock.advance(2000);
  expect(client.all('_acpmux/event').slice(-2)).toMatchObject([
    { kind: 'turn_result', msg: { status: 'failed', detail: 'outcome_unknown' } },
    { kind: 'status', msg: { status: 'idle' } },
  ]);
});

test('a client that asks for pages and never reads them does not grow the daemon', async () => {
  const home = testHome();
  const { client, pid } = await daemonProcess(home, { nodeFlags: ['--max-old-space-size=128'] });
  const sessionId = await client.newChat();
  await client.prompt(sessionId, 'chunks 400 10000');
  const deaf = createConnection(join(home, 'statechat.sock')).on('error', () => {});
  const request = JSON.stringify({
    id: 1,
    method: '_acpmux/events',
    params: { sessionId, maxBytes: 4_000_000 },
  });
  deaf.write(`${request}\n`.repeat(20_000));
  await once(deaf, 'readable');
  for (let round = 0; round < 50; round++) await client.prompt(sessionId, 'hello');
  expect((await client.info(sessionId)).turnCount).toBe(51);
  // It has asked for 80 GB.
  expect(peakMib(pid)).toBeLessThan(256);
  deaf.destroy();
});

test('an agent that writes a line of 200 MiB does not grow the daemon', async () => {
  const { client, pid } = await daemonProcess(testHome(), {
    nodeFlags: ['--max-old-space-size=96'],
  });
  const chat = await client.newChat();
  const before = peakMib(pid);
  await client.prompt(chat, 'endless');
  expect((await client.info(chat)).preview).toBe('after the line');
  expect(peakMib(pid) - before).toBeLessThan(100);
});

test('a flood of connections past the descriptors that it has leaves the daemon serving', async () => {
  const home = testHome();
  const { client } = await daemonProcess(home, {
    prefix: ['sh', '-c', 'ulimit -n 128; exec "$@"', 'sh'],
  });
  const [chat, resting] = [await client.newChat(), await client.newChat()];
  await client.request('session/close', { sessionId: resting });
  const flood = Array.from({ length: 300 }, () =>
    createConnection(join(home, 'statechat.sock'))
      .on('error', () => {})
      .resume(),
  );
  await Promise.any(flood.map((socket) => new Promise((resolve) => socket.on('close', resolve))));
  expect((await client.prompt(chat, 'during')).stopReason).toBe('end_turn');
  await expect(client.prompt(resting, 'during')).rejects.toMatchObject({ reason: 'agent.no_room' });
  await Promise.all(
    flood.map(
      (socket) => socket.closed || new Promise((resolve) => socket.end().on('close', resolve)),
    ),
  );
  expect((await (await dialHome(home)).prompt(resting, 'after')).stopReason).toBe('end_turn');
});

test('a daemon that is suspended until its link is dead loses and doubles nothing', async () => {
  const home = testHome();
  const { pid } = await daemonProcess(home);
  onTestFinished(() => void process.kill(pid, 'SIGCONT'));
  const clock = new SimulatedClock(Date.now());
  const client = await connect({ home, clock });
  onTestFinished(() => client.close());
  const tab = await client.newChat();
  const streaming = tab.prompt('chunks 20000');
  await tab.until(({ rows }) => rows.some(({ role }) => role === 'agent'));

  process.kill(pid, 'SIGSTOP');
  const meanwhile = tab.prompt('meanwhile');
  await tab.until(({ sends }) => sends.some(({ text }) => text === 'meanwhile'));
  // What the daemon had already sent may still come, and counts as a sign of life.
  for (let ms = 0; client.connection.link && ms < 2 * DEAD_LINK_MS; ms += 1000)
    await clock.advance(1000);
  expect(client.connection.state.error.reason).toBe('connection.silent');
  expect(tab.view.status).toBe('reconnecting');

  process.kill(pid, 'SIGCONT');
  await clock.advance(RETRY_WHILE_SENDING_MS);
  await Promise.all([streaming.result, meanwhile.result]);
  const { rows } = await tab.until(
    ({ rows }) => rows.filter(({ text }) => text === 'meanwhile').length > 1,
  );
  expect(rows.filter(({ role }) => role === 'agent').map(({ text }) => text)).toEqual([
    Array.from({ length: 20_000 }, (_, index) => `${index} `).join(''),
    'meanwhile',
  ]);
  expect(ranIn(home)).toEqual(['chunks 20000', 'meanwhile']);
});
