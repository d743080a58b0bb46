import { describe, expect, onTestFinished, test } from 'vitest';
import { daemonProcess, ranIn, testHome } from '../support/test-daemon.js';
import { eventually } from './support/browser.js';
import { chatLink, promptBox, send, shows } from './support/screen.js';
import { besideDaemon, testSite } from './support/site.js';

/** How many prompts the page's IndexedDB holds. */
const journalled = (page) =>
  page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    if ((await indexedDB.databases()).length === 0) return 0;
    const database = await done(indexedDB.open('statechat'));
    return done(database.transaction('journal').objectStore('journal').count());
  });

/** Leaves a prompt waiting in a page whose daemon has stopped. */
async function strand(site, page) {
  await shows(page, { messages: ['hi', 'hi'] });
  await site.stop();
  await send(page, 'stranded');
  await shows(page, { reconnecting: true });
  await eventually(() => journalled(page)).toBe(1);
}

/** The worker lingers after its last page. Without it, only IndexedDB can still hold a prompt. */
async function endWorkers(context) {
  const session = await context.browser().newBrowserCDPSession();
  const workers = async () =>
    (await session.send('Target.getTargets')).targetInfos.filter(
      ({ type }) => type === 'shared_worker',
    );
  for (const { targetId } of await workers())
    await session.send('Target.closeTarget', { targetId }).catch(() => {});
  await eventually(workers).toEqual([]);
}

async function expectDeliveredOnce(site, page) {
  await shows(page, { messages: ['hi', 'hi', 'stranded', 'stranded'], draft: '', notSent: false });
  await eventually(() => journalled(page)).toBe(0);
  expect(site.ran).toEqual(['hi', 'stranded']);
}

test('a prompt sent to a daemon that is then killed runs once after its restart', async () => {
  const home = testHome({ defaultHarness: 'bot' });
  const daemon = await daemonProcess(home);
  const site = await besideDaemon(home);
  const page = await site.context.newPage();
  const opened = page.waitForEvent('websocket');
  await page.goto(await site.link({ chat: await site.chat('one', 'hi') }));
  await shows(page, { messages: ['hi', 'hi'] });

  const written = (await opened).waitForEvent('framesent', ({ payload }) =>
    payload.includes('in mid-send'),
  );
  // Stopped, it takes the bytes and never reads them.
  process.kill(daemon.pid, 'SIGSTOP');
  onTestFinished(() => daemon.stop('SIGKILL'));
  await send(page, 'in mid-send');
  await written;
  await daemon.stop('SIGKILL');
  await shows(page, { messages: ['hi', 'hi', 'in mid-send'], reconnecting: true, notSent: false });
  await page.getByText('statechat daemon start').waitFor();

  await daemonProcess(home);
  await shows(page, { messages: ['hi', 'hi', 'in mid-send', 'in mid-send'], reconnecting: false });
  expect(ranIn(home)).toEqual(['hi', 'in mid-send']);
  expect(await page.getByText('statechat daemon start').count()).toBe(0);
});

describe('a prompt that came back, though the daemon had taken it,', () => {
  /** The page hears nothing from its prompt on, and has no connection until `reconnect`. */
  async function returnedInDoubt() {
    const site = await testSite();
    await site.chat('other', 'elsewhere');
    let isCut = false;
    let hasCut = false;
    await site.context.clock.install();
    await site.context.routeWebSocket(/./, (socket) => {
      if (isCut) return socket.close();
      const server = socket.connectToServer();
      socket.onMessage((frame) => {
        if (!hasCut && frame.includes('deploy')) isCut = hasCut = true;
        server.send(frame);
      });
      server.onMessage((frame) => (isCut ? socket.close() : socket.send(frame)));
    });
    const page = await site.open({ chat: await site.chat('one', 'hi') });
    await shows(page, { messages: ['hi', 'hi'] });
    await send(page, 'deploy');
    await shows(page, { reconnecting: true });
    await page.clock.fastForward(30_000);
    await shows(page, { draft: 'deploy', notSent: true });
    const reconnect = async () => {
      isCut = false;
      await page.clock.fastForward(5000);
    };
    return { site, page, reconnect };
  }

  test('runs once if it is sent again after a reload', async () => {
    const { site, page, reconnect } = await returnedInDoubt();
    await page.reload();
    await shows(page, { draft: 'deploy' });
    await promptBox(page).press('Enter');
    await shows(page, { draft: '', reconnecting: true });
    await reconnect();
    await send(page, 'next');

    await eventually(() => site.ran).toEqual(['elsewhere', 'hi', 'deploy', 'next']);
  });

  test('is saved as it comes back, since a page that crashes gets no event', async () => {
    const { page } = await returnedInDoubt();
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).toMatch('deploy');
  });

  test('outlasts a reload on another chat, and leaves the draft once its own shows it', async () => {
    const { page, reconnect } = await returnedInDoubt();
    await chatLink(page, 'other').click();
    await page.reload();
    await reconnect();
    await chatLink(page, 'one').click();

    await page.getByText('delivered after all').waitFor();
    await shows(page, { messages: ['hi', 'hi', 'deploy', 'deploy'], draft: '' });
  });
});

test('a prompt that comes back after its tab was closed gets a tab, which outlasts a reload', async () => {
  const site = await testSite();
  await site.context.clock.install();
  const page = await site.open({ chat: await site.chat('one', 'hi') });
  await strand(site, page);
  await page.getByRole('button', { name: 'Close the tab' }).click();
  await page.clock.fastForward(30_000);
  await page.getByRole('button', { name: 'Show it' }).waitFor();
  await shows(page, { draft: '' });
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).toMatch('stranded');

  await site.start();
  await page.reload();
  await chatLink(page, 'one').click();
  await shows(page, { messages: ['hi', 'hi'], draft: 'stranded', notSent: true });
  expect(await page.getByRole('tab').count()).toBe(2);
});

const HOSTS = {
  'a SharedWorker': () => {},
  'no SharedWorker': () => delete globalThis.SharedWorker,
  'a SharedWorker that fails to start': () => {
    globalThis.SharedWorker = class {
      port = {};
      constructor() {
        queueMicrotask(() => this.onerror());
      }
    };
  },
};

describe.each(Object.entries(HOSTS))('with %s', (_, arrange) => {
  test('a prompt survives closing the only tab in mid-send', async () => {
    const site = await testSite();
    await site.context.addInitScript(arrange);
    const chat = await site.chat('one', 'hi');
    const page = await site.open({ chat });
    await strand(site, page);
    await page.close();
    await endWorkers(site.context);
    await site.start();
    await expectDeliveredOnce(site, await site.open({ chat }));
  });
});

test('the prompt of a tab that crashes is sent by one that is still open', async () => {
  const site = await testSite();
  const chat = await site.chat('one', 'hi');
  const [other, page] = [await site.open({ chat }), await site.context.newPage()];
  // A page that never hears `pagehide` leaves as one that crashes does, without a word.
  await page.addInitScript(() =>
    addEventListener('pagehide', (event) => event.stopImmediatePropagation()),
  );
  await page.goto(await site.link({ chat }));
  await strand(site, page);
  await page.close();
  await site.start();
  await expectDeliveredOnce(site, other);
});
