import { once } from 'node:events';
import { chmodSync, chownSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { startDaemon } from '../../src/host/daemon.js';
import { StatechatError } from '../../src/model/errors.js';
import { daemonProcess, dialHome, ranIn, testHome } from '../support/test-daemon.js';
import { testHub } from '../support/test-hub.js';
import { textIn } from '../support/wire-client.js';

const databaseOf = (home) => join(home, 'statechat.db');

describe('a database', () => {
  const edited = (sql) => async (home) => {
    await (await startDaemon({ home })).close();
    new Sqlite(databaseOf(home)).exec(sql).close();
  };

  test.each([
    [
      'that is not one',
      (home) => writeFileSync(databaseOf(home), 'notes '.repeat(1000)),
      'store.damaged',
    ],
    [
      'with its pages overwritten',
      async (home) => {
        await edited('')(home);
        writeFileSync(databaseOf(home), readFileSync(databaseOf(home)).fill(0xff, 4096));
      },
      'store.damaged',
    ],
    ['from a newer version', edited('PRAGMA user_version = 99'), 'store.too_new'],
    ["of another program's", edited('PRAGMA application_id = 1'), 'store.foreign'],
  ])('%s is refused with a way forward, and left as it is', async (_, spoil, reason) => {
    const home = testHome();
    await spoil(home);
    const before = readFileSync(databaseOf(home));
    await expect(startDaemon({ home })).rejects.toMatchObject({
      reason,
      message: expect.stringMatching(/move it away|upgrade/i),
    });
    expect(readFileSync(databaseOf(home)).equals(before)).toBe(true);
  });
});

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

test('a read-only home is refused with a way forward', async () => {
  const home = testHome();
  await (await startDaemon({ home })).close();
  // Root may write anywhere, so it becomes another user for as long as the home takes to open.
  const [self, user] = [process.geteuid(), process.geteuid() || 65534];
  for (const name of [...readdirSync(home), '.']) {
    chownSync(join(home, name), user, -1);
    chmodSync(join(home, name), 0o500);
  }
  process.seteuid(user);
  const starting = startDaemon({ home });
  process.seteuid(self);
  chmodSync(home, 0o700);
  await expect(starting).rejects.toMatchObject({
    reason: 'store.read_only',
    message: expect.stringContaining('Make it writable'),
  });
});

test('a client that asks for pages and never reads them does not grow the daemon', async () => {
  const home = testHome();
  const { client } = await daemonProcess(home, { nodeFlags: ['--max-old-space-size=128'] });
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
  deaf.destroy();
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

test('a daemon that is suspended and resumed loses nothing that was sent meanwhile', async () => {
  const home = testHome();
  const { client, pid } = await daemonProcess(home);
  const chat = await client.newChat();
  const streaming = client.prompt(chat, 'chunks 20000');
  await client.notified('session/update');
  process.kill(pid, 'SIGSTOP');
  const late = await dialHome(home);
  const meanwhile = late.prompt(chat, 'meanwhile');
  await late.channel.backlog.drained();
  process.kill(pid, 'SIGCONT');
  await Promise.all([streaming, meanwhile]);
  const all = await client.events(chat, { _meta: { statechat: { joined: true } } });
  expect(textIn(all)).toBe(
    `${Array.from({ length: 20_000 }, (_, index) => `${index} `).join('')}meanwhile`,
  );
});
