import { describe, expect, test } from 'vitest';
import { heavyChats, keysOf, summary } from '../list/support/rows.js';
import { mesh, namesOf } from './support/mesh.js';
import { plainDaemon } from './support/plain-daemon.js';

const KEY = `sk-ant-api03-${'aB3'.repeat(12)}`;

test('a peer’s chats are listed under its name, and follow its changes', async () => {
  const { host, clock } = mesh();
  const lab = await host('lab');
  const [kept, deleted] = [await lab.client.newChat({ name: 'a' }), await lab.client.newChat()];
  const desk = await host('desk', ['lab']);
  await desk.list();
  await desk.client.request('_acpmux/watch');

  await lab.client.request('_acpmux/rename', { sessionId: kept, newName: 'b' });
  await lab.client.request('session/delete', { sessionId: deleted });
  await clock.advance();

  const [own] = await lab.list();
  expect(await desk.list()).toEqual([{ ...own, peer: 'lab', name: 'lab/b' }]);
  const changes = desk.client.all('_acpmux/session_changed');
  expect([changes[0], changes.at(-1)]).toMatchObject([
    { sessionId: kept, peer: 'lab', kind: 'renamed', session: { name: 'lab/b' } },
    { sessionId: deleted, peer: 'lab', kind: 'purged' },
  ]);
  expect(await desk.list({ localOnly: true })).toEqual([]);
});

test.each([false, true])('rings and mutual links multiply nothing (plain: %s)', async (plain) => {
  const { host, clock } = mesh();
  const names = ['a', 'b', 'c'];
  const hosts = [];
  for (const name of names) {
    const others = names.filter((other) => other !== name);
    hosts.push(await host(name, others, { plain }));
  }
  await clock.advance(1000);
  for (const { client } of hosts) await client.newChat({ name: 'work' });
  await clock.advance(60_000);
  expect(namesOf(await hosts[0].list())).toEqual(['b/work', 'c/work', 'work']);
  expect(namesOf(await hosts[2].list())).toEqual(['a/work', 'b/work', 'work']);
  const relayed = hosts[0].seen('_acpmux/session_changed').filter((change) => change.peer);
  expect(relayed.length > 0).toBe(plain);
});

test('a peer that is down keeps its rows as unreachable, and catches up by itself', async () => {
  const { host, clock, route } = mesh();
  const lab = await host('lab');
  await lab.client.newChat({ name: 'stays' });
  await lab.client.newChat({ name: 'goes' });
  const desk = await host('desk', ['lab']);
  await desk.list();

  route('desk', 'lab').refuseDials();
  route('desk', 'lab').cut();
  await lab.client.request('session/delete', { sessionId: 'goes' });
  await lab.client.newChat({ name: 'comes' });
  await clock.advance(600_000);
  expect(namesOf(await desk.list({ status: 'unreachable' }))).toEqual(['lab/goes', 'lab/stays']);
  expect(await desk.peers()).toMatchObject([{ state: 'unreachable', connected: false }]);

  route('desk', 'lab').heal();
  await clock.advance(2000);
  expect(namesOf(await desk.list({ status: 'ready' }))).toEqual(['lab/comes', 'lab/stays']);
  expect(await desk.list()).toHaveLength(2);
  expect(await desk.peers()).toMatchObject([{ state: 'connected', error: null, sessions: 2 }]);
});

test('the first list waits for a peer whose pages are slow, while they keep coming', async () => {
  const { host, serve, clock } = mesh();
  const slowly = (params) =>
    new Promise((reply) => clock.setTimeout(() => reply(far.list(params)), 900));
  const rows = ['a', 'b', 'c', 'd'].map((id) => summary(id));
  const far = plainDaemon(rows, { pageRows: 1, methods: { '_acpmux/sessions': slowly } });
  serve('far', far);
  const listed = (await host('desk', ['far'])).list();
  await clock.advance(6000);
  expect(await listed).toHaveLength(4);
});

test('peers are asked for pages a few at a time, and silent ones give up their turn', async () => {
  const { host, serve, clock } = mesh();
  const silent = plainDaemon([], { methods: { '_acpmux/watch': () => new Promise(() => {}) } });
  const names = Array.from({ length: 20 }, (_, n) => `silent${n}`);
  for (const name of names) serve(name, silent);
  serve('good', plainDaemon([summary('a')]));
  const desk = await host('desk', [...names, 'good']);
  await clock.advance();
  expect(silent.asked('_acpmux/watch')).toHaveLength(4);
  await clock.advance(250);
  expect((await desk.peers()).at(-1)).toMatchObject({ state: 'connected', sessions: 1 });
});

