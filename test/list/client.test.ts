import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client.js';
import { invalidParams } from '../../src/model/errors.js';
import { FaultyNetwork, SimulatedClock, settle } from '../../src/testing/index.js';
import { plainDaemon } from '../fleet/support/plain-daemon.js';
import { handSource, listHub } from './support/list-hub.js';
import { heavyChats, keysOf, summary } from './support/rows.js';

const SESSIONS = '_acpmux/sessions';
const chats = (count) =>
  Array.from({ length: count }, (_, n) => summary(`c${n}`, { updatedAt: n }));
const newestFirst = (source) =>
  [...source.chats.values()].sort((a, b) => b.updatedAt - a.updatedAt);

async function clientOf(daemon, onError = console.error) {
  const clock = new SimulatedClock();
  const network = new FaultyNetwork();
  network.listen('daemon', (channel) => daemon.accept(channel));
  const route = network.route('client', 'daemon');
  const client = createClient({ dial: route.dial, clock, onError });
  onTestFinished(() => client.close());
  await client.connection.opened();
  return { client, route, clock };
}

describe('list', () => {
  test('joins the pages, newest first, and hands each over as it comes', async () => {
    const source = handSource(heavyChats(1000));
    const { client } = await clientOf(listHub([source]));
    const onPage = vi.fn();
    expect(await client.list({ withTools: true, onPage })).toEqual(newestFirst(source));
    expect(onPage).toHaveBeenCalledTimes(7);
  });

  test('with a limit is one request', async () => {
    const daemon = plainDaemon(chats(9), { pageRows: 3 });
    const { client } = await clientOf(daemon);
    expect(await client.list({ limit: 3 })).toHaveLength(3);
    expect(daemon.asked(SESSIONS)).toEqual([{ limit: 3 }]);
  });

  test('takes an older daemon’s single reply, and applies what that ignored', async () => {
    const daemon = plainDaemon([...chats(5), summary('busy', { status: 'running' })]);
    const { client } = await clientOf(daemon);
    expect(keysOf(await client.list({ status: 'idle', limit: 2 }))).toEqual(['c4', 'c3']);
    expect(await client.list()).toHaveLength(6);
    expect(daemon.asked(SESSIONS)).toHaveLength(2);
  });

  test('resumes at its cursor after a drop', async () => {
    const serve = (params) => {
      if (daemon.asked(SESSIONS).length === 2) route.cut();
      return daemon.list(params);
    };
    const daemon = plainDaemon(chats(6), { pageRows: 2, methods: { [SESSIONS]: serve } });
    const { client, route, clock } = await clientOf(daemon);
    const listed = client.list();
    await clock.advance(1000);
    expect(await listed).toHaveLength(6);
    expect(daemon.asked(SESSIONS).map(({ cursor }) => cursor)).toEqual([undefined, '2', '2', '4']);
  });

  test('gives up on a daemon that hangs up whenever it is asked', async () => {
    const methods = { [SESSIONS]: () => route.cut() };
    const { client, route, clock } = await clientOf(plainDaemon([], { methods }));
    const listed = client.list().catch((error) => error.reason);
    await clock.advance(10_000);
    expect(await listed).toBe('connection.lost');
  });

  test('starts again, once, when its cursor is refused, and gives no row twice', async () => {
    let refusals = 1;
    const serve = (params) => {
      if (params.cursor && refusals-- > 0) throw invalidParams('list.bad_cursor', 'Stale.');
      return daemon.list(params);
    };
    const daemon = plainDaemon(chats(4), { pageRows: 2, methods: { [SESSIONS]: serve } });
    const { client } = await clientOf(daemon);
    expect(keysOf(await client.list())).toEqual(['c3', 'c2', 'c1', 'c0']);
    refusals = 2;
    await expect(client.list()).rejects.toMatchObject({ reason: 'list.bad_cursor' });
  });

  test.each([
    ['list.endless', ({ cursor }) => ({ sessions: [], nextCursor: cursor === 'a' ? 'b' : 'a' })],
    ['list.malformed', () => ({ sessions: 'none' })],
    ['list.malformed', () => ({ sessions: [], nextCursor: {} })],
  ])('stops with %s on a daemon that pages wrongly', async (reason, serve) => {
    const daemon = plainDaemon([], { methods: { [SESSIONS]: serve } });
    const { client } = await clientOf(daemon);
    await expect(client.list()).rejects.toMatchObject({ reason });
    expect(daemon.asked(SESSIONS).length).toBeLessThanOrEqual(3);
  });

  test('asks for no more pages once it is cancelled', async () => {
    const daemon = plainDaemon(chats(6), { pageRows: 2 });
    const { client } = await clientOf(daemon);
    const stop = new AbortController();
    const listed = client.list({ signal: stop.signal, onPage: () => stop.abort() });
    await expect(listed).rejects.toMatchObject({ name: 'AbortError' });
    await settle();
    expect(daemon.asked(SESSIONS)).toHaveLength(1);
  });

  test('fills a stub out to a whole row', async () => {
    const omitted = { bytes: 2e7, reason: 'too_large' };
    const stub = { sessionId: 'big', peer: 'lab', updatedAt: 5, status: 'running', omitted };
    const { client } = await clientOf(plainDaemon([stub]));
    expect(await client.list()).toMatchObject([{ ...stub, name: 'lab/big', queue: [] }]);
  });
});

