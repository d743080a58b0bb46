import { describe, expect, test, vi } from 'vitest';
import { MAX_BACKLOG_BYTES } from '../../src/model/limits.js';
import { scriptedAgent } from '../../src/testing/index.js';
import { gate, PLAIN_DAEMON, settle, texts, watch, world } from './world.js';

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index} `).join('');

describe.each([
  ['statechat', {}],
  ['a plain acpmux daemon', PLAIN_DAEMON],
])('a prompt to %s', (_, intercept) => {
  test('gives its acceptance, its updates and its result', async () => {
    const { client } = await (await world()).page({ intercept });
    const tab = await client.newChat();
    const handle = tab.prompt('hello');
    const updates = [];
    for await (const update of handle) updates.push(update);

    expect(updates).toMatchObject([{ content: { text: 'hello' } }]);
    expect(await handle.accepted).toMatchObject({ chat: tab.view.chat, queued: false });
    expect(await handle.result).toMatchObject({ status: 'completed', stopReason: 'end_turn' });
    expect(tab.view).toMatchObject({ status: 'live', sends: [], running: false });
    expect(texts(tab.view)).toEqual(['hello', 'hello']);
  });

  test('streams only its own turn when it waits behind others', async () => {
    const { client } = await (await world()).page({ intercept });
    const tab = await client.newChat();
    const handles = ['wait', 'chunks 300', 'last'].map((text) => tab.prompt(text));
    const replies = Promise.all(handles.map((handle) => handle.text()));
    await tab.until(({ queue }) => queue.length === 2);
    await settle();
    await tab.cancel();

    expect(await replies).toEqual(['waiting', numbers(300), 'last']);
    expect((await handles[0].result).status).toBe('cancelled');
  });

  test('goes on streaming across a cut link, with no gap and no repeat', async () => {
    const { page, clock } = await world({
      script: async (turn) => {
        for (let index = 0; index < 40; index++) {
          turn.say(`${index} `);
          await new Promise((resolve) => clock.setTimeout(resolve, 50));
        }
      },
    });
    const { client, route } = await page({ intercept });
    const tab = await client.newChat();
    const reply = tab.prompt('count').text();
    for (let cuts = 0; cuts < 6; cuts++) {
      await clock.advance(310);
      route.cut();
    }
    await clock.advance(1000);

    expect(await reply).toBe(numbers(40));
    expect(texts(tab.view)).toEqual(['count', numbers(40)]);
  });
});

test.each([
  ['switches away', (tab) => tab.select(null)],
  ['switches away and back', (tab) => [null, tab.view.chat].map((chat) => tab.select(chat))],
  ['closes', (tab) => tab.close()],
])('updates go on, with no gap and no repeat, when the tab %s in mid-turn', async (_, leave) => {
  const goOn = gate();
  const { page } = await world({
    script: async (turn) => {
      turn.say('one ');
      await goOn.promise;
      turn.say('two');
    },
  });
  const { client, requests } = await page();
  const tab = await client.newChat();
  const reply = tab.prompt('go').text();
  await tab.until(({ rows }) => rows.length === 2);
  await settle();
  expect(requests('_acpmux/attach')).toHaveLength(1);
  leave(tab);
  goOn.resolve();

  expect(await reply).toBe('one two');
});

test('a repeated promptId runs nothing, and replays the first reply however old it is', async () => {
  const { page, ran } = await world();
  const tab = await (await page()).client.newChat();
  await tab.prompt('first', { promptId: 'mine' }).result;
  for (let index = 0; index < 10; index++) await tab.prompt(`later ${index}`).result;
  const repeat = tab.prompt('first', { promptId: 'mine' });

  expect(await repeat.text()).toBe('first');
  expect((await repeat.result).duplicate).toBe(true);
  expect(ran.filter((text) => text === 'first')).toHaveLength(1);
  expect(tab.view.sends).toEqual([]);
});

test('a promptId that was used for other words is refused, even while its record comes in', async () => {
  const { page } = await world();
  const { client } = await page();
  const first = await client.newChat();
  await first.prompt('one', { promptId: 'mine' }).result;
  const handle = client.openTab(first.view.chat).prompt('two', { promptId: 'mine' });

  await expect(handle.accepted).rejects.toMatchObject({ reason: 'prompt.conflict' });
});

test('a failed turn throws after its updates, and its prompt does not come back', async () => {
  const { page } = await world({
    script: (turn) => {
      turn.say('so far');
      throw new Error('the model is overloaded');
    },
  });
  const tab = await (await page()).client.newChat();
  const handle = tab.prompt('go');
  const seen = [];
  const reading = (async () => {
    for await (const update of handle) seen.push(update.content.text);
  })();

  await expect(reading).rejects.toThrow(/overloaded/);
  expect(seen).toEqual(['so far']);
  expect(tab.view).toMatchObject({ draft: '', notice: null });
});

test('a tab with no history takes a prompt at once, by the chat’s name, and shows only that turn', async () => {
  const { page, chatWith, daemon } = await world();
  const chat = await chatWith('old');
  await daemon().request('_acpmux/rename', { sessionId: chat, newName: 'work' });
  const { client, requests } = await page();
  const tab = client.openTab('work', { history: 0 });

  expect(await tab.prompt('new').text()).toBe('new');
  expect(texts(tab.view)).toEqual(['new', 'new']);
  expect(requests('session/prompt')).toMatchObject([{ sessionId: chat }]);
});

test('an empty tab’s first prompt makes its chat, and the result finds the turn drawn', async () => {
  const { client } = await (await world()).page();
  const tab = client.openTab(null, { newChat: { name: 'fresh' } });
  await tab.prompt('hi').result;

  expect(tab.view.heading.name).toBe('fresh');
  expect(texts(tab.view)).toEqual(['hi', 'hi']);
});

test('cancel takes a queued prompt out of the queue and leaves the running turn alone', async () => {
  const { page, ran } = await world();
  const tab = await (await page()).client.newChat();
  const [running, queued] = [tab.prompt('wait'), tab.prompt('never')];
  await queued.accepted;
  await queued.cancel();

  expect(await queued.text()).toBe('');
  expect((await queued.result).status).toBe('withdrawn');
  expect(tab.view.running).toBe(true);
  await running.cancel();
  expect((await running.result).status).toBe('cancelled');
  expect(ran).toEqual(['wait']);
});

test('cancel stops a prompt that is already on its way', async () => {
  const { client, route } = await (await world()).page();
  const tab = await client.newChat();
  route.hold();
  const handle = tab.prompt('wait');
  await settle();
  const cancelled = handle.cancel();
  route.release();
  await cancelled;

  expect((await handle.result).status).toBe('cancelled');
});

test('an aborted signal stops the waiting and leaves the turn running', async () => {
  const tab = await (await (await world()).page()).client.newChat();
  const stop = new AbortController();
  const handle = tab.prompt('wait', { signal: stop.signal });
  const reply = handle.text();
  await handle.accepted;
  await settle();
  stop.abort(new Error('enough'));

  await expect(reply).rejects.toThrow('enough');
  await expect(handle.result).rejects.toThrow('enough');
  expect(tab.view.running).toBe(true);
});

test('an empty prompt, a bare block and a closed tab are refused at the call', async () => {
  const tab = await (await (await world()).page()).client.newChat();
  expect(() => tab.prompt('')).toThrow(/empty/);
  tab.setDraft('not this');
  expect(() => tab.prompt({ type: 'text', text: 'hi' })).toThrow(/array of content blocks/);
  tab.close();
  expect(() => tab.prompt('hi')).toThrow(/closed/);
});

test('text() puts a line between separate messages, and none within one', async () => {
  const agent = scriptedAgent((turn) => {
    turn.say('I will ');
    turn.say('look.');
    turn.update({ sessionUpdate: 'tool_call', toolCallId: 'read', title: 'Read' });
    turn.say('Done.');
  });
  const { client } = await (await world({ agents: { agent } })).page();
  const tab = await client.newChat({ harness: 'agent' });

  expect(await tab.prompt('go').text()).toBe('I will look.\nDone.');
});

describe('permissions', () => {
  test.each(['allow', 'deny'])('onPermission answers %s, once', async (verdict) => {
    const onPermission = vi.fn(() => verdict);
    const tab = await (await (await world()).page()).client.newChat({ onPermission });
    await tab.prompt('ask edit').result;

    expect(onPermission).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ toolCall: expect.objectContaining({ kind: 'edit' }) }),
      expect.objectContaining({ own: true }),
    );
    const row = tab.view.rows.find(({ kind }) => kind === 'permission');
    expect(row.status).toBe(verdict === 'allow' ? 'allowed' : 'denied');
  });

  test('a script with no onPermission is told so, and the request stays open for others', async () => {
    const { client } = await (await world()).page();
    const tab = await client.newChat();

    await expect(tab.prompt('ask edit').text()).rejects.toMatchObject({
      reason: 'permission.unanswered',
      message: expect.stringContaining('onPermission'),
    });
    expect(tab.view.permissions).toHaveLength(1);
  });

  test('a script that only once waited for a view is told so too', async () => {
    const { client } = await (await world()).page();
    const tab = await client.newChat();
    await tab.until(({ status }) => status === 'live');

    await expect(tab.prompt('ask edit').text()).rejects.toMatchObject({
      reason: 'permission.unanswered',
    });
  });

  test('a watched tab shows the request and waits for its answer, also after a reload', async () => {
    const { page } = await world();
    const tab = await (await page()).client.newChat();
    const handle = tab.prompt('ask edit');
    await tab.until(({ permissions }) => permissions.length > 0);
    const reloaded = (await page()).client.openTab(tab.view.chat);
    const [{ permissionId }] = (await reloaded.ready()).permissions;
    await reloaded.answer(permissionId, 'allow');

    expect((await handle.result).status).toBe('completed');
    await expect(tab.answer(permissionId, 'deny')).rejects.toMatchObject({
      reason: 'permission.not_found',
    });
  });

  test('a request stays shown through an outage, with no error, and its answer waits for the link', async () => {
    const { page, clock } = await world();
    const { client, route } = await page();
    const tab = await client.newChat();
    const reply = tab.prompt('ask edit').text();
    const { permissions } = await tab.until((view) => view.permissions.length > 0);
    tab.subscribe(() => {});
    route.refuseDials();
    route.cut();
    await clock.advance(5000);
    expect(tab.view).toMatchObject({
      status: 'reconnecting',
      permissions,
      error: null,
      notice: null,
    });

    const answered = watch(tab.answer(permissions[0].permissionId, 'allow'));
    await clock.advance(5000);
    expect(answered.state).toBe('pending');
    route.heal();
    await clock.advance(2000);
    expect([answered.state, await reply]).toEqual(['resolved', 'allowed']);
  });

  test('a handler’s signal aborts when someone else answers first', async () => {
    const signals = [];
    const onPermission = (_, { signal }) => new Promise(() => signals.push(signal));
    const tab = await (await (await world()).page()).client.newChat({ onPermission });
    const handle = tab.prompt('ask edit');
    const { permissions } = await tab.until((view) => view.permissions.length > 0);
    await tab.answer(permissions[0].permissionId, 'deny');
    await handle.result;

    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  });

  test('an answer that is lost with the link is given again', async () => {
    const { page, clock } = await world();
    const { client, route } = await page();
    const onPermission = () => {
      route.hold('up');
      return 'allow';
    };
    const result = watch((await client.newChat({ onPermission })).prompt('ask edit').result);
    await settle();
    route.cut();
    route.heal();
    await clock.advance(1000);

    expect(result.state).toBe('resolved');
  });

  test('a handler that throws fails the prompt’s handle with its error', async () => {
    const onPermission = () => Promise.reject(new Error('no terminal'));
    const tab = await (await (await world()).page()).client.newChat({ onPermission });
    await expect(tab.prompt('ask edit').result).rejects.toThrow('no terminal');
  });
});

test('a turn is whole in its tab when its result comes, even if the tab fell behind', async () => {
  const { client, route } = await (await world()).page();
  const tab = await client.newChat();
  await tab.prompt('first').result;
  route.congest(MAX_BACKLOG_BYTES + 1);
  const shown = tab.prompt('second').result.then(() => texts(tab.view));
  await settle();
  route.deliverOne('down');
  await settle();
  route.deliverOne('down');
  await settle();
  route.release();

  expect(await shown).toEqual(['first', 'first', 'second', 'second']);
});
