import { Kvm } from '@nats-io/kv';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { openBucket } from '../../src/io/nats-bucket.js';
import { cli, eventually, hostProcess, relay } from '../fleet/support/processes.js';
import { ranIn, testDaemon, testHome } from '../support/test-daemon.js';
import { startNats } from './nats-server.js';

const secret = 'a secret that only this fleet knows';

async function nats(options = {}) {
  const server = await startNats(options);
  onTestFinished(server.stop);
  return server;
}

/** A daemon in the fleet, with a chat of each of these names. */
async function member(url, name, chats = [], settings = {}) {
  const fleet = { nats: url, secret, name, heartbeatSeconds: 0.5, ...settings };
  const host = await hostProcess({ fleet });
  const newChat = (chat) => host.client.newChat({ name: chat }, { cwd: host.home });
  for (const chat of chats) await newChat(chat);
  return { ...host, newChat };
}

const lists = (host, statuses) =>
  eventually(async () => expect(await host.statuses()).toEqual(statuses));
const fleetOf = async (host) => (await host.client.request('_acpmux/peers'))._meta.statechat.fleet;

/** The bucket, as anyone with access to NATS but without the secret can use it. */
async function bucketOn({ url }) {
  const connection = await connect({ servers: url, reconnect: false });
  onTestFinished(() => connection.close());
  const kv = await new Kvm(connection).open('statechat');
  const keys = async (filter) => {
    const found = [];
    for await (const key of await kv.keys(filter)) found.push(key);
    return found;
  };
  return { kv, keys };
}

test('daemons find each other, and dial an owner only while its chat is in use', async () => {
  const { url } = await nats();
  const [lab, desk] = [
    await member(url, 'lab.example', ['work']),
    await member(url, 'desk', ['own']),
  ];
  await lists(desk, { own: 'ready', 'lab.example/work': 'ready' });
  await lists(lab, { work: 'ready', 'desk/own': 'ready' });

  await desk.client.request('_acpmux/watch');
  const asking = lab.client.prompt('work', 'ask edit');
  await lists(desk, { own: 'ready', 'lab.example/work': 'waiting' });
  expect(await desk.peers()).toMatchObject([{ via: 'nats', state: 'listed', connected: false }]);

  const sessionId = 'lab.example/work';
  const { session } = await desk.client.request('_acpmux/attach', { sessionId });
  await desk.client.request('_acpmux/permission_respond', { sessionId, ...session.pending[0] });
  await asking;
  await desk.client.prompt(sessionId, 'from the desk');
  expect(ranIn(lab.home)).toEqual(['ask edit', 'from the desk']);
  expect(await desk.peers()).toMatchObject([{ state: 'connected' }]);
  expect(await lab.peers()).toMatchObject([{ connected: false }]);

  await desk.client.request('_acpmux/detach', { sessionId });
  await lab.client.request('session/delete', { sessionId: 'work' });
  await lists(desk, { own: 'ready' });
  await eventually(async () => expect(await desk.peers()).toMatchObject([{ state: 'listed' }]));
});

test('a host that is killed is unreachable until it returns, and can be removed for good', async () => {
  const { url } = await nats();
  const [lab, desk] = [await member(url, 'lab', ['work']), await member(url, 'desk')];
  await lists(desk, { 'lab/work': 'ready' });
  expect((await cli(desk.home, ['host', 'rm', 'lab'])).stderr).toMatch('Stop its daemon');

  await lab.stop('SIGKILL');
  await lists(desk, { 'lab/work': 'unreachable' });
  await expect(desk.client.prompt('lab/work', 'unsent')).rejects.toMatchObject({
    reason: 'peer_unreachable',
  });
  const newcomer = await member(url, 'newcomer');
  await lists(newcomer, { 'lab/work': 'unreachable' });

  const again = await lab.startAgain();
  await lists(desk, { 'lab/work': 'idle' });
  await eventually(() => desk.client.prompt('lab/work', 'sent', 'p'));
  expect(ranIn(lab.home)).toEqual(['sent']);

  await again.stop('SIGTERM');
  await lists(desk, { 'lab/work': 'unreachable' });
  expect((await cli(desk.home, ['host', 'rm', 'lab'])).code).toBe(0);
  await lists(newcomer, {});
  expect((await newcomer.peers()).map(({ name }) => name)).toEqual(['desk']);
});

