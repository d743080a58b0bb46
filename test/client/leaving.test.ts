import { expect, test } from 'vitest';
import { MAX_OPEN_REQUESTS } from '../../src/model/limits.js';
import { settle, world } from './world.js';

test('waits that are given up hold nothing open in the daemon', async () => {
  const { page, chatWith } = await world();
  const sessions = [await chatWith('hello')];
  const { client } = await page();
  const polls = new AbortController();
  const waits = Array.from({ length: MAX_OPEN_REQUESTS }, () =>
    client.wait({ sessions, until: ['closed'], signal: AbortSignal.any([polls.signal]) }),
  );
  const ended = Promise.allSettled(waits);
  await settle();
  polls.abort();
  await ended;
  await settle();

  expect(await client.list()).toHaveLength(1);
});

test('a chat is no longer watched once only hidden tabs are left on it', async () => {
  const { page, chatWith, say, daemon } = await world();
  const chat = await chatWith('hello');
  const { client } = await page();
  await client.openTab(chat, { visible: false }).ready();
  const seen = client.openTab(chat);
  await seen.ready();
  seen.close();
  await settle();
  await say(chat, 'news');

  expect((await daemon().info(chat)).unread).toBe(true);
});

test('a prompt’s cancel spares the next turn, if its own has ended on the way', async () => {
  const { page, daemon } = await world();
  let lateCancel;
  const up = (message) => {
    if (message.method !== 'session/cancel') return message;
    lateCancel = message.params;
  };
  const { client } = await page({ intercept: { up } });
  const tab = await client.newChat();
  const [ours, next] = [tab.prompt('wait'), tab.prompt('wait')];
  await next.accepted;
  ours.cancel().catch(() => {});
  await settle();
  await daemon().request('session/cancel', { sessionId: tab.view.chat });
  await ours.result;
  await daemon().request('session/cancel', lateCancel);
  await settle();

  expect((await daemon().info(tab.view.chat)).turn?.promptId).toBe(next.promptId);
});
