import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/client-node.js';
import { createEngine } from '../../src/index.js';
import { replayTrace, scriptedAgent } from '../../src/testing/index.js';
import { testScript } from '../support/test-script.js';
import { eventually, newContext } from './support/browser.js';
import { send, shows } from './support/screen.js';
import { testSite } from './support/site.js';

const lit = (page) =>
  page.locator('[data-lit=leaf]').evaluateAll((all) => all.map((it) => it.dataset.path));
const actor = (page, name) =>
  page.getByRole('navigation', { name: 'Actors' }).getByRole('button', { name });
const why = (page) => page.getByRole('region', { name: 'What it is waiting for' });
const event = (page, name) =>
  page.getByRole('listbox', { name: 'Events' }).getByRole('option', { name });
const upload = (page, name, buffer) =>
  page.getByLabel('A saved trace').setInputFiles({ name, mimeType: 'application/json', buffer });

const WAITING = ['hosting.serving.work.turn.running', 'hosting.serving.permissions.waiting'];
const READY = ['hosting.serving.work.ready', 'hosting.serving.permissions.none'];

/** The inspector on a chat that waits for a permission, beside another that does not. */
async function inspectAsking() {
  const site = await testSite();
  await site.chat('other', 'hi');
  const chat = await site.chat('asking');
  const page = await site.open({ chat });
  await send(page, 'ask a-secret-word');
  await shows(page, { permissions: ['A tool'] });
  await page.getByRole('button', { name: 'Lifecycle' }).click();
  await eventually(() => lit(page)).toEqual(WAITING);
  async function allow() {
    const tab = site.client.openTab(chat, { onPermission: () => 'allow' });
    await tab.until(({ status, running }) => status === 'live' && !running);
  }
  return { site, page, allow };
}

test('one click says what a chat waits for, and the chart follows it live', async () => {
  const { page, allow } = await inspectAsking();
  await why(page).getByText('an answer to the permission request "A tool"').waitFor();
  expect(await page.locator('text[data-taken=true]').allTextContents()).toContain(
    'always [hasPermissions]',
  );
  expect(await page.getByRole('complementary').textContent()).toMatch(/Context.*permissions\["/);
  expect(await actor(page, /^chat /).count()).toBe(1);

  await allow();
  await eventually(() => lit(page)).toEqual(READY);
  await why(page).getByText('a prompt', { exact: true }).waitFor();
  await event(page, /chat → agent.*turn\.ended.*busy \(\d.*\) → idle/).waitFor();
  await page.getByLabel('Chat', { exact: true }).selectOption('');
  await eventually(() => actor(page, /^chat /).count()).toBe(2);
});

test('with the daemon down, it shows a stuck prompt and counts down to its return', async () => {
  const site = await testSite();
  const page = await site.context.newPage();
  const prefetched = page.waitForEvent('requestfinished', (request) =>
    request.url().includes('chunks/inspector'),
  );
  await page.goto(await site.link({ chat: await site.chat('one', 'hi') }));
  await prefetched;
  await site.stop();
  await send(page, 'stuck');
  await shows(page, { reconnecting: true });
  await page.keyboard.press('Alt+I');

  await why(page).getByText('a connection to the daemon').waitFor();
  expect(await lit(page)).toEqual(['undelivered.waitingForConnection']);
  const secondsLeft = async () =>
    Number.parseFloat(await page.locator('[data-lit=leaf] .countdown').textContent());
  const first = await secondsLeft();
  expect(first).toBeLessThanOrEqual(30);
  await eventually(secondsLeft).toBeLessThan(first);

  await site.start();
  await actor(page, /^promptSend.*ended/).waitFor();
  await actor(page, /^chat /).waitFor();
});

test('a pause holds the moment, and the timeline goes back through earlier ones', async () => {
  const { page, allow } = await inspectAsking();
  await page.getByRole('button', { name: 'Pause' }).click();
  await allow();
  await event(page, /chat .*permission\.asked/).click();
  expect(await lit(page)).toEqual(WAITING);
  expect(await event(page, 'permission.answered').count()).toBe(0);

  await page.getByLabel('Only this actor').check();
  await page.getByLabel('Scrub').fill('0');
  await eventually(() => lit(page)).toEqual(['hosting.starting']);
  await page.getByRole('listbox', { name: 'Events' }).press('End');
  await eventually(() => lit(page)).toEqual(WAITING);
  await page.getByRole('button', { name: 'Go live' }).click();
  await eventually(() => lit(page)).toEqual(READY);
});

test('a saved trace holds no chat text, replays, and opens again however it was re-saved', async () => {
  const { page, allow } = await inspectAsking();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Save' }).click(),
  ]);
  const text = readFileSync(await download.path(), 'utf8');
  expect(text).not.toContain('a-secret-word');
  expect(replayTrace(JSON.parse(text))).toEqual({
    actors: expect.any(Number),
    steps: expect.any(Number),
  });
  await allow();

  for (const encoding of ['utf8', 'utf16le']) {
    await eventually(() => lit(page)).toEqual(READY);
    await upload(page, 'saved.json', Buffer.from(`\ufeff${text}`, encoding));
    await page.getByRole('status').getByText('saved.json').waitFor();
    await eventually(() => lit(page)).toEqual(WAITING);
    await page.getByRole('button', { name: 'Go live' }).click();
  }
  await upload(page, 'cut.json', Buffer.from(text.slice(0, 100)));
  await page.getByRole('alert').getByText('cut.json is not JSON').waitFor();
  await upload(page, 'other.json', Buffer.from('{}'));
  await page.getByRole('alert').getByText('This is not a statechat trace').waitFor();
});

test('a client that asks to be inspected is in the tree, and its stale events are marked', async () => {
  const site = await testSite();
  const chat = await site.chat('one', 'hi');
  const page = await site.open({ inspector: true });
  const client = await connect({ home: site.home, name: 'my-script', inspect: true });
  onTestFinished(() => client.close());
  const tab = client.openTab(chat);
  await tab.ready();
  await page.getByRole('heading', { name: 'my-script' }).waitFor();
  tab.actor.send({ type: 'records.missed', chat: 'a-chat-that-it-has-left' });
  await event(page, /records\.missed.*dropped/).waitFor();
});

test('an embedder gets the inspector with one option, and its own tabs are in it', async () => {
  const engine = await createEngine({
    inspector: true,
    agents: { bot: scriptedAgent(testScript) },
  });
  onTestFinished(() => engine.close());
  await (await engine.client.newChat()).prompt('wait').accepted;
  const page = await (await newContext()).newPage();
  await page.goto((await engine.link()).url);
  await actor(page, /^promptSend.*following/).waitFor();
  await actor(page, /^agent.*busy/).click();
  expect(await lit(page)).toEqual(['alive.busy']);
});
