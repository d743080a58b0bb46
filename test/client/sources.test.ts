import { appendFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FaultyNetwork } from '../../src/testing/index.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import { tempDir } from '../support/temp-dir.js';
import { testHub } from '../support/test-hub.js';
import { claudeChat, jsonl } from '../transcripts/support/lines.js';
import { fileWith } from '../transcripts/support/tails.js';
import { settle, texts, viewsOf, watch, world } from './world.js';

const SESSION = '0b0e7c52-3f0f-4d0e-9a51-6c1f2f8a7d10';

describe('a tab on a transcript', () => {
  async function setUp(turns = ['one']) {
    const claude = tempDir();
    const writer = claudeChat({ sessionId: SESSION, cwd: claude });
    const path = join(claude, 'projects', 'work', `${SESSION}.jsonl`);
    fileWith(jsonl(...turns.map(writer.turn)), path);
    const ran = [];
    const agent = scriptedAgent((turn) => ran.push(turn.text) && turn.say(`re: ${turn.text}`));
    const config = { harnesses: { claude: { mode: 'ask' } } };
    const scene = await world({ transcripts: { claude }, agents: { claude: agent }, config });
    const opened = await scene.page();
    const tab = opened.client.openTab(SESSION);
    await tab.ready();
    const stalledTab = async () => {
      const { client, route } = scene.openPage();
      route.hold();
      const next = client.openTab(SESSION);
      await settle();
      return { next, route };
    };
    return { ...scene, ...opened, tab, path, writer, ran, stalledTab };
  }

  test('numbers its rows in place once the file has been counted', async () => {
    const turns = Array.from({ length: 3000 }, (_, index) => `turn ${index}`);
    const { tab } = await setUp(turns);
    await tab.loadOlder();
    const { rows } = await tab.until((view) => view.rows.every(({ seq }) => seq !== null));

    expect(rows.map(({ seq }) => seq)).toEqual(rows.map((_, index) => 6000 - rows.length + index));
  });

  test('draws a kept tail, and the attach extends it with what the file has gained', async () => {
    const { tab, path, writer, stalledTab } = await setUp();
    tab.close();
    appendFileSync(path, jsonl(writer.turn('two')));
    const { next, route } = await stalledTab();
    const [first] = next.view.rows;
    expect(texts(next.view)).toEqual(['one', 're: one']);
    route.release();
    await next.ready();

    expect(texts(next.view)).toEqual(['one', 're: one', 'two', 're: two']);
    expect(next.view.rows[0]).toBe(first);
  });

  test('replaces its rows, and a kept tail, when the file is replaced', async () => {
    const { tab, path, stalledTab, clock } = await setUp();
    tab.handOver();
    const { next, route } = await stalledTab();
    const views = viewsOf(tab);
    const other = claudeChat({ sessionId: SESSION }).turn('a longer start in another file');
    renameSync(fileWith(jsonl(other)), path);
    const replaced = watch(tab.until(({ rows }) => rows[0].text !== 'one'));
    while (replaced.state === 'pending') await clock.advance(100);
    route.release();
    // The stalled page may have given its link up meanwhile, and be waiting to dial again.
    await clock.advance(30_000);

    expect(texts(tab.view)).toHaveLength(2);
    expect(views.filter(({ rows }) => rows.length === 0)).toEqual([]);
    expect(texts(await next.ready())).toEqual(texts(tab.view));
  });

  test('adopts the chat for a prompt, which streams and follows the history', async () => {
    const { tab, ran } = await setUp();
    expect(await tab.prompt('two').text()).toBe('re: two');

    expect([ran, texts(tab.view)]).toEqual([['two'], ['one', 're: one', 'two', 're: two']]);
    expect(tab.view).toMatchObject({ chat: SESSION, sends: [] });
  });

  test.each(['_statechat/adopt', 'session/prompt'])(
    'runs a prompt once when the answer to its %s is lost',
    async (method) => {
      const { page, ran, clock } = await setUp();
      const lost = [method];
      const down = (message, answered) =>
        answered === lost[0] && message.result ? opened.route.cut(lost.pop()) : message;
      const opened = await page({ intercept: { down } });
      const tab = opened.client.openTab(SESSION);
      const result = watch(tab.prompt('two').result);
      while (result.state === 'pending')
        await clock.advance(tab.view.status === 'reconnecting' ? 125 : 0);
      await tab.ready();

      expect([lost, result.state, ran]).toEqual([[], 'resolved', ['two']]);
      expect(texts(tab.view)).toEqual(['one', 're: one', 'two', 're: two']);
    },
  );

  test('hands a prompt back with the reason if the chat cannot be adopted', async () => {
    const { tab, path, writer } = await setUp();
    appendFileSync(path, jsonl(writer.user('still running'), writer.call('c1')));
    await expect(tab.prompt('two').result).rejects.toMatchObject({ reason: 'adopt.turn_open' });
    expect(tab.view.draft).toBe('two');
  });
});

