import { describe, expect, onTestFinished, test } from 'vitest';
import { PageHost } from '../../src/client.js';
import { memoryChannels } from '../../src/io/memory-channel.js';
import { portChannel } from '../../src/io/port-channel.js';
import { Rpc } from '../../src/io/rpc.js';
import { gate, refusing, settle, texts, viewsOf, world } from './world.js';

const PAGE_BOUND = 256 * 1024;

/** A way to a host, as a page is given it. */
const WAYS = {
  'in process': (host) => host,
  'across a MessagePort': (host) => {
    const { port1, port2 } = new MessageChannel();
    host.serve(port1);
    return port2;
  },
};

describe.each(Object.entries(WAYS))('with the host %s', (_, wayTo) => {
  async function setUp(options) {
    const scene = await world(options);
    const way = wayTo(scene.host);
    const rpc = new Rpc('postMessage' in way ? portChannel(way, 'client') : way.connect(), {});
    onTestFinished(() => rpc.close());
    const ask = (op, sessionId, tail) => rpc.request(op, { daemon: 'daemon', sessionId, tail });
    /** A few round trips, in which a port has passed on all that any page had posted. */
    const quiet = async () => {
      for (let round = 0; round < 4; round++) await ask('chat.tail.get', 'none').catch(() => {});
      await settle();
    };
    const kept = async (chat) => {
      await quiet();
      return ask('chat.tail.get', chat);
    };
    const page = (given) => scene.page({ pageHost: wayTo(scene.host), ...given });
    /** A tab on a new page whose daemon says nothing, once its host has answered. */
    const stalledTab = async (chat, given) => {
      await quiet();
      const opened = scene.openPage({ pageHost: wayTo(scene.host), ...given });
      opened.route.hold();
      const tab = opened.client.openTab(chat);
      await quiet();
      return { ...opened, tab };
    };
    const readingPage = async (chat, given) => {
      const opened = await page(given);
      const tab = opened.client.openTab(chat);
      await tab.ready();
      return { ...opened, tab };
    };
    const readAndLeave = async (chat) => (await readingPage(chat)).tab.select(null);
    return { ...scene, ask, kept, page, stalledTab, readingPage, readAndLeave };
  }

  describe('the chat on screen is handed over', () => {
    test.each([
      ['on a switch', ({ tab }, other) => tab.select(other)],
      ['on a switch to no chat', ({ tab }) => tab.select(null)],
      ['on opening it in a new tab', ({ client, tab }) => client.openTab(tab.view.chat)],
      ['before opening it in a new page', ({ tab }) => tab.handOver()],
      ['on closing its tab', ({ tab }) => tab.close()],
      ['on closing its page', ({ client }) => client.close()],
      ['on page hide', (_, __, window) => window.dispatchEvent(new Event('pagehide'))],
      ['on going out of sight', (_, __, it) => it.dispatchEvent(new Event('visibilitychange'))],
    ])('%s', async (_, leave) => {
      const { chatWith, readingPage, stalledTab, kept } = await setUp();
      const [chat, other] = [await chatWith('Retry added.'), await chatWith()];
      const window = new EventTarget();
      const reading = await readingPage(chat, { window });
      expect(await kept(chat)).toBeNull();
      await leave(reading, other, window);

      const { tab } = await stalledTab(chat);
      expect(texts(tab.view)).toEqual(['Retry added.', 'Retry added.']);
      expect(tab.view.status).toBe('opening');
    });
  });

  test('a chat that the host kept nothing of shows nothing until the daemon answers', async () => {
    const { chatWith, stalledTab } = await setUp();
    const { tab, route } = await stalledTab(await chatWith('hi'));
    expect(tab.view.rows).toEqual([]);
    route.release();
    expect(texts(await tab.ready())).toEqual(['hi', 'hi']);
  });

  test('the attach extends a kept tail with no flicker, gap or repeat', async () => {
    const { chatWith, readAndLeave, say, stalledTab } = await setUp();
    const chat = await chatWith('one');
    await readAndLeave(chat);
    await say(chat, 'two');
    const { tab, route } = await stalledTab(chat);
    const drawn = tab.view.rows;
    const views = viewsOf(tab);
    route.release();

    expect(texts(await tab.ready())).toEqual(['one', 'one', 'two', 'two']);
    for (const { rows } of views)
      for (const index of [0, 1]) expect(rows[index]).toBe(drawn[index]);
  });

  test('a tail that ends in mid-reply is completed, though history joins the reply whole', async () => {
    const goOn = gate();
    const { chatWith, readingPage, say, stalledTab } = await setUp({
      script: async (turn) => {
        turn.say('first half, ');
        await goOn.promise;
        turn.say('second half');
      },
    });
    const chat = await chatWith();
    const reading = await readingPage(chat);
    const turn = say(chat, 'go');
    await reading.tab.until(({ rows }) => rows.length === 2);
    reading.tab.close();
    goOn.resolve();
    await turn;
    const { tab, route } = await stalledTab(chat);
    expect(texts(tab.view)).toEqual(['go', 'first half, ']);
    route.release();

    expect(texts(await tab.ready())).toEqual(['go', 'first half, second half']);
  });

  test('a tail that ends before the newest page begins is replaced, so that there is no gap', async () => {
    const { chatWith, readAndLeave, say, stalledTab } = await setUp();
    const chat = await chatWith('old');
    await readAndLeave(chat);
    const later = Array.from({ length: 120 }, (_, index) => `later ${index}`);
    for (const text of later) await say(chat, text);
    const { tab, route } = await stalledTab(chat);
    route.release();
    await tab.ready();
    expect(texts(tab.view)).not.toContain('old');
    while (tab.view.canLoadOlder) await tab.loadOlder();

    expect(texts(tab.view)).toEqual(['old', ...later].flatMap((text) => [text, text]));
  });

  test.each([
    ['epoch', (tail) => ({ ...tail, epoch: 'earlier' })],
    ['creation time', (tail) => ({ ...tail, summary: { ...tail.summary, createdAt: 1 } })],
    [
      'length',
      (tail) => ({ ...tail, events: tail.events.map((it) => ({ ...it, seq: it.seq + 99 })) }),
    ],
  ])('a tail of a log with another %s is replaced', async (_, spoil) => {
    const { chatWith, readAndLeave, kept, ask, stalledTab } = await setUp();
    const chat = await chatWith('true');
    await readAndLeave(chat);
    const tail = JSON.parse(JSON.stringify(await kept(chat)).replaceAll('"true"', '"stale"'));
    await ask('chat.tail', chat, spoil(tail));
    const { tab, route } = await stalledTab(chat);
    expect(texts(tab.view)).toEqual(['stale', 'stale']);
    route.release();

    expect(texts(await tab.ready())).toEqual(['true', 'true']);
  });

  test('running state and permissions never come from a tail', async () => {
    const { chatWith, readingPage, stalledTab } = await setUp();
    const chat = await chatWith();
    const reading = await readingPage(chat);
    reading.tab.prompt('ask edit');
    reading.tab.prompt('next');
    await reading.tab.until((view) => view.permissions.length > 0 && view.queue.length > 0);
    reading.tab.handOver();
    const { tab, route } = await stalledTab(chat);

    expect(tab.view).toMatchObject({ running: false, permissions: [], detail: null });
    expect(tab.view.rows.map(({ kind }) => kind)).not.toContain('permission');
    expect(tab.view.queue).toMatchObject([{ prompt: 'next' }]);
    route.release();
    expect(await tab.ready()).toMatchObject({ running: true, permissions: [{}] });
  });

  test('a tail cut by the size bound keeps the newest records, and still offers older turns', async () => {
    const { chatWith, readingPage, kept, stalledTab } = await setUp();
    const prompts = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(50_000));
    const chat = await chatWith();
    const reading = await readingPage(chat);
    for (const prompt of prompts) await reading.tab.prompt(prompt).result;
    expect(reading.tab.view.canLoadOlder).toBe(false);
    reading.tab.close();

    expect(JSON.stringify(await kept(chat)).length).toBeLessThanOrEqual(PAGE_BOUND);
    const { tab, route } = await stalledTab(chat);
    expect(tab.view.rows.at(-1).text).toBe(prompts[3]);
    expect(tab.view.canLoadOlder).toBe(true);
    route.release();
    while (tab.view.canLoadOlder) await tab.loadOlder();
    expect(texts(tab.view)).toEqual(prompts.flatMap((text) => [text, text]));
  });

  test('the queue counts towards the bound', async () => {
    const { chatWith, readingPage, kept } = await setUp();
    const chat = await chatWith();
    const { tab } = await readingPage(chat);
    tab.prompt('wait');
    for (let index = 0; index < 300; index++) await tab.prompt('q'.repeat(500)).accepted;
    await tab.until(({ queue }) => queue.length === 300);
    tab.close();
    const tail = await kept(chat);

    expect(tail.queue).toHaveLength(300);
    expect(JSON.stringify(tail).length).toBeGreaterThan(PAGE_BOUND - 2000);
    expect(JSON.stringify(tail).length).toBeLessThanOrEqual(PAGE_BOUND);
  });

  test('a tail holds the newest 400 records', async () => {
    const { chatWith, readingPage, kept } = await setUp();
    const chat = await chatWith();
    const { tab } = await readingPage(chat);
    for (let index = 0; index < 100; index++) await tab.prompt(`${index}`).result;
    const { lastSeq } = tab.view.detail;
    tab.close();
    const { events, historyExhausted } = await kept(chat);

    expect([events.length, events.at(-1).seq, historyExhausted]).toEqual([400, lastSeq, false]);
  });

  test('a newest record that is alone over the bound makes the host forget its older tail', async () => {
    const { chatWith, readingPage, kept } = await setUp();
    const chat = await chatWith('small');
    const { tab } = await readingPage(chat);
    tab.handOver();
    expect(await kept(chat)).not.toBeNull();
    tab.prompt('wait');
    await tab.until(({ rows }) => rows.length === 4);
    tab.prompt('x'.repeat(PAGE_BOUND));
    await tab.until(({ queue }) => queue.length === 1);
    tab.close();

    expect(await kept(chat)).toBeNull();
  });

  test('a CJK chat at the page’s bound is accepted by the host', async () => {
    const { chatWith, readingPage, kept } = await setUp();
    const chat = await chatWith();
    const { tab } = await readingPage(chat);
    for (let index = 0; index < 20; index++) await tab.prompt('漢'.repeat(10_000)).result;
    tab.close();
    const text = JSON.stringify(await kept(chat));

    expect(text.length).toBeGreaterThan(PAGE_BOUND - 11_000);
    expect(Buffer.byteLength(text)).toBeGreaterThan(2.5 * PAGE_BOUND);
  });

  test.each([
    ['400 records', { events: Array(400).fill(0) }, { events: Array(401).fill(0) }],
    ['1 MiB of UTF-8', { events: ['漢'.repeat(349_520)] }, { events: ['漢'.repeat(349_521)] }],
  ])('the host refuses whole a tail over %s, and drops what it had', async (_, most, over) => {
    const { ask, kept } = await setUp();
    await ask('chat.tail', 'a', most);
    expect(await kept('a')).toEqual(most);

    await expect(ask('chat.tail', 'a', over)).rejects.toMatchObject({ reason: 'tail.refused' });
    expect(await kept('a')).toBeNull();
  });

  test('the host matches op names whole, and refuses a request that names no chat', async () => {
    const { ask, kept } = await setUp();
    await ask('chat.tail', 'a', { events: [] });
    for (const op of ['chat.tail.forget', 'chat.tails', 'toString']) {
      await expect(ask(op, 'a')).rejects.toMatchObject({ reason: 'method.unknown' });
    }
    await expect(ask('chat.tail', undefined)).rejects.toMatchObject({ reason: 'params.invalid' });
    expect(await kept('a')).toEqual({ events: [] });
  });

  test('the host keeps the 8 chats that were read last', async () => {
    const { ask, kept } = await setUp();
    for (const chat of 'abcdefgh') await ask('chat.tail', chat, { events: [] });
    await kept('a');
    await ask('chat.tail', 'i', { events: [] });

    expect(await kept('b')).toBeNull();
    for (const chat of 'acdefghi') expect(await kept(chat)).not.toBeNull();
  });

  test('a tail is not drawn for the same chat id on another daemon', async () => {
    const { chatWith, readAndLeave, stalledTab } = await setUp();
    const chat = await chatWith('hi');
    await readAndLeave(chat);
    expect((await stalledTab(chat, { daemon: 'another' })).tab.view.rows).toEqual([]);
  });

  test('a failed attach drops the tail from the page and from the host', async () => {
    const { chatWith, readingPage, kept } = await setUp();
    const chat = await chatWith('hi');
    let isBroken = false;
    const intercept = refusing('_acpmux/attach', 'broken', () => isBroken);
    const { tab } = await readingPage(chat, { intercept });
    tab.select(null);
    isBroken = true;
    tab.select(chat);
    expect(tab.view.rows).toHaveLength(2);
    await expect(tab.ready()).rejects.toMatchObject({ reason: 'broken' });

    expect(tab.view).toMatchObject({ status: 'failed', rows: [], error: { reason: 'broken' } });
    expect(await kept(chat)).toBeNull();
    tab.select(chat);
    expect(tab.view).toMatchObject({ status: 'opening', rows: [] });
  });

  test('signing out clears the tails, and no open page puts one back', async () => {
    const { chatWith, readingPage, readAndLeave, stalledTab } = await setUp();
    const [left, onScreen] = [await chatWith('left'), await chatWith('on screen')];
    await readAndLeave(left);
    const [one, two] = [await readingPage(onScreen), await readingPage(onScreen)];
    await one.client.signOut();
    await two.tab.until(({ status }) => status === 'closed');

    for (const chat of [left, onScreen]) expect((await stalledTab(chat)).tab.view.rows).toEqual([]);
  });
});

