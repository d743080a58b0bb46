import { expect, test } from 'vitest';
import { eventually } from './support/browser.js';
import { chatLink, paneOf, promptBox, screenOf, send, shows } from './support/screen.js';
import { testSite } from './support/site.js';

test('no element of one chat is left, or used again, when its tab shows another', async () => {
  const site = await testSite();
  await site.chat('three', '# help\n\n- apps\n- quit');
  // Its tail is then kept, so its rows, whose ids are the other's, follow with no blank between.
  const page = await site.open({ chat: await site.chat('four', 'plain') });
  await shows(page, { messages: ['plain', 'plain'] });
  await chatLink(page, 'three').click();
  await page.getByRole('heading', { name: 'help' }).last().waitFor();
  await promptBox(page).pressSequentially('for three');
  const before = await paneOf(page).locator('.row, .row *, textarea').elementHandles();

  await chatLink(page, 'four').click();
  await shows(page, { messages: ['plain', 'plain'], draft: '' });
  expect(await page.evaluate((all) => all.filter((it) => it.isConnected).length, before)).toBe(0);
  expect(await paneOf(page).textContent()).not.toMatch(/help|apps/);
  await page.keyboard.press('Control+Z');
  await shows(page, { draft: '' });

  await chatLink(page, 'three').click();
  await page.keyboard.type(', and more');
  await shows(page, { draft: 'for three, and more' });
});

test('a request from a tab at the back shows in that tab alone, and keys do not answer it', async () => {
  const site = await testSite();
  const back = await site.chat('back');
  await site.chat('front', 'hi');
  const page = await site.open({ chat: back });
  await chatLink(page, 'front').click({ modifiers: ['Shift'] });
  await site.client.openTab(back, { onPermission: () => undefined }).prompt('ask edit').accepted;

  await page.getByRole('tab', { name: /Needs permission.*back/ }).waitFor();
  await page.keyboard.press('Alt+Y');
  await send(page, 'after the key');
  await shows(page, { messages: ['hi', 'hi', 'after the key', 'after the key'], permissions: [] });
  await page.getByRole('tab', { name: 'back' }).click();
  await shows(page, { messages: ['ask edit'], permissions: ['A tool'] });
});

test('tabs and their drafts come back after a reload', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  await promptBox(page).fill('first draft');
  await page.keyboard.press('Alt+T');
  await promptBox(page).fill('second draft');
  await page.getByLabel('Folder', { exact: true }).fill('/srv/chosen');
  await page.reload();
  const panes = page.locator('[role=tabpanel]');
  await shows(page, { messages: [], draft: 'second draft' });
  expect(await page.getByLabel('Folder', { exact: true }).inputValue()).toBe('/srv/chosen');
  expect(await screenOf(panes.first())).toMatchObject({ draft: 'first draft' });
});

test('a draft’s images come back after a reload, and its text does if they are too large', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  const images = paneOf(page).locator('.composer img');
  const attach = (bytes) =>
    paneOf(page)
      .locator('input[type=file]')
      .setInputFiles({ name: 'shot.png', mimeType: 'image/png', buffer: Buffer.alloc(bytes) });
  await attach(100);
  await eventually(() => images.count()).toBe(1);
  await page.reload();
  await eventually(() => images.count()).toBe(1);

  await attach(5 * 1024 * 1024);
  await eventually(() => images.count()).toBe(2);
  await promptBox(page).fill('look at these');
  await page.reload();
  await shows(page, { draft: 'look at these' });
  await page.getByText('attachments were not kept').waitFor();
});

test('two browser tabs follow one chat, keep their own drafts, and the first answer wins', async () => {
  const site = await testSite();
  const chat = await site.chat('shared');
  const [one, two] = [await site.open({ chat }), await site.open({ chat })];
  await promptBox(two).fill('only in two');
  await send(one, 'ask execute');
  await shows(one, { permissions: ['A tool'], draft: '' });
  await two.getByRole('button', { name: 'Allow' }).click();
  await shows(one, { messages: ['ask execute', 'allowed'], permissions: [], draft: '' });
  await shows(two, { messages: ['ask execute', 'allowed'], permissions: [], draft: 'only in two' });
});

const WAYS_TO_OPEN = {
  'Ctrl-click': (link) => link.click({ modifiers: ['Control'] }),
  'a middle click': (link) => link.click({ button: 'middle' }),
  // A test cannot reach the browser's own menu, so it does what "Open in new tab" would.
  async 'the context menu'(link) {
    await link.dispatchEvent('contextmenu');
    const href = await link.evaluate((it) => it.href);
    await (await link.page().context().newPage()).goto(href);
  },
};

test.each(Object.entries(WAYS_TO_OPEN))(
  'a chat opened in a new browser tab by %s is drawn before its socket answers',
  async (_, open) => {
    const site = await testSite();
    const first = await site.open({ chat: await site.chat('kept', 'hi') });
    await shows(first, { messages: ['hi', 'hi'] });
    // From now on sockets open and say nothing. With its timers stopped, a page waits for its host.
    await site.context.routeWebSocket(/./, () => {});
    await site.context.addInitScript(() => {
      globalThis.setTimeout = () => 0;
    });
    const opened = site.context.waitForEvent('page');
    await open(chatLink(first, 'kept'));
    const second = await opened;
    await shows(second, { messages: ['hi', 'hi'] });
    await eventually(() => second.locator('.chat-header .state').textContent()).toBe('Opening…');
  },
);

test('a click in the list does not bury the draft of a chat that is yet to be made', async () => {
  const site = await testSite();
  await site.chat('one', 'hi');
  const page = await site.open();
  await promptBox(page).fill('a long first prompt');
  await chatLink(page, 'one').click();
  await shows(page, { messages: ['hi', 'hi'], draft: '' });
  expect(await page.getByRole('tab').count()).toBe(2);
  await page.getByRole('tab', { name: 'New chat' }).click();
  await shows(page, { messages: [], draft: 'a long first prompt' });
});