test('a peer that falls silent is unreachable within 15 s', async () => {
  const { host, clock, route } = mesh();
  await (await host('lab')).client.newChat();
  const desk = await host('desk', ['lab']);
  await desk.list();
  route('desk', 'lab').hold();
  await clock.advance(15_000);
  expect(await desk.list()).toMatchObject([{ status: 'unreachable' }]);
});

test('secrets are masked in what a peer is sent, and nowhere at home', async () => {
  const { host, clock } = mesh();
  const lab = await host('lab');
  await lab.client.prompt(await lab.client.newChat(), `before ${KEY}`);
  const desk = await host('desk', ['lab']);
  await desk.list();
  await lab.client.prompt(await lab.client.newChat(), `after ${KEY}`);
  await clock.advance();

  expect((await desk.list()).map((row) => row.preview).sort()).toEqual([
    'after [masked]',
    'before [masked]',
  ]);
  expect(JSON.stringify([await desk.list(), lab.seen('_acpmux/session_changed')])).not.toMatch(
    'sk-',
  );
  expect((await lab.list()).every((row) => row.lastPrompt.endsWith(KEY))).toBe(true);
});

describe('a daemon without our additions', () => {
  test.each([1, undefined])('is mirrored, with its tools (rows a page: %s)', async (pageRows) => {
    const { host, serve, clock } = mesh();
    const rows = [summary('a', { tools: ['read'] }), summary('b'), summary('c', { peer: 'far' })];
    const old = plainDaemon(rows, { pageRows });
    serve('old', old);
    const desk = await host('desk', ['old']);
    expect(keysOf(await desk.list())).toEqual(['old/a', 'old/b']);

    old.changed(summary('a', { status: 'running' }));
    old.changed({ sessionId: 'b', peer: 'far' }, 'purged');
    await clock.advance();
    expect(await desk.list({ withTools: true })).toMatchObject([
      { status: 'running', tools: ['read'] },
      { sessionId: 'b' },
    ]);
  });

  test('sends each row once: the watch’s cursor is followed through _acpmux/sessions', async () => {
    const { host, serve } = mesh();
    const old = plainDaemon(heavyChats(5), { pageRows: 2 });
    serve('old', old);
    expect(await (await host('desk', ['old'])).list()).toHaveLength(5);
    expect(old.asked('_acpmux/watch').map(({ limit }) => limit)).toEqual([undefined]);
    expect(old.asked('_acpmux/sessions').map(({ cursor }) => cursor)).toEqual(['2', '4']);
  });

  test('is mirrored even if its own peers’ chats make its watch too large to answer', async () => {
    const { host, serve } = mesh();
    const theirs = summary('b', { peer: 'far', preview: 'x'.repeat(16 * 2 ** 20) });
    const methods = { '_acpmux/watch': () => ({ sessions: [summary('a'), theirs] }) };
    serve('old', plainDaemon([summary('a')], { methods }));
    expect(keysOf(await (await host('desk', ['old'])).list())).toEqual(['old/a']);
  });

  test('is read again when it says that the watch lagged, and only the difference is news', async () => {
    const { host, serve, clock } = mesh();
    const old = plainDaemon([summary('a'), summary('b')]);
    serve('old', old);
    const desk = await host('desk', ['old']);
    await desk.list();
    await desk.client.request('_acpmux/watch');
    old.rows = [summary('a'), summary('c')];
    old.notify('_acpmux/lagged', { watch: true });
    await clock.advance();
    expect(desk.client.all('_acpmux/session_changed')).toMatchObject([
      { sessionId: 'c', kind: 'created' },
      { sessionId: 'b', kind: 'purged' },
    ]);
  });
});

