import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testCli } from '../support/cli.js';
import { testScript } from '../support/test-script.js';
import { eventually, newContext } from './support/browser.js';
import { chatLink, choose, paneOf, promptBox, send, shows } from './support/screen.js';
import { testSite } from './support/site.js';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

test('a first prompt makes a chat as chosen, and its permission is asked and allowed', async () => {
  const site = await testSite();
  const page = await site.open();
  await page.getByText('No chats yet').waitFor();
  await page.getByLabel('Harness').selectOption('demo');
  await page.getByLabel('Permissions').selectOption('approve-reads');
  await page.getByLabel('Folder', { exact: true }).fill(site.home);
  await send(page, 'three little words');

  await shows(page, { permissions: ['Count the words in your prompt'], draft: '', running: true });
  await chatLink(page, /Needs permission.*three little words/).waitFor();
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.getByText('The tool counted 3 words.').waitFor();
  await shows(page, { permissions: [], running: false });
  const { sessions } = await site.client.request('_acpmux/sessions', {});
  expect(sessions).toMatchObject([{ harness: 'demo', policy: 'approve-reads', cwd: site.home }]);
});

test('the keyboard denies a request, which shows its command with nothing hidden', async () => {
  const rawInput = { command: '\u200fecho \u202egnp.sh' };
  const site = await testSite({
    script: async (turn) => turn.say(await turn.ask({ toolCallId: 't', title: 'Run', rawInput })),
  });
  const page = await site.open();
  await send(page, 'go');
  await page
    .getByRole('region', { name: 'Permission request' })
    .getByText('‹U+200f›echo ‹U+202e›gnp.sh')
    .waitFor();
  await page.keyboard.press('Alt+X');
  await shows(page, { messages: ['go', 'denied'] });
});

test('a first prompt that is refused comes back with the reason', async () => {
  const site = await testSite();
  const page = await site.open();
  await page.getByLabel('Folder', { exact: true }).fill('not/absolute');
  await send(page, 'hello');
  await shows(page, { draft: 'hello', notSent: true, messages: [] });
  expect(await page.getByRole('alert').innerText()).toContain('absolute path');
  expect(await page.getByLabel('Folder', { exact: true }).inputValue()).toBe('not/absolute');
});

test('prompts queue behind a turn, can be removed, and run once it is stopped', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one') });
  for (const text of ['wait', 'unwanted', 'wanted']) await send(page, text);
  const queue = page.getByRole('list', { name: 'Queued prompts' }).getByRole('listitem');
  await eventually(() => queue.count()).toBe(2);
  await queue.first().getByRole('button').click();
  await eventually(() => queue.count()).toBe(1);
  await page.getByRole('button', { name: 'Stop' }).click();
  await shows(page, { messages: ['wait', 'waiting', 'wanted', 'wanted'], running: false });
  await page.getByText('The turn was cancelled.').waitFor();
});

test('mode, model, options and policy reach the chat', async () => {
  const site = await testSite();
  const chat = await site.chat('one', 'hi');
  const page = await site.open({ chat });
  await page.getByLabel('Mode', { exact: true }).selectOption('plan');
  await page.getByLabel('Model').selectOption('large');
  await page.getByLabel('Verbose').click();
  await page.getByLabel('Permissions').selectOption('deny-all');
  await eventually(() => page.getByLabel('Permissions').inputValue()).toBe('deny-all');
  await eventually(() => page.getByLabel('Verbose').isChecked()).toBe(true);
  await send(page, 'settings');
  await page.getByText('{"mode":"plan","model":"large","verbose":true}').waitFor();
});

test('slash commands are suggested and completed', async () => {
  const availableCommands = ['review', 'compact', 'preview'].map((name) => ({
    name,
    description: '',
  }));
  const site = await testSite({
    script: (turn) =>
      turn.update({ sessionUpdate: 'available_commands_update', availableCommands }),
  });
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  await promptBox(page).fill('/rev');
  const offered = page.getByRole('listbox', { name: 'Commands' }).getByRole('option');
  await eventually(() => offered.allTextContents()).toEqual(['/review ', '/preview ']);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await shows(page, { draft: '/preview ' });
  expect(site.ran).toEqual(['hi']);
});

