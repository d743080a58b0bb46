import { describe, expect, test } from 'vitest';
import { PLAIN_DAEMON, refusing, settle, texts, viewsOf, watch, world } from './world.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const IMAGE = { type: 'image', data: 'aGk=', mimeType: 'image/png' };

const swallowing = (method, when = () => true) => ({
  up: (message) => (message.method === method && when() ? undefined : message),
});

const bubblesOf = (text, { rows, sends, queue }) =>
  rows.filter((row) => row.role === 'user' && row.text === text).length +
  sends.filter((send) => send.text === text).length +
  queue.filter(({ prompt }) => prompt === text).length;

/** Sends a prompt that never reaches the daemon, because the link closes under it. */
async function lose({ route }, tab, input, options) {
  route.hold('up');
  const handle = tab.prompt(input, options);
  await settle();
  route.cut();
  route.release();
  await settle();
  return handle;
}

/** Sends a prompt whose bytes are stuck on a dead link until `landStranded`, and lets it return. */
async function strand({ route }, clock, tab, input) {
  route.hold('up');
  const handle = tab.prompt(input);
  await settle();
  route.refuseDials();
  route.strand();
  route.release();
  await clock.advance(30_000);
  return handle;
}

const TABS = {
  'a send in a started chat': (client) => client.newChat(),
  'a new chat’s first prompt': async (client) => client.openTab(),
};

describe.each(Object.entries(TABS))('%s', (_, tabOn) => {
  async function setUp(given) {
    const scene = await world();
    const opened = await scene.page(given);
    return { ...scene, ...opened, opened, tab: await tabOn(opened.client) };
  }

  test('that is lost with its link is resent under its id, with one bubble and no "Not sent"', async () => {
    const { opened, tab, clock, ran, requests, client } = await setUp();
    const views = viewsOf(tab);
    const handle = await lose(opened, tab, 'hello');
    expect(tab.view.sends).toMatchObject([{ text: 'hello', status: 'waiting' }]);
    await clock.advance(2000);

    expect((await handle.result).status).toBe('completed');
    expect(ran).toEqual(['hello']);
    expect(requests('session/prompt').at(-1)._meta.acpmux).toEqual({
      promptId: handle.promptId,
      resend: true,
    });
    expect(new Set(views.map((view) => bubblesOf('hello', view)))).toEqual(new Set([1]));
    expect(views.filter(({ notice, draft }) => notice || draft)).toEqual([]);
    expect(await client.list()).toHaveLength(1);
  });

  test('whose answer is lost runs once, in one chat', async () => {
    const { tab, route, clock, ran, client } = await setUp();
    route.hold('down');
    const handle = tab.prompt('hello');
    await settle();
    route.cut();
    route.release();
    await clock.advance(2000);
    await handle.result;

    expect(ran).toEqual(['hello']);
    expect(texts(tab.view)).toEqual(['hello', 'hello']);
    expect(await client.list()).toHaveLength(1);
  });

  test('whose turn fails unseen is not said to be "Not sent"', async () => {
    const { tab, route, clock, ran } = await setUp();
    route.hold('down');
    const result = watch(tab.prompt('fail').result);
    await settle();
    route.cut();
    route.release();
    await clock.advance(2000);

    expect([result.value.message, ran]).toEqual([expect.stringContaining('overloaded'), ['fail']]);
    expect(tab.view).toMatchObject({ draft: '', notice: null, sends: [] });
  });

  test('survives a restart of the daemon', async () => {
    const { tab, route, restart, clock, ran } = await setUp();
    route.hold('up');
    const reply = tab.prompt('hello').text();
    await settle();
    await restart();
    route.release();
    await clock.advance(2000);

    expect(await reply).toBe('hello');
    expect(ran).toEqual(['hello']);
  });

  test('comes back whole, with the reason, after 30 s with no connection', async () => {
    const { opened, tab, route, clock, ran } = await setUp();
    route.refuseDials();
    const handle = await lose(opened, tab, [{ type: 'text', text: 'look' }, IMAGE]);
    const result = watch(handle.result);
    await clock.advance(29_999);
    expect([result.state, tab.view.draft]).toEqual(['pending', '']);
    await clock.advance(1);

    expect(result.state).toBe('connection.unavailable');
    expect(tab.view).toMatchObject({ draft: 'look', attachments: [IMAGE], sends: [] });
    expect(tab.view.notice.message).toMatch(/^Not sent: .*no connection/);
    route.heal();
    await clock.advance(60_000);
    expect(ran).toEqual([]);
  });

  test('comes back if it does not show within 10 s of the reconnect', async () => {
    const { opened, tab, clock, client } = await setUp({ intercept: swallowing('session/prompt') });
    const result = watch((await lose(opened, tab, 'hello')).result);
    await clock.advance(125);
    expect(client.connection.state.status).toBe('open');
    await clock.advance(9999);
    expect(result.state).toBe('pending');
    await clock.advance(1);

    expect([result.state, tab.view.draft]).toEqual(['prompt.never_shown', 'hello']);
  });

  test('keeps its place among the prompts typed after it', async () => {
    const { opened, tab, clock, ran, client } = await setUp();
    const typed = ['1', '2', '3', '4', '5'];
    opened.route.refuseDials();
    const handles = [await lose(opened, tab, '1'), ...typed.slice(1).map((it) => tab.prompt(it))];
    await clock.advance(5000);
    opened.route.heal();
    await clock.advance(2000);
    await Promise.all(handles.map(({ result }) => result));

    expect(ran).toEqual(typed);
    expect(await client.list()).toHaveLength(1);
  });

  test('that came back keeps its id when it is sent again unchanged, and so runs once', async () => {
    const { opened, tab, route, clock, ran, client } = await setUp();
    const first = await strand(opened, clock, tab, 'hello');
    route.landStranded();
    const again = tab.prompt();
    expect(tab.view).toMatchObject({ draft: '', notice: null });
    route.heal();
    await clock.advance(2000);
    await again.result;

    expect(again.promptId).toBe(first.promptId);
    expect(ran).toEqual(['hello']);
    expect(await client.list()).toHaveLength(1);
  });
});