describe('within one page', () => {
  test('a switch back is drawn in the same tick, with no host', async () => {
    const { chatWith, page } = await world();
    const [a, b] = [await chatWith('in a'), await chatWith('in b')];
    const tab = (await page({ pageHost: false })).client.openTab(a);
    await tab.ready();
    tab.select(b);
    await tab.ready();
    const views = viewsOf(tab);
    tab.select(a);

    expect(views.map(texts)).toEqual([['in a', 'in a']]);
  });

  test('a page keeps the 8 chats that it read last', async () => {
    const { chatWith, page } = await world();
    const { client, route } = await page({ pageHost: false });
    const tab = client.openTab();
    const chats = [];
    for (let index = 0; index < 9; index++) {
      chats.push(await chatWith('hi'));
      tab.select(chats.at(-1));
      await tab.ready();
    }
    tab.select(null);
    route.hold();

    const drawn = chats.map((chat) => client.openTab(chat).view.rows.length);
    expect(drawn).toEqual([0, 2, 2, 2, 2, 2, 2, 2, 2]);
  });

  test('a page that is going away leaves its tail with the host alone', async () => {
    const { chatWith, page } = await world();
    const chat = await chatWith('hi');
    const window = new EventTarget();
    const { client, route } = await page({ pageHost: false, window });
    const tab = client.openTab(chat);
    await tab.ready();
    route.hold();
    const cold = client.openTab();
    window.dispatchEvent(new Event('pagehide'));
    // Selecting in a second tab would hand the first one's tail over.
    tab.actor.send({ type: 'page.closed' });
    cold.select(chat);

    expect(cold.view.rows).toEqual([]);
  });
});

