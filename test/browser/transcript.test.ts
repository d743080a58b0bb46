import { once } from 'node:events';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TAB_PAGE_RECORDS } from '../../src/model/client/limits.js';
import { tempDir } from '../support/temp-dir.js';
import { agentHomes } from '../transcripts/support/hubs.js';
import { claudeChat, jsonl } from '../transcripts/support/lines.js';
import { eventually } from './support/browser.js';
import { chatLink, choose, paneOf, send, shows } from './support/screen.js';
import { testSite } from './support/site.js';

const GIB = 2 ** 30;

const scrollerOf = (page) => paneOf(page).getByRole('log');
const fromEnd = (page) =>
  scrollerOf(page).evaluate((it) => Math.round(it.scrollHeight - it.scrollTop - it.clientHeight));
const frames = (page, count = 4) =>
  page.evaluate(async (count) => {
    for (let left = count; left > 0; left--) await new Promise(requestAnimationFrame);
  }, count);

/** The text and the height on screen of the last prompt or paragraph that is in sight. */
const landmark = (page) =>
  scrollerOf(page).evaluate((log) => {
    const { bottom } = log.getBoundingClientRect();
    const prompt = [...log.querySelectorAll('.bubble .said > div, .markdown p')].findLast(
      (it) => it.getBoundingClientRect().bottom < bottom - 30,
    );
    return { text: prompt.textContent, top: Math.round(prompt.getBoundingClientRect().top) };
  });

/** Opens a chat over a socket on which the requests for older pages wait to be let through. */
async function openHoldingOlder(site, chat) {
  const held = [];
  await site.context.routeWebSocket(/./, (socket) => {
    const daemon = socket.connectToServer();
    socket.onMessage((frame) =>
      frame.includes('beforeSeq') ? held.push(() => daemon.send(frame)) : daemon.send(frame),
    );
  });
  return { page: await site.open({ chat }), held };
}

async function expectOlderWithoutAJump({ page, held }, slackPx = 1) {
  await page.getByRole('button', { name: 'Load older turns' }).waitFor({ state: 'attached' });
  await frames(page);
  await scrollerOf(page).evaluate((it) => it.scrollTo(0, 0));
  await eventually(() => held.length).toBeGreaterThan(0);
  await frames(page);
  const before = await landmark(page);
  await eventually(() => {
    held.shift()?.();
    return page.getByText('Loading older turns…').count();
  }).toBe(0);
  await frames(page);
  expect(await scrollerOf(page).evaluate((it) => it.scrollTop)).toBeGreaterThan(0);
  const after = await scrollerOf(page).getByText(before.text, { exact: true }).boundingBox();
  expect(Math.abs(after.y - before.top)).toBeLessThanOrEqual(slackPx);
}

test('a transcript of 4 GiB opens at its end, is followed, and pages back without a jump', async () => {
  const { homes, writeClaude } = agentHomes();
  const claude = claudeChat({ sessionId: 'huge' });
  const file = writeClaude('huge', jsonl(claude.turn('the beginning')));
  // A hole takes no room on the disk, and is read as one very long line.
  truncateSync(file, 4 * GIB);
  appendFileSync(
    file,
    `\n${jsonl(Array.from({ length: 5000 }, (_, n) => claude.turn(`turn ${n}`)).flat())}`,
  );
  const site = await testSite({ transcripts: homes });
  const opened = await openHoldingOlder(site, 'huge');
  const { page } = opened;

  await page.getByText('re: turn 4999').waitFor();
  appendFileSync(file, jsonl(claude.turn('just now')));
  await page.getByText('re: just now').waitFor();
  await eventually(() => fromEnd(page)).toBeLessThanOrEqual(2);
  await expectOlderWithoutAJump(opened);
  await expectOlderWithoutAJump(opened);
  expect(await page.locator('.row').count()).toBeLessThan(60);
});

test('a row that an older page makes longer does not move the rows below it', async () => {
  const site = await testSite({
    script(turn) {
      if (turn.text !== 'long') return turn.say(`re: ${turn.text}`);
      // The first page begins in the last line of this message.
      for (let line = 0; line < 40; line++) turn.say(`line ${line}\n`);
      turn.say('.'.repeat(300_000).replace(/.*/, (dots) => `[dots]: /${dots}\n`));
      turn.say('\nthe last line');
    },
  });
  const chat = await site.chat(
    'one',
    'long',
    ...Array.from({ length: 20 }, (_, n) => `short ${n}`),
  );
  await expectOlderWithoutAJump(await openHoldingOlder(site, chat));
});

test('paging back through one very long message keeps its line in place', async () => {
  const site = await testSite({
    script({ say }) {
      for (let line = 0; line < 8000; line++) say(`line ${`${line}`.padStart(60, '0')}\n\n`);
    },
  });
  await expectOlderWithoutAJump(await openHoldingOlder(site, await site.chat('one', 'go')), 32);
});

