import { expect, test } from 'vitest';
import { settle, world } from './world.js';

const IMAGE = { type: 'image', data: 'aGk=', mimeType: 'image/png' };

/** A page whose prompt has come back, because its bytes, or those of the answer, were held up. */
async function withReturned(held, input = 'deploy', tabOn = (client) => client.newChat()) {
  const scene = await world();
  const { client, route } = await scene.page();
  const tab = await tabOn(client);
  const { chat } = tab.view;
  route.hold(held);
  const { promptId } = tab.prompt(input);
  await settle();
  route.refuseDials();
  route.strand();
  await scene.clock.advance(30_000);

  /** Gives a tab in a new page, which has yet to hear from the daemon. */
  async function reload(options) {
    const saved = JSON.stringify(tab.exportComposers(options));
    await client.close();
    const next = scene.openPage();
    next.route.hold();
    const restored = next.client.openTab(tab.view.chat);
    restored.restoreComposers(JSON.parse(saved));
    return { restored, next };
  }
  return { ...scene, tab, chat, route, promptId, reload };
}

test('a returned prompt that had landed runs once if it is sent again after a reload', async () => {
  const { reload, ran, promptId } = await withReturned('down');
  const { restored, next } = await reload();
  expect(restored.view.notice.message).toMatch(/^Not sent/);
  const handle = restored.prompt();
  next.route.release();

  expect(await handle.result).toMatchObject({ promptId, duplicate: true });
  expect(ran).toEqual(['deploy']);
});

test('a restored prompt leaves the draft once the log shows it', async () => {
  const { restored, next } = await (await withReturned('down')).reload();
  next.route.release();

  expect(await restored.ready()).toMatchObject({
    draft: '',
    notice: { reason: 'prompt.landed_late' },
  });
});

test('an edited copy that is sent after a reload bars the original', async () => {
  const { tab, reload, route, ran } = await withReturned('up');
  tab.setDraft('deploy to staging');
  const { restored, next } = await reload();
  next.route.release();
  await restored.prompt().result;
  route.landStranded();
  await settle();

  expect(ran).toEqual(['deploy to staging']);
});

test('a prompt that came back in a chat that the tab has left is restored whole', async () => {
  const blocks = [{ type: 'text', text: 'deploy' }, IMAGE];
  const { tab, chat, reload, promptId } = await withReturned('up', blocks);
  tab.select(null);
  tab.setDraft('for a new chat');
  const { restored } = await reload();
  expect(restored.view.draft).toBe('for a new chat');
  restored.select(chat);

  expect(restored.view).toMatchObject({ draft: 'deploy', attachments: [IMAGE] });
  expect(restored.prompt().promptId).toBe(promptId);
});

test('a returned first prompt goes to the chat that its first attempt made', async () => {
  const { reload, ran } = await withReturned('down', 'deploy', (client) => client.openTab());
  const { restored, next } = await reload();
  next.route.release();
  await restored.prompt().result;

  expect([ran, (await next.client.list()).length]).toEqual([['deploy'], 1]);
});

test('two tabs that restore one unsent draft make a chat each', async () => {
  const { client } = await (await world()).page();
  const [first, copy] = [client.openTab(), client.openTab()];
  first.setDraft('hello');
  copy.restoreComposers(first.exportComposers());
  await Promise.all([first.prompt().result, copy.prompt().result]);

  expect(await client.list()).toHaveLength(2);
});

test('an export without attachments says so, and still knows its prompt', async () => {
  const blocks = [{ type: 'text', text: 'deploy' }, IMAGE];
  const { tab, reload, promptId } = await withReturned('up', blocks);
  expect(JSON.stringify(tab.exportComposers({ attachments: false }))).not.toContain(IMAGE.data);
  const { restored } = await reload({ attachments: false });

  expect(restored.view).toMatchObject({ draft: 'deploy', attachments: [] });
  expect(restored.view.notice.message).toMatch(/^Not sent.*attachments/);
  expect(restored.prompt().promptId).toBe(promptId);
});

test('what is not an export is refused whole', async () => {
  const tab = (await (await world()).page()).client.openTab();
  tab.setDraft('kept');
  const saved = tab.exportComposers();

  for (const bad of [null, 'text', [...saved, { chat: 'other', draft: 'text' }]]) {
    expect(() => tab.restoreComposers(bad)).toThrow('exportComposers');
  }
  expect(tab.view.draft).toBe('kept');
});