describe('a host that cannot be trusted', () => {
  /** A real tail of a chat with two turns, and a way to open the chat on a host that says `answer`. */
  async function setUp() {
    const scene = await world();
    const chat = await scene.chatWith('one', 'two');
    const pageHost = new PageHost();
    const reading = (await scene.page({ pageHost })).client.openTab(chat);
    await reading.ready();
    reading.close();
    const params = { daemon: 'daemon', sessionId: chat };
    const tail = await new Rpc(pageHost.connect(), {}).request('chat.tail.get', params);
    const open = (answer, given) => {
      const [near, far] = memoryChannels();
      new Rpc(far, { request: (op) => (op === 'chat.tail.get' ? answer() : null) });
      const opened = scene.openPage({ pageHost: { connect: () => near }, ...given });
      opened.route.hold();
      return { ...opened, tab: opened.client.openTab(chat) };
    };
    return { ...scene, chat, tail, open };
  }

  test.each([
    ['never answers', () => new Promise(() => {})],
    ['refuses', () => Promise.reject(new Error('no'))],
    ['answers a string', () => 'tail'],
    ['answers a tail with no summary', (tail) => ({ ...tail, summary: 7 })],
    ['answers records that are not', (tail) => ({ ...tail, events: [null, 'x', { seq: 'y' }] })],
    ['answers another chat', (tail) => ({ ...tail, summary: { ...tail.summary, sessionId: 'b' } })],
  ])('one that %s means a cold open, with no delay', async (_, answer) => {
    const { open, tail } = await setUp();
    const { tab, route } = open(() => answer(tail));
    await settle();
    expect(tab.view.rows).toEqual([]);
    route.release();

    expect(texts(await tab.ready())).toEqual(['one', 'one', 'two', 'two']);
  });

  test('a record that the read filter drops takes all before it, and older turns are offered', async () => {
    const { open, tail } = await setUp();
    const second = tail.events.findLastIndex(({ kind }) => kind === 'user_message');
    const { tab, route } = open(() => ({ ...tail, events: tail.events.with(second - 1, 'junk') }));
    await settle();
    expect(tail.historyExhausted).toBe(true);
    expect([texts(tab.view), tab.view.canLoadOlder]).toEqual([['two', 'two'], true]);
    route.release();
    await tab.loadOlder();

    expect(texts(tab.view)).toEqual(['one', 'one', 'two', 'two']);
  });

  test.each([
    [249, 4],
    [250, 0],
  ])('an answer after %i ms draws %i rows', async (delayMs, rows) => {
    const { open, tail, clock } = await setUp();
    const answer = gate();
    const { tab } = open(() => answer.promise);
    await clock.advance(delayMs);
    answer.resolve(tail);
    await settle();

    expect(tab.view.rows).toHaveLength(rows);
  });

  test('an answer for a chat that the tab has left is not drawn', async () => {
    const { open, tail, chatWith } = await setUp();
    const other = await chatWith();
    const answer = gate();
    const { tab } = open(() => answer.promise);
    tab.select(other);
    answer.resolve(tail);
    await settle();

    expect(tab.view).toMatchObject({ chat: other, rows: [], heading: null });
  });

  test('a late answer cannot bring back a tail that a failed attach dropped', async () => {
    const { open, tail, chat } = await setUp();
    const answers = [gate(), gate()];
    const pending = [...answers];
    const intercept = refusing('_acpmux/attach', 'broken');
    const { tab, route } = open(() => pending.shift().promise, { intercept });
    route.release();
    await expect(tab.ready()).rejects.toThrow('broken');
    answers[0].resolve(tail);
    await settle();
    expect(tab.view.rows).toEqual([]);

    route.hold();
    tab.select(chat);
    expect(tab.view).toMatchObject({ status: 'opening', rows: [] });
  });
});