test('a pasted image goes with the prompt, and a file that is none is refused', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  const paste = (name, type) =>
    promptBox(page).evaluate(
      (box, [name, type, base64]) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.fromBase64(base64)], name, { type }));
        box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      },
      [name, type, PIXEL],
    );
  await paste('notes.pdf', 'application/pdf');
  await page.getByText('notes.pdf is not a PNG').waitFor();
  await paste('dot.png', 'image/png');
  await eventually(() => page.getByAltText('Attachment 1').evaluate((it) => it.naturalWidth)).toBe(
    1,
  );
  await send(page, 'blocks');
  await page.getByText(PIXEL).waitFor();
  expect(await page.getByAltText('Attachment 1').count()).toBe(0);
});

test('thoughts, plans, diffs, code and the whole of a long output can be read', async () => {
  const site = await testSite({
    async script(turn) {
      turn.think('First line\nand a second');
      turn.update({
        sessionUpdate: 'plan',
        entries: [{ content: 'Step', status: 'completed', priority: 'low' }],
      });
      const content = [
        { type: 'diff', path: '/a.ts', oldText: 'same\nold\n', newText: 'same\nnew\n' },
      ];
      turn.update({
        sessionUpdate: 'tool_call',
        toolCallId: 'e',
        title: 'Edit',
        status: 'completed',
        content,
      });
      turn.say('| a |\n|---|\n| **b** &amp; `<c>` |\n\n```js\nconst x = 1;\n```');
      await testScript({ ...turn, text: 'output 40000' });
    },
  });
  const pane = paneOf(await site.open({ chat: await site.chat('one', 'go') }));
  await pane.getByText('1 of 1').waitFor();
  expect(await pane.locator('[data-kind=removed], [data-kind=added]').allTextContents()).toEqual([
    'old',
    'new',
  ]);
  expect(await pane.getByRole('cell').innerHTML()).toBe(
    '<strong>b</strong> &amp; <code>&lt;c&gt;</code>',
  );
  expect(await pane.locator('.hljs-keyword').textContent()).toBe('const');
  await pane.getByRole('button', { name: 'First line' }).click();
  expect(await pane.locator('.thought').textContent()).toBe('First line\nand a second');
  await pane.getByRole('button', { name: 'Big' }).click();
  await pane.getByRole('button', { name: 'Fetch the rest' }).click();
  await pane.getByRole('button', { name: 'Show the other' }).click();
  expect(await pane.locator('.output').textContent()).toHaveLength(40_000);
});

test('a tool’s output is shown without a terminal’s colours or an adapter’s fence', async () => {
  const text = '```console\n\u001b[32m3 passed\u001b[0m\n```';
  const content = [{ type: 'content', content: { type: 'text', text } }];
  const site = await testSite({
    script: ({ update }) =>
      update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Test', content }),
  });
  const pane = paneOf(await site.open({ chat: await site.chat('one', 'go') }));
  await pane.getByRole('button', { name: 'Test' }).click();
  expect(await pane.locator('.output').textContent()).toBe('3 passed');
});