describe('a bad peer harms no other', () => {
  async function beside(bad) {
    const world = mesh();
    world.serve('good', plainDaemon([summary('a')]));
    world.serve('bad', bad);
    const desk = await world.host('desk', ['bad', 'good']);
    await world.clock.advance(2000);
    expect(await desk.list({ peer: 'good' })).toMatchObject([{ status: 'idle' }]);
    return { ...world, desk };
  }

  test('one that never answers', async () => {
    const never = () => new Promise(() => {});
    const { desk } = await beside(plainDaemon([], { methods: { '_acpmux/watch': never } }));
    expect((await desk.peers()).map((peer) => peer.state)).toEqual(['connecting', 'connected']);
  });

  test('one whose cursors repeat, which is asked less and less often', async () => {
    const loop = () => ({ sessions: [summary('x')], nextCursor: 'again' });
    const bad = plainDaemon([], { methods: { '_acpmux/watch': loop, '_acpmux/sessions': loop } });
    const { desk, clock } = await beside(bad);
    await clock.advance(120_000);
    expect((await desk.peers())[0].error).toMatch('does not end');
    expect(bad.asked('initialize').length).toBeLessThan(12);
  });

  test('one that sends what is not JSON, or notifications of the wrong shape', async () => {
    const bad = plainDaemon([summary('x')]);
    const { desk, clock } = await beside(bad);
    for (const method of ['session_changed', 'event', 'lagged', 'prompt_accepted']) {
      for (const params of [{}, { session: 5, sessionIds: 5 }, { session: { sessionId: '' } }]) {
        bad.notify(`_acpmux/${method}`, params);
      }
    }
    bad.sendFrame('<html>');
    await clock.advance();
    expect((await desk.list()).map((row) => row.status)).toEqual(['idle', 'unreachable']);
  });

  test('one whose rows have the wrong types, which our clients never see', async () => {
    const wrong = {
      name: 5,
      status: '"\n',
      updatedAt: 1e300,
      tags: null,
      queue: [null],
      turn: 'x',
    };
    const rows = [null, 7, { name: 'no id' }, { sessionId: 'x', ...wrong }];
    const page = () => ({ sessions: rows });
    const { desk } = await beside(plainDaemon([], { methods: { '_acpmux/watch': page } }));
    expect(await desk.list({ peer: 'bad' })).toMatchObject([
      { name: 'bad/x', status: 'idle', updatedAt: 0, tags: [], queue: [], turn: null },
    ]);
    expect((await desk.client.request('session/list')).sessions).toHaveLength(2);
  });
});

describe('adding and removing peers', () => {
  const add = (desk, params) => desk.client.request('_acpmux/peer_add', { wait: true, ...params });

  test('a removed peer’s rows and link are gone, and nothing is left running', async () => {
    const { host, route, clock } = mesh();
    await (await host('lab')).client.newChat();
    const desk = await host('desk');
    const timers = clock.pending;
    const { peers } = await add(desk, { name: 'lab', url: 'ws://lab' });
    expect(peers).toMatchObject([{ name: 'lab', state: 'connected', sessions: 1 }]);
    expect((await desk.client.request('_acpmux/status')).peers).toEqual(peers);

    expect(await desk.client.request('_acpmux/peer_remove', { name: 'lab' })).toEqual({
      peers: [],
    });
    await clock.advance();
    expect([await desk.list(), route('desk', 'lab').links, clock.pending]).toEqual([[], 0, timers]);
    await expect(desk.client.request('_acpmux/peer_remove', { name: 'lab' })).rejects.toMatchObject(
      {
        reason: 'peer.not_found',
      },
    );
  });

  test('adding a name again moves it to the new address', async () => {
    const { host, serve } = mesh();
    serve('one', plainDaemon([summary('a')]));
    serve('two', plainDaemon([summary('b')]));
    const desk = await host('desk');
    await add(desk, { name: 'lab', url: 'ws://one' });
    await add(desk, { name: 'lab', url: 'ws://two' });
    expect(namesOf(await desk.list())).toEqual(['lab/b']);
  });

  test.each([
    [{ url: 'ws://lab', token: 'hunter2' }, 'peer.cleartext'],
    [{ url: 'ws://lab?token=hunter2' }, 'peer.cleartext'],
    [{ url: 'ws://127.0.0.1.lab', token: 'hunter2' }, 'peer.cleartext'],
    [{ url: 'ssh://lab' }, 'address.invalid'],
    [{ url: 'lab:47911?token=hunter2' }, 'params.invalid'],
    [{ url: 'ws://lab', name: 'a/b' }, 'params.invalid'],
  ])('%j is refused as %s', async (params, reason) => {
    const desk = await mesh().host('desk');
    const error = await add(desk, { name: 'lab', ...params }).catch((thrown) => thrown);
    expect(error.reason).toBe(reason);
    expect(error.message).not.toMatch('hunter2');
    expect(await desk.peers()).toEqual([]);
  });

  test('a token in the config is dialled with only over TLS, on loopback or where allowed', async () => {
    const dialled = [];
    const token = 'hunter2';
    const peers = {
      clear: { url: 'ws://clear', token },
      allowed: { url: 'ws://allowed', token, allowCleartext: true },
      tls: { url: `wss://tls?token=${token}` },
      near: { url: 'ws://[::1]:1', token },
    };
    const dial = ({ url }) =>
      Promise.reject(new Error(`refused ${dialled.push(new URL(url).host)}`));
    const desk = await mesh().host('desk', [], { config: { peers }, dial });
    await desk.list();
    expect(dialled).toEqual(['allowed', 'tls', '[::1]:1']);
    expect((await desk.peers())[0].error).toMatch('allowCleartext');
    expect(JSON.stringify(await desk.peers())).not.toMatch(token);
  });
});
