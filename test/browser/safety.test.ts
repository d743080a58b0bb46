import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, newContext } from './support/browser.js';
import { choose, paneOf, promptBox, send, shows } from './support/screen.js';
import { configure, testSite } from './support/site.js';

const MARKUP = '<img src=x onerror=alert(1)><b>bold';

test('chat text, titles and paths stay text, and nothing in them is fetched', async () => {
  const site = await testSite({
    async script({ say, think, update, ask }) {
      const here = site.origin;
      think(MARKUP);
      update({
        sessionUpdate: 'plan',
        entries: [{ content: MARKUP, status: 'pending', priority: 'low' }],
      });
      const content = [{ type: 'diff', path: MARKUP, oldText: null, newText: MARKUP }];
      update({
        sessionUpdate: 'tool_call',
        toolCallId: 't',
        title: MARKUP,
        status: 'completed',
        content,
      });
      say(
        `${MARKUP}\n\n<script>alert(1)</script>\n\ninline ${MARKUP} ![pixel](${here}/fetched.png)\n\n`,
      );
      say(
        '[a](javascript:alert(1)) [b](java&#115;cript:alert(1)) [c]( JAVASCRIPT:alert(1)) <javascript:alert(1)>\n',
      );
      say(
        `[d](data:text/html,x) [e](/token) [f](#code=x) [g][ref] [fine](${here}/fine)\n\n[ref]: vbscript:x`,
      );
      await ask({ toolCallId: 'u', title: MARKUP, rawInput: { command: MARKUP } });
    },
  });
  const tab = await site.client.newChat({
    name: MARKUP,
    cwd: `/${MARKUP}`,
    onPermission: () => undefined,
  });
  tab.prompt(MARKUP);
  const requested = [];
  site.context.on('request', (request) => requested.push(request.url()));
  const page = await site.open({ chat: tab.view.chat });
  await shows(page, { permissions: [MARKUP] });
  await paneOf(page).getByText('<script>alert(1)</script>').waitFor();

  expect(await page.locator('#root :is(img, b, script)').count()).toBe(0);
  const links = await paneOf(page)
    .locator('a')
    .evaluateAll((all) => all.map((it) => [it.href, it.rel]));
  expect(links).toEqual(
    ['fetched.png', 'fine'].map((path) => [`${site.origin}/${path}`, 'noopener noreferrer']),
  );
  expect(await page.title()).toContain(MARKUP);
  await page.getByRole('button', { name: 'Lifecycle' }).click();
  await page.getByRole('region', { name: 'What it is waiting for' }).getByText(MARKUP).waitFor();
  expect(
    requested.filter((url) => !url.startsWith(site.origin) || /fetched|\/x$/.test(url)),
  ).toEqual([]);
});

test('the browser itself refuses markup from a string', async () => {
  const site = await testSite();
  const page = await site.open();
  site.context.removeAllListeners('console');
  const write = page.evaluate(
    (html) => document.body.insertAdjacentHTML('beforeend', html),
    MARKUP,
  );
  await expect(write).rejects.toThrow('TrustedHTML');
});

test('a link signs in one browser, leaves the address, and puts the token in no URL', async () => {
  const site = await testSite();
  const link = await site.link({ chat: await site.chat('secret plans', 'hi') });
  const urls = [];
  const page = await site.context.newPage();
  page.on('request', (request) => urls.push(request.url()));
  page.on('websocket', (socket) => urls.push(socket.url()));
  await page.goto(link);
  await shows(page, { messages: ['hi', 'hi'] });
  expect(page.url()).not.toContain('code');
  expect(urls.join()).not.toContain(readFileSync(join(site.home, 'token'), 'utf8').trim());

  const stranger = await (await newContext()).newPage();
  await stranger.goto(link);
  await stranger.getByText('That link is spent').waitFor();
  await stranger.goto(`${site.origin}/?#view=inspector`);
  await stranger.getByText('Sign in from your terminal').waitFor();
  expect(await stranger.content()).not.toContain('secret plans');

  const again = await site.context.newPage();
  await again.goto(link);
  await shows(again, { messages: ['hi', 'hi'] });
});

test('a changed token says what to do, and a new link mends it with the draft kept', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  await promptBox(page).fill('still here');
  await site.stop();
  configure(site.home, { token: 'another-token' });
  await site.start();
  await page.getByText('The daemon refused this page’s token').waitFor();
  await page.goto(await site.link());
  await shows(page, { messages: ['hi', 'hi'], draft: 'still here' });
});

test('signing out locks every browser tab, and leaves no token, draft or prompt behind', async () => {
  const site = await testSite();
  const chat = await site.chat('one', 'hi');
  const [one, two] = [await site.open({ chat }), await site.open({ chat })];
  await shows(two, { messages: ['hi', 'hi'] });
  await site.stop();
  await send(two, 'never to be sent');
  await shows(two, { reconnecting: true });
  await promptBox(two).fill('a private draft');
  await choose(one, 'Page menu', 'Sign out');
  await one.getByRole('dialog').getByRole('button', { name: 'Sign out' }).click();

  for (const page of [one, two]) {
    await page.getByText('Sign in from your terminal').waitFor();
    const stored = () =>
      page.evaluate(() => [...Object.keys(localStorage), ...Object.keys(sessionStorage)]);
    await eventually(stored).toEqual(['statechat.theme']);
  }
  await site.start();
  const page = await site.open({ chat });
  await send(page, 'back again');
  await shows(page, { messages: ['hi', 'hi', 'back again', 'back again'] });
  expect(site.ran).toEqual(['hi', 'back again']);
});

test('markdown that nests without end is shown as written, and the page goes on', async () => {
  const site = await testSite();
  const page = await site.open({ chat: await site.chat('one') });
  for (const text of [`${'- '.repeat(200)}deep`, `${'>'.repeat(5000)}deeper`]) {
    await send(page, text);
    await eventually(() => paneOf(page).locator('.markdown').last().textContent()).toBe(text);
  }
});

test('a browser that blocks storage is told so', async () => {
  const site = await testSite();
  await site.context.addInitScript(() =>
    Object.defineProperty(globalThis, 'localStorage', {
      get() {
        throw new DOMException('Access is denied', 'SecurityError');
      },
    }),
  );
  const page = await site.context.newPage();
  await page.goto(await site.link());
  await page.getByText('This browser blocks the page’s storage').waitFor();
});

test('behind a port that is forwarded from another number, the page says what to allow', async () => {
  const site = await testSite();
  const link = new URL(await site.link());
  const daemonPort = Number(link.port);
  const forwarder = createServer((near) =>
    pipeline(near, createConnection(daemonPort, '127.0.0.1'), near, () => {}),
  );
  await once(forwarder.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void forwarder.close());
  link.port = forwarder.address().port;
  const page = await site.context.newPage();
  await page.goto(link.href);
  await page.getByText('websocket.allowedOrigins').waitFor();
});

test('a link that is refused for its origin is not called spent', async () => {
  const site = await testSite();
  await site.context.route('**/token', (route) => route.fulfill({ status: 403 }));
  const page = await site.context.newPage();
  await page.goto(await site.link());
  await page.getByText(`Add ${site.origin} to websocket.allowedOrigins`).waitFor();
});