test('a host that stops says so, without waiting for heartbeats to be missed', async () => {
  const { url } = await nats();
  const lab = await member(url, 'lab', ['work'], { heartbeatSeconds: 3600 });
  const desk = await member(url, 'desk');
  await lists(desk, { 'lab/work': 'ready' });
  await lab.stop('SIGTERM');
  await lists(desk, { 'lab/work': 'unreachable' });
});

test('across a partition from NATS, chats stay reachable, and both sides catch up', async () => {
  const server = await nats();
  const wire = await relay(server.port);
  const lab = await member(`nats://${wire.address}`, 'lab', ['stays', 'goes']);
  const desk = await member(server.url, 'desk', ['old']);
  await lists(lab, { stays: 'ready', goes: 'ready', 'desk/old': 'ready' });
  await lists(desk, { old: 'ready', 'lab/stays': 'ready', 'lab/goes': 'ready' });

  wire.partitioned = true;
  await lab.client.request('session/delete', { sessionId: 'goes' });
  await desk.client.request('session/delete', { sessionId: 'old' });
  await desk.newChat('new');
  await lists(desk, { new: 'ready', 'lab/stays': 'unreachable', 'lab/goes': 'unreachable' });
  await lists(lab, { stays: 'ready', 'desk/old': 'unreachable' });
  expect(await fleetOf(lab)).toMatchObject({ state: 'unreachable' });
  expect((await desk.client.prompt('lab/stays', 'direct')).stopReason).toBe('end_turn');

  wire.heal();
  await lists(desk, { new: 'ready', 'lab/stays': 'ready' });
  await lists(lab, { stays: 'ready', 'desk/new': 'ready' });
});

test('NATS restarted empty is filled again, and no chat or prompt is lost with it', async () => {
  const first = await nats();
  const [lab, desk] = [
    await member(first.url, 'lab', ['stays', 'goes']),
    await member(first.url, 'desk'),
  ];
  await lists(desk, { 'lab/stays': 'ready', 'lab/goes': 'ready' });
  await desk.client.request('_acpmux/watch');
  await desk.client.prompt('lab/stays', 'once', 'p');

  await first.stop();
  await lab.client.request('session/delete', { sessionId: 'goes' });
  await lab.newChat('comes');
  await nats({ port: first.port });
  const after = { 'lab/stays': 'ready', 'lab/comes': 'ready' };
  await lists(desk, after);
  await lists(await member(first.url, 'newcomer'), after);

  expect((await desk.client.prompt('lab/stays', 'once', 'p'))._meta.acpmux.duplicate).toBe(true);
  const changes = desk.client.all('_acpmux/session_changed');
  expect(changes.filter(({ kind }) => kind === 'purged')).toHaveLength(1);
});

test('a bucket that is deleted under a running fleet is rebuilt by every host', async () => {
  const server = await nats();
  const [lab] = [await member(server.url, 'lab', ['a']), await member(server.url, 'desk', ['b'])];
  await lists(lab, { a: 'ready', 'desk/b': 'ready' });
  await (await bucketOn(server)).kv.destroy();
  await lists(await member(server.url, 'newcomer'), { 'lab/a': 'ready', 'desk/b': 'ready' });
});

test('a watch that dies while its connection lives is replaced', async () => {
  const { url } = await nats();
  await member(url, 'lab', ['work']);
  const silence = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  let opened = 0;
  const deafAtFirst = async (...args) => ({
    ...(await openBucket(...args)),
    ...(opened++ === 0 && { watch: async () => silence }),
  });
  const home = testHome({ fleet: { nats: url, secret, heartbeatSeconds: 0.1 } });
  const { client } = await testDaemon(home, { openBucket: deafAtFirst });
  await eventually(async () =>
    expect((await client.request('_acpmux/sessions')).sessions).toMatchObject([
      { name: 'lab/work' },
    ]),
  );
});

