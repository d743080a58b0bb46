import { describe, expect, test } from 'vitest';
import { SimulatedClock, settle } from '../../src/testing/index.js';
import { testHub } from '../support/test-hub.js';
import { handSource, listHub } from './support/list-hub.js';
import { heavyChats, keysOf, pagesOf, rowsOf, summary, tinyPages } from './support/rows.js';

const WAIT = '_acpmux/wait';
const running = { status: 'running' };

function waiting(summaries) {
  const clock = new SimulatedClock();
  const source = handSource(summaries);
  const client = listHub([source], clock).connect();
  /** The reply so far, which is undefined while the wait goes on. */
  const wait = async (params) => {
    const outcome = { reply: undefined };
    client.request(WAIT, params).then(
      (reply) => Object.assign(outcome, { reply }),
      () => {},
    );
    await settle();
    return outcome;
  };
  return { ...client, clock, source, wait };
}

test.each([
  [{ status: 'idle' }, ['ready']],
  [{ status: 'ready', unread: true }, ['ready', 'done']],
  [{ status: 'ready', queued: 1 }, ['running']],
  [{ status: 'idle', turn: { turnId: 't' } }, ['running']],
  [{ status: 'waiting', pendingPermissions: 1 }, ['permission', 'running']],
  [{ status: 'disconnected' }, ['ready']],
  [{ status: 'closed' }, ['ready', 'closed']],
  [{ status: 'unreachable', pendingPermissions: 1 }, []],
])('a chat with %j matches %j', async (fields, matched) => {
  const { wait, clock } = waiting([summary('a', fields)]);
  const until = ['ready', 'permission', 'closed', 'done', 'running'];
  const outcome = await wait({ sessions: ['a'], until, timeoutMs: 0 });
  await clock.advance();
  expect(outcome.reply.sessions).toMatchObject([{ matched, resolved: matched.length > 0 }]);
});

test('a wait sent right after a prompt is accepted lasts until the queue is empty', async () => {
  const { client } = await testHub();
  const id = await client.newChat();
  const turns = [client.prompt(id, 'one'), client.prompt(id, 'two', 'p')];
  await client.accepted('p');
  const { resolved } = await client.request(WAIT, { sessions: [id] });
  expect(resolved).toMatchObject([{ turnCount: 2, turn: null, matched: ['ready'] }]);
  expect(resolved[0]).not.toHaveProperty('pending');
  await Promise.all(turns);
});

test('with no sessions it waits for the first of those that are busy now', async () => {
  const { wait, source } = waiting([summary('a', running), summary('b', running), summary('c')]);
  const outcome = await wait({});
  source.change('c', running);
  source.change('c', { status: 'ready' });
  await settle();
  expect(outcome.reply).toBeUndefined();

  // The reply shows the moment at which the wait ended, not what came after.
  source.change('b', { status: 'ready' });
  source.change('b', running);
  await settle();
  expect(outcome.reply).toMatchObject({
    sessions: [{ resolved: false }, { resolved: true }],
    resolved: [{ sessionId: 'b', status: 'ready' }],
    timedOut: false,
  });
});

test('with nothing busy it answers at once', async () => {
  const { request } = waiting([summary('a')]);
  expect(await request(WAIT)).toEqual({ sessions: [], resolved: [], timedOut: false });
});

test('all waits for every chat, and afterSeq for a later state', async () => {
  const { wait, source } = waiting([summary('a'), summary('a', { peer: 'lab', ...running })]);
  const outcome = await wait({ sessions: ['a', 'lab/a'], all: true, afterSeq: { a: 1 } });
  source.change('lab/a', { status: 'ready' });
  await settle();
  expect(outcome.reply).toBeUndefined();
  source.change('a', {});
  await settle();
  expect(keysOf(outcome.reply.resolved)).toEqual(['a', 'lab/a']);
});

test('a deleted chat ends a wait, and an unknown one is refused', async () => {
  const { wait, source, request } = waiting([summary('a')]);
  const outcome = await wait({ sessions: ['a'], until: ['running'] });
  source.purge('a');
  await settle();
  expect(outcome.reply.resolved).toMatchObject([{ status: 'closed', missing: true }]);
  await expect(request(WAIT, { sessions: ['a'] })).rejects.toMatchObject({ code: -32002 });
});

test('a wait times out with its chats as they are, and one whose client left holds nothing', async () => {
  const { wait, clock, close } = waiting([summary('a', running)]);
  const outcome = await wait({ timeoutMs: 1000 });
  await wait({ timeoutMs: 2 ** 40 });
  await clock.advance(1000);
  expect(outcome.reply).toMatchObject({ sessions: [running], resolved: [], timedOut: true });
  close();
  await settle();
  expect(clock.pending).toBe(0);
});

describe('a reply too large for one page', () => {
  test('gives each of 5,250 busy chats once, the one that ended the wait first', async () => {
    const chats = heavyChats(5250, running);
    const { request, source, frameBytes } = waiting(chats);
    await request('_acpmux/sessions', { limit: 1 });
    const paged = pagesOf(request, WAIT, {}, () => {
      for (const key of source.chats.keys()) source.change(key, { status: 'ready' });
    });
    await settle();
    source.change('chat-4000', { status: 'ready' });
    const pages = await paged;

    expect(keysOf(pages[0].resolved)).toEqual(['chat-4000']);
    expect(keysOf(rowsOf(pages)).sort()).toEqual(keysOf(chats).sort());
    expect(pages.every((page) => !page.timedOut)).toBe(true);
    expect(Math.max(...frameBytes)).toBeLessThanOrEqual(14 * 1024 * 1024);
  });

  test('says on every page that it timed out, and leaves out chats that were quiet before', async () => {
    const { request, clock, source } = waiting(heavyChats(4, running));
    await request('_acpmux/sessions');
    source.change('chat-0', { status: 'ready' });
    await clock.advance(1);
    const paged = pagesOf(request, WAIT, { timeoutMs: 5, ...tinyPages() });
    await clock.advance(5);
    const pages = await paged;
    expect(pages.map((page) => page.timedOut)).toEqual([true, true, true]);
    expect(keysOf(rowsOf(pages)).sort()).toEqual(['chat-1', 'chat-2', 'chat-3']);
  });

  test('is paged for named chats too', async () => {
    const { request } = waiting(heavyChats(4));
    const sessions = ['chat-1', 'chat-2', 'chat-3'];
    const pages = await pagesOf(request, WAIT, { sessions, ...tinyPages() });
    expect(keysOf(pages.flatMap((page) => page.resolved)).sort()).toEqual(sessions);
  });
});

test('many waiters that end together let another request in between their replies', async () => {
  const source = handSource(heavyChats(100, running));
  const hub = listHub([source]);
  const waiters = hub.connect();
  await waiters.request('_acpmux/sessions');
  let answered = 0;
  const waits = Array.from({ length: 20 }, () => waiters.request(WAIT).then(() => answered++));
  await settle();
  source.change('chat-0', { status: 'ready' });
  await settle();
  expect(answered).toBeLessThan(5);
  await Promise.all(waits);
});
