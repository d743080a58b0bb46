import { describe, expect, test } from 'vitest';
import { refusing, settle, texts, viewsOf, watch, world } from './world.js';

async function twoChats(given) {
  const scene = await world();
  const [a, b] = [await scene.chatWith('in a'), await scene.chatWith('in b')];
  return { ...scene, ...(await scene.page(given)), a, b };
}

async function liveTab(client, chat, options) {
  const tab = client.openTab(chat, options);
  await tab.ready();
  return tab;
}

/** Holds back the answers to a method while `isOn`, to let them through later. */
function delaying(method) {
  const held = [];
  const delay = {
    isOn: false,
    release() {
      for (const deliver of held.splice(0)) deliver();
      return settle();
    },
    down(message, answered, deliver) {
      if (!delay.isOn || answered !== method) return message;
      held.push(() => deliver(message));
      return undefined;
    },
  };
  return delay;
}

test('a reply in one chat never shows in the next, even in a half-way view', async () => {
  const { client, route, a, b } = await twoChats();
  const tab = await liveTab(client, a);
  const views = viewsOf(tab);
  route.hold('down');
  const handle = tab.prompt('help');
  await settle();
  tab.select(b);
  route.release();
  await handle.result;
  await tab.ready();

  const ofB = views.filter(({ chat }) => chat === b);
  expect(new Set(ofB.flatMap(texts))).toEqual(new Set(['in b']));
  expect(ofB.flatMap(({ sends }) => sends)).toEqual([]);
  expect(await handle.text()).toBe('help');
});

test('a prompt goes to the chat that it was typed in, however late it is sent', async () => {
  const { client, route, clock, a, b } = await twoChats();
  const tab = await liveTab(client, a);
  route.refuseDials();
  route.cut();
  await settle();
  tab.prompt('for a');
  tab.select(b);
  tab.prompt('for b');
  route.heal();
  await clock.advance(2000);

  expect(texts(tab.view)).toEqual(['in b', 'in b', 'for b', 'for b']);
  expect(texts((await liveTab(client, a)).view)).toEqual(['in a', 'in a', 'for a', 'for a']);
});

test('a listener that switches and then prompts sends to the chat that it switched to', async () => {
  const { client, a, b, say, requests } = await twoChats();
  const tab = await liveTab(client, a);
  const stop = tab.subscribe(() => {
    stop();
    tab.select(b);
    tab.prompt('for b');
  });
  await say(a, 'news');
  await settle();

  expect(requests('session/prompt')).toMatchObject([{ sessionId: b }]);
});

test('a draft stays with its tab and its chat', async () => {
  const { client, a, b } = await twoChats();
  const [tab, other] = [await liveTab(client, a), await liveTab(client, a)];
  tab.setDraft('half a thought');
  expect(other.view.draft).toBe('');
  tab.select(b);
  expect(tab.view.draft).toBe('');
  tab.select(a);
  expect(tab.view.draft).toBe('half a thought');
});

test('a draft is found again when its chat is opened by name', async () => {
  const { client, a, b, daemon } = await twoChats();
  await daemon().request('_acpmux/rename', { sessionId: a, newName: 'work' });
  const tab = await liveTab(client, a);
  tab.setDraft('half a thought');
  tab.select(b);
  tab.select('work');
  expect(await tab.ready()).toMatchObject({ chat: a, draft: 'half a thought' });
});

test('a prompt that comes back after a switch waits in the composer of its own chat', async () => {
  const { client, route, clock, a, b } = await twoChats();
  const tab = await liveTab(client, a);
  route.refuseDials();
  route.cut();
  tab.prompt('for a');
  tab.select(b);
  const before = tab.view;
  await clock.advance(31_000);
  expect(tab.view).toEqual(before);
  tab.select(a);
  expect(tab.view).toMatchObject({ draft: 'for a', notice: { reason: 'connection.unavailable' } });
});

test('a chat that an empty tab’s prompt makes does not take over the tab once it has moved on', async () => {
  const { client, b } = await twoChats();
  const tab = client.openTab();
  const handle = tab.prompt('first');
  tab.select(b);
  const { chat: made } = await handle.accepted;
  expect([tab.view.chat, texts(await tab.ready())]).toEqual([b, ['in b', 'in b']]);

  tab.select(null);
  expect((await tab.prompt('second').accepted).chat).not.toBe(made);
});

test('a late attach changes nothing, also after A, B, A', async () => {
  const intercept = delaying('_acpmux/attach');
  const { client, say, a, b } = await twoChats({ intercept, pageHost: false });
  intercept.isOn = true;
  const tab = client.openTab(a);
  await settle();
  tab.select(b);
  await settle();
  intercept.isOn = false;
  await say(a, 'since');
  tab.select(a);
  const live = await tab.ready();
  await intercept.release();
  expect(tab.view).toBe(live);

  await say(a, 'still attached');
  await settle();
  expect(texts(tab.view).slice(-4)).toEqual(['since', 'since', 'still attached', 'still attached']);
});

test('a late page of older rows changes nothing, also after A, B, A', async () => {
  const intercept = delaying('_acpmux/events');
  const { client, say, a, b } = await twoChats({ intercept });
  await say(a, 'newer');
  const tab = await liveTab(client, a, { history: 7 });
  intercept.isOn = true;
  const loading = tab.loadOlder();
  await settle();
  tab.select(b);
  await loading;
  tab.select(a);
  const live = await tab.ready();
  await intercept.release();

  expect(tab.view).toBe(live);
  expect(live).toMatchObject({ loadingOlder: false, canLoadOlder: true });
});