test('a chat is renamed, stopped and deleted', async () => {
  const site = await testSite();
  await site.chat('taken');
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  await choose(page, 'Chat menu', 'Rename');
  const name = page.getByRole('dialog').getByLabel('Name');
  await name.fill('taken');
  await name.press('Enter');
  await page.getByText('A chat is named "taken" already').waitFor();
  await name.fill('this/that');
  await name.press('Enter');
  await page.getByText(/^That name will not do: a name cannot hold a slash/).waitFor();
  await name.fill('better');
  await name.press('Enter');
  await page.getByRole('tab', { name: 'better' }).waitFor();

  await choose(page, 'Chat menu', 'Stop the agent');
  await chatLink(page, /Stopped.*better/).waitFor();
  await choose(page, 'Chat menu', 'Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('tab', { name: 'New chat' }).waitFor();
  await chatLink(page, 'better').waitFor({ state: 'detached' });
});

test('a chat that is deleted elsewhere says so, and its draft can be taken along', async () => {
  const site = await testSite();
  const sessionId = await site.chat('one', 'hi');
  const page = await site.open({ chat: sessionId });
  await shows(page, { messages: ['hi', 'hi'] });
  await promptBox(page).fill('half a thought');
  await site.client.request('_acpmux/kill', { sessionId, purge: true });
  await page.getByRole('button', { name: 'Take the draft to a new chat' }).click();
  await shows(page, { messages: [], draft: 'half a thought' });
});

test('the list is filtered by words and by folder, and opened from the keyboard', async () => {
  const site = await testSite();
  await site.chat('apple (1)', 'in apple');
  await site.chat('apple (2)');
  await site.client.newChat({ name: 'pear', cwd: '/srv/orchard' });
  const page = await site.open();
  const titles = () => page.locator('.chat-link .title').allTextContents();
  await page.getByLabel('Project folder').selectOption('/srv/orchard');
  await eventually(titles).toEqual(['pear']);
  await page.getByLabel('Project folder').selectOption('');
  await page.keyboard.press('Control+K');
  await page.keyboard.type('( APP');
  await eventually(titles).toEqual(['apple (2)', 'apple (1)']);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.keyboard.type('typed at once');
  await shows(page, { messages: ['in apple', 'in apple'], draft: 'typed at once' });
});

test('a turn that ends in a tab at the back leaves its chat unread until it is shown', async () => {
  const ending = new EventTarget();
  const site = await testSite({ script: () => once(ending, 'end') });
  const page = await site.open({ chat: await site.chat('slow') });
  await send(page, 'go');
  await eventually(() => site.ran).toEqual(['go']);
  await page.keyboard.press('Alt+T');
  // Its answer comes after the daemon has heard that the first tab is hidden.
  await page.getByRole('option', { name: 'Default (script)' }).waitFor({ state: 'attached' });
  ending.dispatchEvent(new Event('end'));
  await chatLink(page, /slow.*Unread/).waitFor();
  await page.keyboard.press('Alt+BracketLeft');
  await chatLink(page, /Unread/).waitFor({ state: 'detached' });
});

test('a peer’s chat is listed with its host, and can be prompted', async () => {
  const far = await testSite();
  await far.chat('remote work', 'hi');
  const token = readFileSync(`${far.home}/token`, 'utf8');
  const site = await testSite({
    config: { peers: { attic: { url: far.origin.replace('http', 'ws'), token: token.trim() } } },
  });
  const page = await site.open();
  await chatLink(page, /remote work.*attic/).click();
  await send(page, 'from afar');
  await shows(page, { messages: ['hi', 'hi', 'from afar', 'from afar'] });
});

test('at phone width the list and the chat take turns, and nothing runs off the screen', async () => {
  const site = await testSite({ context: { viewport: { width: 375, height: 700 } } });
  await site.chat('one', 'x'.repeat(300));
  const page = await site.open();
  await page.getByRole('button', { name: 'Show chats' }).click();
  await chatLink(page, 'one').click();
  await shows(page, { messages: ['x'.repeat(300), 'x'.repeat(300)] });
  expect(await chatLink(page, 'one').isVisible()).toBe(false);
  const rightmost = await paneOf(page)
    .locator('.row, textarea, [type=submit], header > button')
    .evaluateAll((all) => Math.max(...all.map((it) => it.getBoundingClientRect().right)));
  expect(rightmost).toBeLessThanOrEqual(375);
});

test('with no agent installed, a first prompt goes to the demo, and the page says why', async () => {
  const cli = testCli();
  writeFileSync(`${cli.home}/config.json`, '{"websocket": {"listen": "127.0.0.1:0"}}');
  const page = await (await newContext()).newPage();
  await page.goto((await cli.json('web', '--no-open')).url);
  await page.getByText('claude, is not installed').waitFor();
  await send(page, 'hello');
  await page.getByText('I am the demo agent').waitFor();
});

test('settings or commands that an agent gets wrong leave the rest of the page working', async () => {
  const updates = {
    options: {
      sessionUpdate: 'config_option_update',
      configOptions: [{ id: 'x', type: 'select' }],
    },
    commands: { sessionUpdate: 'available_commands_update', availableCommands: [{ id: 'x' }] },
  };
  const site = await testSite({
    script: ({ text, update, say }) => (updates[text] ? update(updates[text]) : say('gone')),
  });
  const page = await site.open({ chat: await site.chat('one', 'options', 'commands') });
  await shows(page, { messages: ['options', 'commands'] });
  await send(page, '/go');
  await paneOf(page).getByText('gone').waitFor();
});

test('a request that only names a file shows its path', async () => {
  const locations = [{ path: '/srv/keys.txt', line: 3 }];
  const site = await testSite({
    script: ({ ask }) => ask({ toolCallId: 't', title: 'Read a file', locations }),
  });
  const page = await site.open();
  await send(page, 'go');
  const card = page.getByRole('region', { name: 'Permission request' });
  expect(await card.textContent()).toContain('/srv/keys.txt:3');
});
