import { expect, test } from 'vitest';
import { settle } from '../../src/testing/index.js';
import { testHub } from '../support/test-hub.js';
import { handSource, listHub } from './support/list-hub.js';
import { summary } from './support/rows.js';

async function watching(params = {}) {
  const source = handSource([summary('a', { tools: ['read'] }), summary('b', { peer: 'lab' })]);
  const client = listHub([source]).connect();
  await client.request('_acpmux/watch', params);
  return { source, ...client };
}

test('a watcher hears of a turn and of its request for permission, but of no chunk', async () => {
  const { client, connect } = await testHub();
  const watcher = connect();
  await watcher.request('_acpmux/watch');
  const sessionId = await client.newChat();
  const turn = client.prompt(sessionId, 'ask edit');
  const pending = await watcher.notified('_acpmux/permission_pending');
  expect(pending).toMatchObject({
    sessionId,
    via: 'watch',
    request: { toolCall: { kind: 'edit' } },
  });
  await watcher.request('_acpmux/permission_respond', pending);
  await turn;
  await client.request('session/delete', { sessionId });

  const kinds = watcher.all('_acpmux/session_changed').map(({ kind }) => kind);
  expect(kinds).toEqual(
    expect.arrayContaining(['created', 'turn_started', 'permission_request', 'turn_result']),
  );
  expect(kinds.at(-1)).toBe('purged');
  expect(kinds).not.toContain('agent_message_chunk');
});

test.each([
  ['dequeued', 'queue'],
  ['permission_auto', 'permission_resolved'],
  ['renamed', 'renamed'],
])('a %s record is a change of kind %s', async (recordKind, kind) => {
  const { source, heard } = await watching();
  source.change('lab/b', {}, recordKind);
  await settle();
  expect(heard).toEqual([
    {
      method: '_acpmux/session_changed',
      ...{ sessionId: 'b', peer: 'lab', kind, recordKind, seq: 2 },
      session: source.chats.get('lab/b'),
    },
  ]);
});

test('changes carry tools exactly when the watch asked, and stop when it is turned off', async () => {
  const { source, heard, request } = await watching();
  source.change('a', {});
  await request('_acpmux/watch', { withTools: true });
  source.change('a', {});
  await request('_acpmux/watch', { enabled: false });
  source.change('a', {});
  await settle();
  expect(heard.map(({ session }) => session.tools)).toEqual([undefined, ['read']]);
});

test('a watch that is refused does not subscribe', async () => {
  const source = handSource([summary('a')]);
  const { request, heard } = listHub([source]).connect();
  await expect(request('_acpmux/watch', { cursor: 'x' })).rejects.toThrow('cursor');
  source.change('a', {});
  await settle();
  expect(heard).toEqual([]);
});

test('a change to a row that no message can hold goes as its stub', async () => {
  const { source, heard } = await watching();
  source.change('a', { preview: 'x'.repeat(16 * 1024 * 1024) });
  await settle();
  expect(heard).toMatchObject([{ session: { sessionId: 'a', omitted: { reason: 'too_large' } } }]);
});

test('a watcher that is behind is sent only the latest news of each chat', async () => {
  const { source, heard, caller } = await watching();
  caller.congested = true;
  for (let turnCount = 1; turnCount <= 1000; turnCount++) source.change('a', { turnCount });
  source.change('lab/b', {});
  source.purge('lab/b');
  await settle();
  expect(heard).toEqual([]);
  caller.uncongest();
  await settle();
  expect(heard).toMatchObject([{ session: { turnCount: 1000 } }, { kind: 'purged' }]);
});

test('a watcher that is behind on more than 100,000 chats is told to read the list again', async () => {
  const { source, heard, caller } = await watching();
  caller.congested = true;
  for (let n = 0; n <= 100_000; n++)
    source.changes.next({ kind: 'purged', ref: { sessionId: `${n}` } });
  caller.uncongest();
  await settle();
  expect(heard).toMatchObject([{ method: '_acpmux/lagged', watch: true }, { sessionId: '100000' }]);
});