describe('a link that does not close', () => {
  test('is found dead when it falls silent, and the prompt goes out on the next', async () => {
    const { page, clock, ran } = await world();
    const { client, route } = await page();
    const tab = await client.newChat();
    route.hold();
    const result = watch(tab.prompt('hello').result);
    await clock.advance(15_000);
    expect(client.connection.state.error.reason).toBe('connection.silent');
    route.cut();
    route.release();
    await clock.advance(2000);

    expect([result.state, ran]).toEqual(['resolved', ['hello']]);
  });

  test('but flaps leaves no send waiting for more than 120 s', async () => {
    const { page, clock } = await world();
    const { client, route } = await page({ intercept: swallowing('session/prompt') });
    const result = watch((await client.newChat()).prompt('hello').result);
    for (let flap = 0; flap < 23; flap++) {
      await clock.advance(5000);
      route.cut();
    }
    expect(result.state).toBe('pending');
    await clock.advance(5000);

    expect(result.state).toBe('prompt.timed_out');
  });
});

describe('"Not sent" is said at once', () => {
  test.each([
    ['by a client with no journal', { pageHost: false }, 'hello'],
    ['with replay switched off', { replay: false }, 'hello'],
    ['of a prompt over 8 MiB', {}, '漢'.repeat(3_000_000)],
  ])('%s, when the link is lost', async (_, given, text) => {
    const { page, clock, ran } = await world();
    const opened = await page(given);
    const tab = await opened.client.newChat();
    const result = watch((await lose(opened, tab, text)).result);
    await settle();

    expect(result.state).toBe('connection.lost');
    expect(tab.view.draft === text).toBe(true);
    expect(tab.view.notice.message).toMatch(/^Not sent/);
    await clock.advance(5000);
    expect(ran).toEqual([]);
  });

  test.each(['queue.full', 'peer_unreachable'])('of a refusal such as %s', async (reason) => {
    const { client } = await (await world()).page({
      intercept: refusing('session/prompt', reason),
    });
    const tab = await client.newChat();
    const handle = tab.prompt('hello');
    tab.setDraft('typed since');

    await expect(handle.accepted).rejects.toMatchObject({ reason });
    expect(tab.view).toMatchObject({
      draft: 'typed since\n\nhello',
      notice: { reason },
      sends: [],
    });
  });

  test('of a prompt that no message can hold', async () => {
    const tab = await (await (await world()).page()).client.newChat();
    const { result } = tab.prompt('x'.repeat(16 * 1024 * 1024));
    await expect(result).rejects.toMatchObject({ reason: 'message.too_large' });
  });
});