test('a retry timer of a chat that the tab has left reads nothing', async () => {
  let isDown = false;
  const intercept = refusing('_acpmux/attach', 'peer_unreachable', () => isDown);
  const { client, route, clock, requests, a, b } = await twoChats({ intercept });
  const tab = await liveTab(client, a);
  isDown = true;
  route.cut();
  await clock.advance(1000);
  expect(tab.view).toMatchObject({ status: 'reconnecting', error: { reason: 'peer_unreachable' } });
  isDown = false;
  tab.select(b);
  await tab.ready();
  const attaches = requests('_acpmux/attach').length;
  await clock.advance(10_000);

  expect(requests('_acpmux/attach')).toHaveLength(attaches);
});

test('a background chat’s permission shows in its own tab, and only that tab can answer', async () => {
  const { client, a, b } = await twoChats();
  const [background, front] = [await liveTab(client, a), await liveTab(client, b)];
  const before = front.view;
  background.prompt('ask edit');
  const [{ permissionId }] = (await background.until((it) => it.permissions[0])).permissions;

  expect(front.view).toBe(before);
  await expect(front.answer(permissionId, 'allow')).rejects.toThrow(/not open in this tab/);
});

test('loading older rows in one tab leaves another on the same chat as it is', async () => {
  const { client, say, a } = await twoChats();
  await say(a, 'newer');
  const tab = await liveTab(client, a, { history: 7 });
  const other = await liveTab(client, a, { history: 7 });
  const before = other.view;
  await tab.loadOlder();

  expect(tab.view.rows).toHaveLength(4);
  expect(other.view).toBe(before);
});

test('a listener that throws disturbs neither its tab nor other listeners', async () => {
  const { client, say, errors, a } = await twoChats();
  const tab = await liveTab(client, a);
  const stop = tab.subscribe(() => {
    throw new Error('a bug in the page');
  });
  const views = viewsOf(tab);
  await say(a, 'news');
  await settle();
  stop();

  expect(texts(views.at(-1))).toContain('news');
  expect(errors.splice(0)[0].message).toBe('a bug in the page');
});

describe('closing a tab', () => {
  test('does not detach another on the same chat, and the last one to close does', async () => {
    const { client, say, daemon, requests, a } = await twoChats();
    const [one, two] = [await liveTab(client, a), await liveTab(client, a)];
    one.close();
    await settle();
    await say(a, 'news');
    await two.until(({ rows }) => rows.length === 4);
    expect(requests('_acpmux/detach')).toEqual([]);

    two.close();
    await settle();
    expect((await daemon().info(a)).attached).toBe(0);
  });

  test('does not detach one that is just opening the same chat by name', async () => {
    const { client, route, say, daemon, a } = await twoChats();
    await daemon().request('_acpmux/rename', { sessionId: a, newName: 'work' });
    const one = await liveTab(client, a);
    route.hold('down');
    const two = client.openTab('work');
    await settle();
    one.close();
    await settle();
    route.release();
    await two.ready();
    await settle();
    await say(a, 'news');
    await settle();

    expect(texts(two.view)).toContain('news');
  });

  test('before its attach is answered leaves no attachment behind', async () => {
    const { client, route, daemon, a } = await twoChats();
    route.hold('down');
    const tab = client.openTab(a);
    await settle();
    tab.close();
    route.release();
    await settle();
    expect((await daemon().info(a)).attached).toBe(0);
  });

  test('detaches its chat though another tab’s attach is slow', async () => {
    const intercept = delaying('_acpmux/attach');
    const { client, daemon, a, b } = await twoChats({ intercept });
    const tab = await liveTab(client, a);
    intercept.isOn = true;
    client.openTab(b);
    await settle();
    tab.close();
    await settle();
    expect((await daemon().info(a)).attached).toBe(0);
  });

  test('does not abandon a send', async () => {
    const { client, route, clock, a } = await twoChats();
    const tab = await liveTab(client, a);
    route.hold('up');
    const reply = tab.prompt('hello').text();
    tab.close();
    await settle();
    route.cut();
    route.release();
    await clock.advance(2000);
    expect(await reply).toBe('hello');
  });

  test('hands a send that fails later to the client', async () => {
    const { client, route, clock, unsent, a } = await twoChats();
    const tab = await liveTab(client, a);
    route.refuseDials();
    route.cut();
    tab.prompt('hello');
    tab.close();
    await clock.advance(31_000);

    expect(unsent).toMatchObject([{ chat: a, text: 'hello' }]);
    expect(client.openTab(a).view.draft).toBe('hello');
  });

  test('hands on a prompt that came back while it showed another chat', async () => {
    const { client, route, clock, unsent, a, b } = await twoChats();
    const tab = await liveTab(client, a);
    route.refuseDials();
    route.cut();
    tab.prompt('out of sight');
    tab.select(b);
    tab.prompt('in sight');
    await clock.advance(31_000);
    tab.close();

    expect(unsent).toMatchObject([{ chat: a, text: 'out of sight' }]);
    expect(client.openTab(a).view.draft).toBe('out of sight');
  });

  test('leaves a first prompt that fails later to an empty tab, not to one on a chat', async () => {
    const { client, route, clock, a } = await twoChats();
    const tab = client.openTab();
    route.refuseDials();
    route.cut();
    tab.prompt('first');
    tab.close();
    await clock.advance(31_000);

    expect([client.openTab(a).view.draft, client.openTab().view.draft]).toEqual(['', 'first']);
  });

  test.each([
    ['answers for its prompt’s turn', { onPermission: () => 'allow' }, 'resolved'],
    ['does not leave a script hanging on a permission', {}, 'permission.unanswered'],
  ])('still %s', async (_, options, outcome) => {
    const { client, a } = await twoChats();
    const tab = await liveTab(client, a, options);
    const result = watch(tab.prompt('ask edit').result);
    tab.close();
    await settle();
    expect(result.state).toBe(outcome);
  });
});
