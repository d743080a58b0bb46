import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PLAIN_DAEMON, refusing, settle, texts, viewsOf, watch, world } from './world.js';

const twice = (prompts) => prompts.flatMap((text) => [text, text]);
const counted = (count) => Array.from({ length: count }, (_, index) => `turn ${index}`);

async function setUp({ prompts = [], tab: options = {}, ...given } = {}) {
  const scene = await world();
  const chat = await scene.chatWith(...prompts);
  const opened = await scene.page(given);
  const tab = opened.client.openTab(chat, options);
  await tab.ready();
  return { ...scene, ...opened, chat, tab };
}

describe.each([
  ['statechat', {}],
  ['a plain acpmux daemon', PLAIN_DAEMON],
])('a tab on %s', (_, intercept) => {
  test('resumes from its seq after a drop, however much it missed, keeping its rows', async () => {
    const { tab, route, say, chat, clock } = await setUp({ prompts: ['before'], intercept });
    const [first] = tab.view.rows;
    route.refuseDials();
    route.cut();
    await tab.until(({ status }) => status === 'reconnecting');
    const missed = counted(6).map((text) => text.padEnd(200_000, '.'));
    for (const text of missed) await say(chat, text);
    route.heal();
    await clock.advance(1000);

    expect(texts(tab.view)).toEqual(twice(['before', ...missed]));
    expect(tab.view.rows[0]).toBe(first);
    expect(tab.view.status).toBe('live');
  });

  test('catches up after the daemon has withheld records from it', async () => {
    const { tab, route, say, chat, requests } = await setUp({ intercept });
    route.hold('down');
    await say(chat, 'chunks 600 10000');
    await say(chat, 'after');
    route.release();
    await tab.until(({ rows }) => rows.length === 4);

    expect(tab.view.rows[1].text).toHaveLength(6_000_000);
    expect(requests('_acpmux/attach')[1].afterSeq).toBeGreaterThan(0);
  });

  test('pages back to the chat’s start, a whole turn at a time', async () => {
    const prompts = ['chunks 900', ...counted(3)];
    const { tab } = await setUp({ prompts, intercept, tab: { history: 7 } });
    expect(tab.view.canLoadOlder).toBe(true);
    while (tab.view.canLoadOlder) await tab.loadOlder();

    const reply = Array.from({ length: 900 }, (_, index) => `${index} `).join('');
    expect(texts(tab.view)).toEqual(['chunks 900', reply, ...twice(counted(3))]);
  });

  test('ends with the rows of a fresh tab, whatever the link and the person do', async () => {
    const step = fc.constantFrom(
      'say',
      'chunks',
      'cut',
      'hold',
      'one',
      'heal',
      'away',
      'older',
      'wait',
    );
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 25, size: 'max' }),
      async (steps) => {
        const scene = await setUp({ prompts: counted(2), intercept, tab: { history: 9 } });
        const { tab, route, say, chat, clock, page } = scene;
        const moves = {
          say: () => say(chat, 'said'),
          chunks: () => void say(chat, 'chunks 250'),
          cut: () => route.cut(),
          hold: () => route.hold('down'),
          one: () => route.deliverOne('down'),
          heal: () => route.heal(),
          away: () => [null, chat].map((it) => tab.select(it)),
          older: () => void tab.loadOlder(),
          wait: () => clock.advance(200),
        };
        for (const name of steps) await moves[name]();
        route.heal();
        await clock.advance(31_000);
        const fresh = (await page({ pageHost: false })).client.openTab(chat);
        await fresh.ready();
        for (const it of [tab, fresh]) while (it.view.canLoadOlder) await it.loadOlder();

        const essence = ({ rows }) => rows.map(({ id, role, text }) => [id, role, text]);
        expect(essence(tab.view)).toEqual(essence(fresh.view));
      },
    );
    await fc.assert(property, { numRuns: Number(process.env.STATECHAT_TEST_RUNS ?? 20), seed: 4 });
  });
});

