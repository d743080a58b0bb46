import { screenOf } from './screen.js';

/** Carries the page's WebSocket over the kit's faulty network. */
function bridge(socket, dial) {
  const dialling = new AbortController();
  const channel = Promise.resolve(dial(dialling.signal));
  const withChannel = (use) => void channel.then(use, () => socket.close());
  withChannel((it) =>
    it.listen({
      frame: (text) => socket.send(text),
      closed: () => void socket.close().catch(() => {}),
    }),
  );
  socket.onMessage((frame) => withChannel((it) => it.send(frame)));
  const hangUp = () => {
    dialling.abort();
    withChannel((it) => it.close());
  };
  socket.onClose(hangUp);
  return hangUp;
}

/** Stops the page's timers, and leaves it its frames. */
async function stopTime(context) {
  await context.addInitScript(() => {
    globalThis.realFrames = { requestAnimationFrame, cancelAnimationFrame };
  });
  await context.clock.install({ time: 0 });
  await context.clock.pauseAt(Date.UTC(2030, 0));
  await context.addInitScript(() => Object.assign(globalThis, globalThis.realFrames));
}

/** The kit's driver, on the built page: it acts with the mouse and keys, and reads only the DOM. */
export const domUi =
  ({ context, link }) =>
  async ({ dial }) => {
    await stopTime(context);
    const page = await context.newPage();
    const hangUps = [];
    await page.routeWebSocket(/./, (socket) => hangUps.push(bridge(socket, dial)));
    await page.goto(await link());

    const names = ['one'];
    const handle = (name) => page.getByRole('tab').nth(names.indexOf(name));
    const pane = (name) => page.locator('[role=tabpanel]').nth(names.indexOf(name));
    const box = (name) => pane(name).getByRole('textbox', { name: 'Prompt' });
    const button = (name, label) => pane(name).getByRole('button', { name: label });
    async function raise(name) {
      if (!names.includes(name)) {
        names.push(name);
        await page.getByRole('button', { name: 'New chat' }).click();
      }
      if ((await handle(name).getAttribute('aria-selected')) !== 'true') await handle(name).click();
    }
    const inFront =
      (act) =>
      async (name, ...rest) => {
        await raise(name);
        return act(name, ...rest);
      };

    return {
      show: inFront(async (name, chat) => {
        if (chat === null) return;
        await page.evaluate((hash) => location.assign(hash), `#chat=${chat}`);
        await pane(name)
          .and(page.locator(`[data-chat="${chat}"]`))
          .waitFor();
      }),
      type: inFront((name, text) => box(name).fill(text)),
      send: inFront((name) => box(name).press('Enter')),
      stop: inFront((name) => button(name, 'Stop').click()),
      allow: inFront((name) => button(name, 'Allow').first().click()),
      loadOlder: inFront(async (name) => {
        for (const offer of await button(name, 'Load older turns').all()) await offer.click();
      }),
      closeTab: inFront(async (name) => {
        await page.keyboard.press('Alt+W');
        names.splice(names.indexOf(name), 1);
      }),
      read: inFront((name) => screenOf(pane(name))),
      advance: (ms) => context.clock.runFor(ms),
      async close() {
        await page.close();
        for (const hangUp of hangUps) hangUp();
      },
    };
  };