test('entries that are unsigned, altered, moved or played back are ignored, and repaired', async () => {
  const server = await nats();
  const [lab, desk] = [await member(server.url, 'lab', ['old']), await member(server.url, 'desk')];
  await member(server.url, 'stranger', ['x'], { secret: 'the secret of some other fleet' });
  await lists(desk, { 'lab/old': 'ready' });
  const { kv, keys } = await bucketOn(server);
  const [key] = await keys('chat.lab.*');
  const earlier = (await kv.get(key)).string();
  await lab.client.request('_acpmux/rename', { sessionId: 'old', newName: 'work' });
  await lists(desk, { 'lab/work': 'ready' });
  await desk.client.request('_acpmux/watch');

  const current = (await kv.get(key)).string();
  await kv.put(key, current.replace('"work"', '"altered"'));
  await kv.put(key.replace('lab', 'moved'), current);
  await kv.put('chat.bare.0', current.slice(current.indexOf('{')));
  await kv.put('host.bare', '{"url":"ws://127.0.0.1:1"}');
  await kv.delete(key);
  await kv.put(key, earlier);
  await lab.newChat('last');

  const expected = { 'lab/work': 'ready', 'lab/last': 'ready' };
  await lists(desk, expected);
  const named = desk.client.all('_acpmux/session_changed').map(({ session }) => session.name);
  expect(named.filter((name) => !(name in expected))).toEqual([]);
  expect((await desk.peers()).map(({ name }) => name)).toEqual(['lab']);
  await lists(await member(server.url, 'newcomer'), expected);
});

test('no secret crosses NATS: not the fleet’s, not a listener’s token, not a pasted one', async () => {
  const server = await nats();
  const wire = await relay(server.port);
  const [token, pasted] = ['the-listeners-token', `ghp_${'aB3'.repeat(12)}`];
  const fleet = { nats: `nats://${wire.address}`, secret, name: 'lab' };
  const lab = await hostProcess({ fleet, websocket: { token } });
  await lab.client.prompt(await lab.client.newChat({}, { cwd: lab.home }), `use ${pasted}`);
  const desk = await member(server.url, 'desk');
  await eventually(async () =>
    expect(await desk.list()).toMatchObject([{ preview: 'use [masked]' }]),
  );

  const traffic = Buffer.concat(wire.seen).toString();
  expect(traffic).toMatch('use [masked]');
  for (const hidden of [secret, token, pasted]) expect(traffic).not.toContain(hidden);
});

test('a row over the 1 MB payload limit goes as the stub, and its chat still opens', async () => {
  const { url } = await nats();
  const [lab, desk] = [await member(url, 'lab', ['big']), await member(url, 'desk')];
  // Each queued prompt adds its first 200 characters to the row, here at 6 bytes each.
  const prompts = ['wait', ...Array(900).fill('\u0001'.repeat(200))];
  for (const [n, text] of prompts.entries())
    lab.client.prompt('big', text, `p${n}`).catch(() => {});
  await lab.client.accepted('p900');

  await eventually(async () =>
    expect(await desk.list()).toMatchObject([
      { peer: 'lab', status: 'running', omitted: { reason: 'too_large' } },
    ]),
  );
  expect((await desk.client.info('lab/big')).queue).toHaveLength(900);
});

test('a second daemon cannot take a name that is in use, and unnamed ones never clash', async () => {
  const { url } = await nats();
  const lab = await member(url, 'lab', ['work'], { heartbeatSeconds: 60 });
  await eventually(async () => expect((await fleetOf(lab)).state).toBe('joined'));
  const twin = await member(url, 'lab', ['other']);
  await eventually(async () =>
    expect((await fleetOf(twin)).error).toMatch('Set another fleet.name'),
  );

  const [one] = [await member(url, undefined), await member(url, undefined)];
  await eventually(async () => expect(await one.peers()).toHaveLength(2));
  expect(await one.statuses()).toEqual({ 'lab/work': 'ready' });
});

test('credentials in the URL reach the server, and no message shows them', async () => {
  const { port } = await nats({ flags: ['--user', 'fleet', '--pass', 'p@ss'] });
  const at = (pass) => `nats://fleet:${encodeURIComponent(pass)}@127.0.0.1:${port}`;
  const [right, wrong] = [await member(at('p@ss'), 'right'), await member(at('hunter2'), 'wrong')];
  await eventually(async () => expect((await fleetOf(right)).state).toBe('joined'));
  await eventually(async () => expect((await fleetOf(wrong)).error).toMatch(/Authorization/i));
  expect(JSON.stringify(await cli(wrong.home, ['host', 'ls']))).not.toMatch('hunter2');
});