test.each([
  ['while the tab is live', '_statechat/ping'],
  ['while the tab is catching up', '_acpmux/attach'],
])('an attachment that the daemon drops %s is made again', async (_, method) => {
  const drops = [];
  // As when a chat's source fails: the daemon lets go, and says only that records were missed.
  const down = (message, answered, deliver) => {
    if (answered !== method || !drops.pop()) return message;
    void client.request('_acpmux/detach', { sessionId: chat });
    deliver({ ...message, result: { ...message.result, hasMore: true } });
    deliver({ method: '_acpmux/lagged', params: { sessionIds: [chat] } });
    return undefined;
  };
  const { tab, client, route, clock, say, chat } = await setUp({ intercept: { down } });
  drops.push(true);
  route.cut();
  await clock.advance(6000);
  await say(chat, 'news');
  await settle();

  expect([drops, texts(tab.view)]).toEqual([[], ['news', 'news']]);
});

test('each step back through a very long chat grows with what is loaded', async () => {
  const script = async (turn) => {
    for (let index = 0; index < 5000; index++) {
      const content = { type: 'text', text: `${index}` };
      turn.update({ sessionUpdate: 'user_message_chunk', content });
      turn.think('a thought');
      turn.say('a reply');
    }
  };
  const { chatWith, page } = await world({ script });
  const tab = (await page()).client.openTab(await chatWith('go'));
  await tab.ready();
  const steps = [];
  while (tab.view.canLoadOlder) {
    const { length } = tab.view.rows;
    await tab.loadOlder();
    steps.push(tab.view.rows.length - length);
  }

  expect(Math.max(...steps)).toBeGreaterThan(1.5 * steps[0]);
  expect(texts(tab.view).filter((text) => text === 'a reply')).toHaveLength(5000);
});

test('loading older during a reconnect completes afterwards', async () => {
  const { tab, route, clock } = await setUp({ prompts: counted(3), tab: { history: 7 } });
  route.hold('down');
  const loading = watch(tab.loadOlder());
  await settle();
  route.refuseDials();
  route.cut();
  await clock.advance(3000);
  expect([loading.state, tab.view.loadingOlder]).toEqual(['pending', true]);
  route.heal();
  await clock.advance(5000);

  expect([loading.state, texts(tab.view)]).toEqual(['resolved', twice(counted(3))]);
});

test('a page of older rows that is refused rejects, and leaves the tab live', async () => {
  const intercept = refusing('_acpmux/events', 'broken');
  const { tab } = await setUp({ prompts: counted(3), tab: { history: 7 }, intercept });
  await expect(tab.loadOlder()).rejects.toMatchObject({ reason: 'broken' });
  expect(tab.view).toMatchObject({ status: 'live', loadingOlder: false, canLoadOlder: true });
});

test('a long turn costs a view per batch, not per chunk, and earlier rows keep their identity', async () => {
  const { tab } = await setUp({ prompts: ['before'] });
  const [first] = tab.view.rows;
  const views = viewsOf(tab);
  await tab.prompt('chunks 20000').result;

  expect(views.length).toBeLessThan(500);
  expect(views.every(({ rows }) => rows[0] === first)).toBe(true);
});

test('a chat that does not exist fails the tab with the reason, and another can be selected', async () => {
  const { client, chat } = await setUp();
  const tab = client.openTab('nothing');
  await expect(tab.ready()).rejects.toMatchObject({ reason: 'session.not_found', code: -32002 });
  tab.select(chat);
  expect(await tab.ready()).toMatchObject({ status: 'live', error: null });
});

test.each([
  ['while it is live', () => {}],
  ['while its link is down', (route) => route.cut()],
])('a chat that is deleted %s fails the tab, which keeps its draft', async (_, before) => {
  const { tab, daemon, chat, route, clock } = await setUp({ prompts: ['hi'] });
  tab.setDraft('unsent');
  before(route);
  await daemon().request('session/delete', { sessionId: chat });
  await clock.advance(1000);

  const error = { reason: 'session.not_found' };
  expect(tab.view).toMatchObject({ status: 'failed', rows: [], draft: 'unsent', error });
});

