import type { Page } from 'playwright-core';
import { timed } from '../stats.js';

const SHOWN = '.pane:not([inert])';

/** Resolves once the last row in the front tab holds these words, and has been painted. */
export function lastRowHas(page: Page, words: string): Promise<void> {
  return page.evaluate(
    async ([shown, words]) => {
      const last = () => [...document.querySelectorAll(`${shown} .row`)].at(-1);
      while (!last()?.textContent.includes(words)) await new Promise(requestAnimationFrame);
      await scheduler.postTask(() => {});
    },
    [SHOWN, words] as const,
  );
}

export async function goTo(page: Page, hash: string): Promise<void> {
  await page.evaluate((hash) => location.assign(hash), hash);
}

/** Shows a chat in the front tab, and gives the time until its last words are painted. */
export function show(page: Page, chat: string, lastWords: string): Promise<number> {
  return timed(async () => {
    await goTo(page, `#chat=${chat}`);
    await lastRowHas(page, lastWords);
  });
}

/** Puts text in the prompt box, as a paste does. */
export function paste(page: Page, text: string): Promise<void> {
  return page.locator(`${SHOWN} textarea`).evaluate((box, text) => {
    // React hears only of a value that was not set through the element's own property.
    Reflect.set(HTMLTextAreaElement.prototype, 'value', text, box);
    box.dispatchEvent(new InputEvent('input', { bubbles: true, inputType: 'insertFromPaste' }));
  }, text);
}

/** Clicks the first button that matches, whenever there is one, until the row with these words shows. */
export function keepClicking(page: Page, button: string, lastWords: string): Promise<void> {
  return page.evaluate(
    ([shown, button, words]) =>
      new Promise<void>((resolve) => {
        const clicked = new WeakSet<Element>();
        const look = (): void => {
          const next = document.querySelector<HTMLElement>(`${shown} ${button}`);
          if (next && !clicked.has(next)) clicked.add(next) && next.click();
          if (![...document.querySelectorAll(`${shown} .row`)].at(-1)?.textContent.includes(words))
            return;
          observer.disconnect();
          resolve();
        };
        const observer = new MutationObserver(look);
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
        look();
      }),
    [SHOWN, button, lastWords] as const,
  );
}

/** Asks for older turns until there are none. */
export function pageToStart(page: Page): Promise<void> {
  return page.evaluate(async (shown) => {
    const older = () => document.querySelector<HTMLElement>(`${shown} .older`);
    for (let button = older(); button; button = older()) {
      button.click();
      await new Promise(requestAnimationFrame);
    }
  }, SHOWN);
}

/** Resolves once so many elements match, and have been painted. */
export function untilCount(page: Page, selector: string, count: number): Promise<void> {
  return page.evaluate(
    async ([selector, count]) => {
      do await new Promise(requestAnimationFrame);
      while (document.querySelectorAll(selector).length !== count);
      await scheduler.postTask(() => {});
    },
    [selector, count] as const,
  );
}