describe('a tab on a peer’s chat', () => {
  async function setUp() {
    const network = new FaultyNetwork();
    const toLab = network.route('desk', 'lab');
    const config = { peers: { lab: { url: 'ws://lab' } } };
    const scene = await world({ config, dial: (_, signal) => toLab.dial(signal) });
    const lab = await testHub({ clock: scene.clock, defer: queueMicrotask });
    network.listen('lab', (channel) => lab.hub.accept(channel, 'remote'));
    await scene.clock.advance(1000);
    const tab = await (await scene.page()).client.newChat({ peer: 'lab' });
    await tab.prompt('one').result;
    return { ...scene, lab, tab, toLab };
  }

  test('draws a kept tail, and the attach extends it', async () => {
    const { tab, lab, openPage } = await setUp();
    const { chat, heading } = tab.view;
    tab.close();
    await lab.client.prompt(heading.sessionId, 'two');
    const { client, route } = openPage();
    route.hold();
    const next = client.openTab(chat);
    await settle();
    const [first] = next.view.rows;
    expect([chat, texts(next.view)]).toEqual([`lab/${heading.sessionId}`, ['one', 'one']]);
    route.release();

    expect(texts(await next.ready())).toEqual(['one', 'one', 'two', 'two']);
    expect(next.view.rows[0]).toBe(first);
  });

  test('that is opened while the peer is down says so, and goes live when it is back', async () => {
    const { tab, toLab, clock, page } = await setUp();
    tab.close();
    toLab.refuseDials();
    toLab.cut();
    const next = (await page()).client.openTab(tab.view.chat);
    await expect(next.ready()).rejects.toMatchObject({ reason: 'peer_unreachable' });
    expect([next.view.status, texts(next.view)]).toEqual(['reconnecting', ['one', 'one']]);
    toLab.heal();
    await clock.advance(10_000);

    expect(next.view).toMatchObject({ status: 'live', error: null });
  });

  test.each(['up', 'down'])(
    'runs a prompt once when the peer’s link is cut on the way %s',
    async (way) => {
      const { tab, lab, toLab, clock } = await setUp();
      toLab.hold(way);
      const reply = watch(tab.prompt('two').text());
      await settle();
      toLab.refuseDials();
      toLab.cut();
      await clock.advance(5000);
      toLab.heal();
      await clock.advance(10_000);

      expect([reply.value, lab.ran]).toEqual(['two', ['one', 'two']]);
      expect(tab.view).toMatchObject({ status: 'live', draft: '', sends: [] });
      expect(texts(tab.view)).toEqual(['one', 'one', 'two', 'two']);
    },
  );

  test('goes on streaming a turn whose peer drops out in the middle', async () => {
    const { tab, toLab, clock } = await setUp();
    const handle = tab.prompt('wait');
    await handle.accepted;
    toLab.refuseDials();
    toLab.cut();
    await settle();
    const reply = watch(handle.text());
    await clock.advance(5000);
    toLab.heal();
    await clock.advance(10_000);
    await tab.cancel();
    await settle();

    expect(reply.value).toBe('waiting');
  });
});