test('a tab’s detail follows the chat’s mode, model, policy and name', async () => {
  const { tab, daemon, chat } = await setUp({ prompts: ['hi'] });
  const { modes, configOptions } = tab.view.detail;
  const mode = modes.availableModes.at(-1).id;
  const model = configOptions.find(({ category }) => category === 'model');
  await tab.setMode(mode);
  await tab.setModel(model.options.at(-1).value);
  await tab.setPolicy('approve-reads');
  await daemon().request('_acpmux/rename', { sessionId: chat, newName: 'renamed' });
  await settle();
  const changed = { currentModeId: mode, model: model.options.at(-1).value };
  expect(tab.view.detail).toMatchObject({ ...changed, policy: 'approve-reads' });
  expect(tab.view.heading.name).toBe('renamed');

  await tab.setOption(model.id, model.options[0].value);
  await tab.until(({ detail }) => detail.model === model.options[0].value);
});

test('a queued prompt shows in the queue alone, and can be removed', async () => {
  const { tab } = await setUp();
  tab.prompt('wait');
  const { promptId } = tab.prompt('next');
  expect(await tab.until(({ queue }) => queue[0])).toMatchObject({ sends: [], running: true });

  expect([await tab.removeQueued(promptId), await tab.removeQueued(promptId)]).toEqual([
    true,
    false,
  ]);
  expect(tab.view.queue).toEqual([]);
});

test('a tool’s whole output comes on request', async () => {
  const { tab } = await setUp({ prompts: ['output 100000'] });
  const row = tab.view.rows.find(({ kind }) => kind === 'tool');
  expect([row.output.length, (await tab.toolOutput(row)).length]).toEqual([16_384, 100_000]);
});

test('a turn that ends while its tab is out of sight leaves the chat unread', async () => {
  const { tab, say, chat, daemon } = await setUp();
  const unreadAfterTurn = async (visible) => {
    tab.setVisible(visible);
    await settle();
    await say(chat, 'news');
    return (await daemon().info(chat)).unread;
  };
  expect([await unreadAfterTurn(false), await unreadAfterTurn(true)]).toEqual([true, false]);
});

test('the actor’s context holds the view that the tab gives', async () => {
  const { tab } = await setUp({ prompts: ['hi'] });
  expect(tab.actor.getSnapshot().context.view).toBe(tab.getSnapshot());
});

test('a chat that is opened as its daemon stops is read from the next one', async () => {
  const { chatWith, page, clock } = await world();
  const chat = await chatWith('hi');
  let refusals = 1;
  const intercept = refusing('_acpmux/attach', 'hub.closing', () => refusals-- > 0);
  const { client, route } = await page({ intercept });
  const tab = client.openTab(chat);
  await settle();
  route.cut();
  await clock.advance(125);

  expect(texts(await tab.ready())).toEqual(['hi', 'hi']);
});

test('inspect takes an observer as well as a function', async () => {
  const { page } = await world();
  const heard = { function: [], observer: [] };
  await page({ inspect: ({ type }) => heard.function.push(type) });
  await page({ inspect: { next: ({ type }) => heard.observer.push(type) } });

  expect(heard.observer).toContain('@xstate.snapshot');
  expect(heard.observer).toEqual(heard.function);
});

test('a new chat whose answer is lost is made once', async () => {
  const { page, clock } = await world();
  const { client, route } = await page();
  route.hold('down');
  const opening = client.newChat();
  await settle();
  route.cut();
  route.release();
  await clock.advance(1000);

  expect((await client.list()).map(({ sessionId }) => sessionId)).toEqual([
    (await opening).view.chat,
  ]);
});

test('closing the client closes its tabs, and leaves no link or timer', async () => {
  const { page, clock, daemon } = await world();
  const idle = clock.pending;
  const { client, route } = await page();
  const tab = await client.newChat();
  await daemon().request('session/close', { sessionId: tab.view.chat });
  route.hold();
  const reply = watch(tab.prompt('hi').text());
  await client.close();
  route.release();
  await settle();

  expect([tab.view.status, reply.state]).toEqual(['closed', 'client.closed']);
  expect(() => client.openTab()).toThrow(/closed/);
  expect(client.connection.link).toBeUndefined();
  await daemon().request('session/close', { sessionId: tab.view.chat });
  await settle();
  expect([route.links, clock.pending]).toEqual([0, idle]);
});
