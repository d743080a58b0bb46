import { chromium } from 'playwright-core';
import { chromiumOptions } from './page/chromium.js';
import { showcase } from './page/showcase.js';

const { engine, chat } = await showcase();
const browser = await chromium.launch(chromiumOptions());
try {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 920 },
    deviceScaleFactor: 1.5,
  });
  const save = (name: string) =>
    page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });

  await page.goto((await engine.link({ chat })).url);
  await page.locator('.hljs-keyword').first().waitFor();
  await page.getByText('7 chats').waitFor();
  await save('chat');

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('button', { name: 'Lifecycle' }).click();
  await page.getByText('The chat is waiting for').waitFor();
  await page.mouse.move(0, 0);
  await save('inspector');
} finally {
  await browser.close();
  await engine.close();
}