test('a prompt that was refused for certain is not named by the next', async () => {
  const intercept = refusing('session/prompt', 'queue.full');
  const { client, requests } = await (await world()).page({ intercept });
  const tab = await client.newChat();
  for (const text of ['one', 'two']) await tab.prompt(text).result.catch(() => {});

  expect(requests('session/prompt').map(({ _meta }) => _meta.statechat)).toEqual([
    undefined,
    undefined,
  ]);
  expect(tab.view.draft).toBe('two');
});

test('prompts run in the order typed, though the daemon is slow to take the first', async () => {
  const { page, clock, ran } = await world();
  let refusals = 1;
  const intercept = refusing('session/prompt', 'peer_disconnected', () => refusals-- > 0);
  const tab = await (await page({ intercept })).client.newChat();
  for (const text of ['1', '2', '3']) tab.prompt(text);
  await clock.advance(2000);

  expect(ran).toEqual(['1', '2', '3']);
});

test('a record of the prompt counts as its delivery, though no acceptance comes', async () => {
  const { page, clock } = await world();
  const down = (message, method) => (method === '_acpmux/prompt_accepted' ? undefined : message);
  const opened = await page({ intercept: { down } });
  const tab = await opened.client.newChat();
  const accepted = watch((await lose(opened, tab, 'wait')).accepted);
  await clock.advance(60_000);

  expect([accepted.state, tab.view.draft, bubblesOf('wait', tab.view)]).toEqual([
    'resolved',
    '',
    1,
  ]);
});

test('a prompt that a peer may have got is asked about again, and not handed back', async () => {
  const { page, clock, ran } = await world();
  let refusals = 3;
  const intercept = refusing('session/prompt', 'peer_disconnected', () => refusals-- > 0);
  const result = watch((await (await page({ intercept })).client.newChat()).prompt('hi').result);
  await clock.advance(6000);

  expect([result.state, ran]).toEqual(['resolved', ['hi']]);
});

test('a turn that a crash cuts ends as outcome_unknown, and is not run again', async () => {
  const { page, restart, clock, ran } = await world();
  const tab = await (await page()).client.newChat();
  const result = watch(tab.prompt('hang').result);
  await tab.until(({ rows }) => rows.length === 2);
  await restart();
  await clock.advance(2000);

  expect([result.state, ran, tab.view.draft]).toEqual(['outcome_unknown', ['hang'], '']);
});

test('a delivered prompt stops waiting for its outcome after 30 s with no connection', async () => {
  const { page, clock } = await world();
  const { client, route } = await page();
  const tab = await client.newChat();
  const handle = tab.prompt('wait');
  await handle.accepted;
  route.refuseDials();
  route.cut();
  const reply = watch(handle.text());
  await clock.advance(30_000);

  await expect(handle.result).rejects.toMatchObject({ reason: 'prompt.outcome_unseen' });
  expect([reply.state, tab.view.draft]).toEqual(['prompt.outcome_unseen', '']);
});

describe('bytes in flight, after their prompt has come back', () => {
  async function setUp(given) {
    const scene = await world();
    const opened = await scene.page(given);
    const tab = await opened.client.newChat();
    await strand(opened, scene.clock, tab, 'original');
    return { ...scene, ...opened, opened, tab };
  }

  test('are barred for good by an edited copy that gets there first', async () => {
    const { tab, route, clock, ran } = await setUp();
    route.admitDials();
    tab.setDraft('edited');
    const copy = tab.prompt();
    await clock.advance(2000);
    await copy.result;
    route.landStranded();
    await settle();

    expect(ran).toEqual(['edited']);
  });

  test('are stopped as they land, if the prompt had been cancelled', async () => {
    const { page, clock } = await world();
    const opened = await page();
    const tab = await opened.client.newChat();
    await (await strand(opened, clock, tab, 'wait')).cancel();
    opened.route.heal();
    await clock.advance(30_000);

    expect(tab.view.detail.lastTurn.status).toBe('cancelled');
  });

  test('are barred by a copy of a copy, too', async () => {
    const { tab, route, clock, ran } = await setUp();
    tab.prompt('edited');
    await clock.advance(30_000);
    route.admitDials();
    tab.prompt('edited again');
    await clock.advance(2000);
    route.landStranded();
    await settle();

    expect(ran).toEqual(['edited again']);
  });

  test.each([
    ['statechat', {}],
    ['a plain acpmux daemon', PLAIN_DAEMON],
  ])(
    'refuse an edited copy if they landed first on %s, and the composer says so',
    async (_, intercept) => {
      const { tab, route, clock, ran } = await setUp({ intercept });
      route.landStranded();
      const copy = watch(tab.prompt('edited').result);
      route.heal();
      await clock.advance(2000);

      expect([copy.state, ran]).toEqual(['prompt.original_landed', ['original']]);
      expect(tab.view).toMatchObject({ draft: 'edited', notice: { reason: copy.state } });
      await tab.prompt().result;
      expect(ran).toEqual(['original', 'edited']);
    },
  );

  test.each([
    ['take the untouched draft away', 'original', ''],
    ['leave an edited draft alone', 'edited', 'edited'],
  ])('%s when they show late, and the composer says so', async (_, typed, left) => {
    const { tab, route, clock } = await setUp();
    tab.setDraft(typed);
    route.heal();
    await clock.advance(30_000);

    expect(tab.view).toMatchObject({ draft: left, notice: { reason: 'prompt.landed_late' } });
    expect(bubblesOf('original', tab.view)).toBe(1);
  });
});