describe('watch', () => {
  test('continues through _acpmux/sessions, without enabled', async () => {
    const daemon = plainDaemon(chats(4), { pageRows: 2 });
    const { client } = await clientOf(daemon);
    expect((await client.watch().loaded).size).toBe(4);
    expect(daemon.asked('_acpmux/watch')).toMatchObject([{ enabled: true }]);
    expect(daemon.asked(SESSIONS).some((params) => 'enabled' in params)).toBe(false);
  });

  test('lets a change or a removal outrank a page that was made before it', async () => {
    const serve = (params) => {
      const page = daemon.list(params);
      if (params.cursor) daemon.changed(summary('c2', { status: 'running' }));
      if (params.cursor) daemon.changed({ sessionId: 'c3' }, 'purged');
      return page;
    };
    const daemon = plainDaemon(chats(4), { pageRows: 2, methods: { [SESSIONS]: serve } });
    const { rows } = await (await clientOf(daemon)).client.watch().loaded;
    expect(rows.map((row) => `${row.sessionId} ${row.status}`)).toEqual([
      'c2 running',
      'c1 idle',
      'c0 idle',
    ]);
  });

  test('ends up equal to the daemon’s list, whatever changes and drops come during its walk', async () => {
    const step = fc.tuple(fc.constantFrom('put', 'purge', 'frame', 'frame', 'cut'), fc.nat(259));
    await fc.assert(
      fc.asyncProperty(fc.array(step, { size: 'medium' }), async (steps) => {
        const source = handSource(chats(250));
        const { client, route, clock } = await clientOf(listHub([source]));
        route.hold('down');
        const list = client.watch({ pageBytes: 20_000 });
        for (const [at, [what, n]] of steps.entries()) {
          if (what === 'put') source.put(summary(`c${n}`, { updatedAt: 1000 + at }));
          if (what === 'purge' && source.chats.has(`c${n}`)) source.purge(`c${n}`);
          if (what === 'frame') route.deliverOne('down');
          if (what === 'cut') route.cut();
          await clock.advance(200);
        }
        route.heal();
        await clock.advance(30_000);
        await vi.waitFor(() => expect(list.getSnapshot().status).toBe('live'));
        expect(list.getSnapshot().rows).toEqual(newestFirst(source));
      }),
      { numRuns: 40 },
    );
  });

  test('gives views that never change, in which unchanged rows keep their identity', async () => {
    const source = handSource(chats(3));
    const { getSnapshot, subscribe, loaded } = (await clientOf(listHub([source]))).client.watch();
    const before = await loaded;
    const listener = vi.fn();
    subscribe(listener);
    source.change('c0', { updatedAt: 9 });
    await settle();
    expect(listener).toHaveBeenCalledOnce();
    expect(getSnapshot()).toBe(getSnapshot());
    expect(keysOf(getSnapshot().rows)).toEqual(['c0', 'c2', 'c1']);
    expect(keysOf(before.rows)).toEqual(['c2', 'c1', 'c0']);
    expect(getSnapshot().rows[1]).toBe(before.rows[0]);
  });

  test('with a filter takes chats in and lets them go', async () => {
    const source = handSource([summary('a', { status: 'running' }), summary('b')]);
    const list = (await clientOf(listHub([source]))).client.watch({ status: 'running' });
    expect(keysOf((await list.loaded).rows)).toEqual(['a']);
    source.change('a', { status: 'ready' });
    source.change('b', { status: 'running' });
    await settle();
    expect(keysOf(list.getSnapshot().rows)).toEqual(['b']);
  });

  test('with a limit shows the next newest chat in place of one that goes', async () => {
    const source = handSource(chats(5));
    const list = (await clientOf(listHub([source]))).client.watch({ limit: 2 });
    await list.loaded;
    source.change('c0', { status: 'closed' });
    source.purge('c4');
    await vi.waitFor(() => expect(keysOf(list.getSnapshot().rows)).toEqual(['c3', 'c2']));
  });

  test('keeps its rows through a long outage, and says that it is reconnecting', async () => {
    const source = handSource(chats(2));
    const { client, route, clock } = await clientOf(listHub([source]));
    const list = client.watch();
    await list.loaded;
    route.refuseDials();
    route.cut();
    source.purge('c0');
    await clock.advance(600_000);
    expect(list.getSnapshot()).toMatchObject({ status: 'reconnecting', size: 2 });
    route.heal();
    await clock.advance(30_000);
    expect(list.getSnapshot()).toMatchObject({ status: 'live', size: 1 });
    await client.close();
    await settle();
    expect(list.getSnapshot().status).toBe('closed');
    await expect(client.watch().loaded).rejects.toMatchObject({ reason: 'list.closed' });
  });

  test('is turned off with the last list, and survives a listener that throws', async () => {
    const onError = vi.fn();
    const daemon = plainDaemon(chats(1));
    const { client } = await clientOf(daemon, onError);
    const [first, second] = [client.watch(), client.watch()];
    await second.loaded;
    first.close();
    second.subscribe(() => JSON.parse('{'));
    daemon.changed(summary('new'));
    await settle();
    expect([first.getSnapshot().size, second.getSnapshot().size]).toEqual([1, 2]);
    expect(onError).toHaveBeenCalledOnce();
    second.close();
    await settle();
    expect(daemon.asked('_acpmux/watch').map(({ enabled }) => enabled)).toEqual([
      true,
      true,
      false,
    ]);
  });
});

test('wait joins the pages of its answer', async () => {
  const source = handSource(heavyChats(600, { status: 'waiting' }));
  const { client } = await clientOf(listHub([source]));
  const { sessions, resolved, timedOut } = await client.wait();
  expect([new Set(keysOf(sessions)).size, resolved.length, timedOut]).toEqual([600, 600, false]);
});