test('a stream is followed until the person scrolls up, and again from the end', async () => {
  const stream = new EventTarget();
  const site = await testSite({
    async script(turn) {
      if (turn.text !== 'stream') return;
      for (let batch = 0; batch < 3; batch++) {
        for (let line = 0; line < 400; line++) turn.say(`batch ${batch}, line ${line}\n\n`);
        if (batch < 2) await once(stream, 'more');
      }
    },
  });
  const page = await site.open({ chat: await site.chat('one') });
  await send(page, 'stream');
  await page.getByText('batch 0, line 399').waitFor();
  await eventually(() => fromEnd(page)).toBeLessThanOrEqual(2);

  await scrollerOf(page).hover();
  await page.mouse.wheel(0, -300);
  await eventually(() => fromEnd(page)).toBeGreaterThanOrEqual(298);
  const topOfLine = async () => (await page.getByText('batch 0, line 380').boundingBox()).y;
  const before = await topOfLine();
  stream.dispatchEvent(new Event('more'));
  await eventually(() => fromEnd(page)).toBeGreaterThan(2000);
  expect(await topOfLine()).toBe(before);

  await page.getByRole('button', { name: 'Go to the end' }).click();
  stream.dispatchEvent(new Event('more'));
  await page.getByText('batch 2, line 399').waitFor();
  await eventually(() => fromEnd(page)).toBeLessThanOrEqual(2);
});

test('the end stays in sight when a permission card takes room', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one', 'chunks 3000') });
  await send(page, 'ask edit');
  await shows(page, { permissions: ['A tool'] });
  await eventually(() => fromEnd(page)).toBeLessThanOrEqual(2);
  expect(await page.getByRole('button', { name: 'Go to the end' }).count()).toBe(0);
});

test('an oversized record is a row that says so, and a transcript is adopted and goes on', async () => {
  const { homes, writeClaude } = agentHomes();
  const claude = claudeChat({ sessionId: 'found', cwd: tempDir() });
  writeClaude(
    'found',
    jsonl(claude.turn('before'), claude.reply('x'.repeat(9 * 2 ** 20)), claude.user('left open')),
  );
  const site = await testSite({ transcripts: homes });
  const page = await site.open();
  await chatLink(page, /before.*transcript/).click();
  await page.getByText('oversized record, 9.0 MiB').waitFor();

  await send(page, 'too soon');
  await shows(page, { draft: 'too soon', notSent: true });
  expect(await page.getByRole('alert').textContent()).toContain('in the chat’s menu');
  await choose(page, 'Chat menu', 'Adopt');
  await page.getByRole('button', { name: 'Adopt anyway' }).click();
  await page.getByRole('button', { name: 'Send', exact: true }).waitFor();
  await send(page, 'after');
  await shows(page, { messages: ['before', 're: before', 'left open', 'after', 'after'] });
});

test('artifacts are listed, shown as text or pixels, and saved, and none of them runs', async () => {
  const html = '<script>document.title = "ran"</script><svg onload="document.title = `ran`"/>';
  const site = await testSite({
    script({ update, say, text: dir }) {
      const locations = ['page.html', 'drawing.svg'].map((name) => ({ path: join(dir, name) }));
      update({
        sessionUpdate: 'tool_call',
        toolCallId: 'w',
        title: 'Write',
        kind: 'edit',
        status: 'completed',
        locations,
      });
      say(`See ${dir}/mentioned.txt`);
    },
  });
  const dir = tempDir();
  for (const name of ['page.html', 'drawing.svg', 'mentioned.txt'])
    writeFileSync(join(dir, name), html);
  const tab = await site.client.newChat({ cwd: dir });
  await tab.prompt(dir).result;
  const page = await site.open({ chat: tab.view.chat });
  await page.getByRole('button', { name: 'Artifacts' }).click();
  const dialog = page.getByRole('dialog');
  expect(await dialog.getByRole('button', { name: 'mentioned.txt' }).isDisabled()).toBe(true);

  for (const name of ['page.html', 'drawing.svg']) {
    await dialog.getByRole('button', { name }).click();
    await eventually(() => dialog.locator('.output').textContent()).toBe(html);
    expect(await dialog.locator('script, iframe, img, [onload]').count()).toBe(0);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      dialog.getByRole('button', { name: 'Save' }).click(),
    ]);
    expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
      name,
      html,
    ]);
    await dialog.getByRole('button', { name: 'All files' }).click();
  }
  expect(await page.title()).not.toBe('ran');
});

test('a chat whose newest page holds no row pages back until it has one', async () => {
  const site = await testSite();
  const tab = site.client.openTab(await site.chat('busy', 'hello'));
  await tab.prompt('wait').accepted;
  for (let at = 0; at <= TAB_PAGE_RECORDS; at++) await tab.prompt('queued').accepted;

  const page = await site.open({ chat: tab.view.chat });
  await eventually(() => scrollerOf(page).innerText()).toMatch('waiting');
});