describe('the journal', () => {
  /** A page that closes while its prompts wait for a connection. */
  async function leaveBehind(scene, chat, ...prompts) {
    const { client, route } = await scene.page();
    const tab = client.openTab(chat);
    await tab.ready();
    route.refuseDials();
    route.cut();
    await settle();
    const handles = prompts.map((text) => tab.prompt(text));
    await settle();
    await client.close();
    return handles;
  }

  test('outlives a page: the next one sends its prompts in order, and before its own', async () => {
    const scene = await world();
    const chat = await scene.chatWith();
    const [handle] = await leaveBehind(scene, chat, '1', '2', '3');
    await expect(handle.result).rejects.toMatchObject({ reason: 'client.closed' });
    await scene.clock.advance(1);
    await scene.openPage().client.openTab(chat).prompt('4').result;

    expect(scene.ran).toEqual(['1', '2', '3', '4']);
  });

  test('gives what a page leaves to one of the pages that are still open', async () => {
    const scene = await world();
    const others = [await scene.page(), await scene.page()];
    await leaveBehind(scene, null, 'first prompt');
    await settle();

    expect(scene.ran).toEqual(['first prompt']);
    expect(others.flatMap(({ requests }) => requests('session/prompt'))).toHaveLength(1);
  });

  /** A page with a prompt waiting, on a channel to the host that never says that it has closed. */
  async function pageOnMutePort(scene) {
    const channel = scene.host.connect();
    const port = { isDead: false };
    const send = (frame) => port.isDead || channel.send(frame);
    const pageHost = { connect: () => ({ listen: (it) => channel.listen(it), send, close() {} }) };
    const window = new EventTarget();
    const { client, route } = scene.openPage({ pageHost, window });
    route.hold();
    client.openTab().prompt('hello');
    await settle();
    return Object.assign(port, { window });
  }

  /** A way to the host on which the page seems frozen: it never answers. */
  function deafToPings(host) {
    const channel = host.connect();
    const send = (frame) => 'result' in JSON.parse(frame) || channel.send(frame);
    return { connect: () => ({ listen: (it) => channel.listen(it), send, close() {} }) };
  }

  test('is given up by a page that is being unloaded, for the next to send', async () => {
    const scene = await world();
    const port = await pageOnMutePort(scene);
    port.window.dispatchEvent(Object.assign(new Event('pagehide'), { persisted: false }));
    port.isDead = true;
    await scene.page();
    await settle();
    expect(scene.ran).toEqual(['hello']);
  });

  test.each([
    ['is taken from a page that has crashed', true, ['hello']],
    ['is not taken from a page that lives', false, []],
  ])('%s', async (_, isDead, ran) => {
    const scene = await world();
    (await pageOnMutePort(scene)).isDead = isDead;
    await scene.page();
    await scene.clock.advance(2000);
    expect(scene.ran).toEqual(ran);
  });

  test('may be sent by another page while its own is frozen, so an edited copy still names it', async () => {
    const { chatWith, host, page, clock, ran } = await world();
    const chat = await chatWith();
    const { client, route } = await page({ pageHost: deafToPings(host) });
    const tab = client.openTab(chat);
    await tab.ready();
    route.refuseDials();
    route.cut();
    await settle();
    tab.prompt('original');
    await page();
    await clock.advance(30_000);
    expect([ran, tab.view.draft]).toEqual([['original'], 'original']);
    const copy = watch(tab.prompt('edited').result);
    route.heal();
    await clock.advance(2000);

    expect([copy.state, ran]).toEqual(['prompt.original_landed', ['original']]);
  });

  test('is not sent to another daemon', async () => {
    const scene = await world();
    await leaveBehind(scene, null, 'hello');
    await scene.page({ daemon: 'another' });
    await settle();
    expect(scene.ran).toEqual([]);
  });

  test('names the chat by id, so a name that has moved does not misdirect the prompt', async () => {
    const scene = await world();
    const [meant, other] = [await scene.chatWith(), await scene.chatWith()];
    const rename = (sessionId, newName) =>
      scene.daemon().request('_acpmux/rename', { sessionId, newName });
    await rename(meant, 'work');
    await leaveBehind(scene, 'work', 'hello');
    await rename(meant, 'old');
    await rename(other, 'work');
    const { requests } = await scene.page();
    await settle();

    expect(requests('session/prompt')).toMatchObject([{ sessionId: meant }]);
  });

  test('hands back a prompt for a name that was never resolved', async () => {
    const scene = await world();
    const { client, route } = scene.openPage();
    route.hold();
    client.openTab('work').prompt('hello');
    await settle();
    await client.close();
    const { unsent } = await scene.page();
    await settle();

    expect(unsent).toMatchObject([
      { text: 'hello', problem: { reason: 'prompt.chat_unresolved' } },
    ]);
  });

  test('hands back an expired prompt, neither run nor dropped, into its chat’s composer', async () => {
    const scene = await world();
    const chat = await scene.chatWith();
    const [handle] = await leaveBehind(scene, chat, 'stale');
    await scene.clock.advance(DAY_MS + 1);
    const { client, unsent } = await scene.page();
    await settle();
    const tab = client.openTab(chat);

    expect(scene.ran).toEqual([]);
    expect(unsent).toMatchObject([{ chat, text: 'stale', problem: { reason: 'prompt.expired' } }]);
    expect(tab.view.draft).toBe('stale');
    expect(tab.prompt().promptId).toBe(handle.promptId);
  });

  test.each([
    ['giving up', ({ clock }) => clock.advance(30_000)],
    ['an aborted signal', ({ stop }) => stop.abort()],
    ['cancel', ({ handle }) => handle.cancel()],
  ])('loses a prompt on %s, so that no later page sends it', async (_, withdraw) => {
    const { page, clock, ran } = await world();
    const opened = await page();
    const tab = await opened.client.newChat();
    const stop = new AbortController();
    opened.route.refuseDials();
    const handle = await lose(opened, tab, 'hello', { signal: stop.signal });
    await withdraw({ clock, stop, handle });
    await opened.client.close();
    const { unsent } = await page();
    await settle();

    expect([ran, unsent, tab.view.draft]).toEqual([[], [], 'hello']);
  });

  test('hands back at sign-out all that is pending, in every page, and sends none of it', async () => {
    const scene = await world();
    const chat = await scene.chatWith();
    await leaveBehind(scene, chat, 'left behind');
    const [ours, theirs] = ['ours', 'theirs'].map((text) => {
      const { client, route } = scene.openPage();
      route.hold();
      const tab = client.openTab();
      return { client, tab, result: watch(tab.prompt(text).result) };
    });
    await settle();
    const unsent = await ours.client.signOut();
    await scene.page();
    await settle();

    expect(unsent.map(({ text }) => text)).toEqual(['ours', 'left behind']);
    expect([theirs.result.state, theirs.tab.view.draft]).toEqual(['client.signed_out', 'theirs']);
    expect(scene.ran).toEqual([]);
  });

  test('takes 64 prompts, and the next says "Not sent" at once', async () => {
    const { client, route } = (await world()).openPage();
    route.hold();
    const tab = client.openTab();
    const results = Array.from({ length: 65 }, (_, index) => watch(tab.prompt(`${index}`).result));
    await settle();

    expect(results.map(({ state }) => state)).toEqual([
      ...Array(64).fill('pending'),
      'connection.lost',
    ]);
  });

  test('of a host that never answers holds no prompt up for long', async () => {
    const { page, clock, ran } = await world();
    const port = { postMessage() {}, addEventListener() {}, close() {} };
    (await (await page({ pageHost: port })).client.newChat()).prompt('hello');
    await clock.advance(2000);
    expect(ran).toEqual(['hello']);
  });
});
