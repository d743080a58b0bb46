import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byRecency } from '../../src/model/list/selection.js';
import { testHub } from '../support/test-hub.js';

/** Enough text that a page of them takes many slices. */
const TITLE = 'x'.repeat(4000);

async function archive(count, title = TITLE) {
  const made = await testHub();
  const ids = [];
  for (let at = 0; at < count; at++) {
    ids.push(made.hub.hosted.create({ title, cwd: at % 3 ? '/' : '/tmp' }));
    if (at % 7 === 0) await made.clock.advance(1);
  }
  return { ...made, ids };
}

async function walk(client, params, method = '_acpmux/sessions') {
  const rows = [];
  let cursor;
  do {
    const page = await client.request(method, { ...params, cursor });
    rows.push(...page.sessions);
    cursor = page.nextCursor;
  } while (cursor);
  return rows;
}

const idsOf = (rows) => rows.map((row) => row.sessionId);
const nextTurn = () => new Promise(setImmediate);

test('stored chats and those with an agent make one list, in each order', async () => {
  const { client, hub, clock, ids } = await archive(60, 'short');
  for (const id of [ids[3], ids[40], ids[59]]) await client.prompt(id, 'hello');
  await clock.advance(1);
  await client.request('_acpmux/rename', { sessionId: ids[10], newName: 'later' });
  await client.request('session/close', { sessionId: ids[40] });
  await client.request('_acpmux/attach', { sessionId: ids[20] });
  const expected = ids.map((id) => JSON.parse(JSON.stringify(hub.hosted.summary(id))));
  expected.sort(byRecency);

  expect(await walk(client, {})).toEqual(expected);
  expect(await walk(client, { limit: 7 })).toEqual(expected);
  expect(idsOf(await walk(client, { limit: 7, orderBy: 'sessionId', localOnly: true }))).toEqual(
    ids.toSorted(),
  );
  const small = { _meta: { statechat: { pageBytes: 5000 } } };
  expect(idsOf(await walk(client, small)).sort()).toEqual(ids.toSorted());
  for (const status of ['idle', 'ready', 'closed']) {
    expect(await walk(client, { status })).toEqual(expected.filter((it) => it.status === status));
  }
  expect(idsOf(await walk(client, { cwd: '/tmp' }, 'session/list'))).toEqual(
    idsOf(expected.filter((it) => it.cwd === '/tmp')),
  );
});

test('a stored chat is masked for a reader on the network, and only for one', async () => {
  const { client, connect } = await archive(1, 'use password=hunter2hunter2');
  expect((await walk(client, {}))[0].title).toBe('use password=hunter2hunter2');
  expect((await walk(connect('remote'), {}))[0]).toMatchObject({
    title: 'use password=[masked]',
    status: 'idle',
    attached: 0,
  });
});

test('other requests are answered while a long page is read from the store', async () => {
  const { client, connect } = await archive(1000);
  await client.request('_acpmux/sessions', { limit: 1 });
  const order = [];
  const listed = client.request('_acpmux/sessions', {}).then(() => order.push('list'));
  await nextTurn();
  await nextTurn();
  await connect().request('_statechat/ping');
  order.push('ping');
  await listed;
  expect(order).toEqual(['ping', 'list']);
});

test('a page that is read in slices is the list as it stood at the end', async () => {
  const { client, hub, clock, ids } = await archive(500);
  const { logs } = hub.hosted;
  const change = fc.record({
    kind: fc.constantFrom('touch', 'purge', 'create'),
    at: fc.nat(),
    turnsBefore: fc.nat(2),
  });
  let during = 0;

  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom({}, { limit: 400 }, { limit: 400, orderBy: 'sessionId', localOnly: true }),
      fc.array(change, { minLength: 1, maxLength: 4 }),
      async (params, changes) => {
        await clock.advance(1);
        let page;
        const read = client.request('_acpmux/sessions', params).then((it) => (page = it));
        for (const { kind, at, turnsBefore } of changes) {
          for (let turn = 0; turn <= turnsBefore; turn++) await nextTurn();
          if (page) break;
          during++;
          if (kind === 'create') ids.push(hub.hosted.create({ title: TITLE }));
          else if (kind === 'purge') void hub.hosted.purge(...ids.splice(at % ids.length, 1));
          else {
            const log = logs.open(ids[at % ids.length]);
            log.append('policy', { policy: log.detail.policy === 'ask' ? 'deny-all' : 'ask' });
            logs.flush(log);
          }
        }
        await read;
        expect(page).toEqual(await client.request('_acpmux/sessions', params));
      },
    ),
    { seed: 8, numRuns: 40 },
  );
  expect(during).toBeGreaterThan(40);
});

test('a reader that leaves in mid-page leaves the store free to write', async () => {
  const { client, connect, ids } = await archive(1000);
  const leaver = connect();
  const listed = leaver.request('_acpmux/sessions', {});
  await nextTurn();
  await nextTurn();
  leaver.rpc.close();
  await expect(listed).rejects.toMatchObject({ reason: 'connection.lost' });
  expect(await client.prompt(ids[0], 'hello')).toMatchObject({ stopReason: 'end_turn' });
});
