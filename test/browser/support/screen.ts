import { expect } from 'vitest';
import { PATIENCE_MS } from './browser.js';

/** The tab that is in front. */
export const paneOf = (page) => page.locator('[role=tabpanel]:not([inert])');

export const promptBox = (page) => paneOf(page).getByRole('textbox', { name: 'Prompt' });

export async function send(page, text) {
  await promptBox(page).fill(text);
  await promptBox(page).press('Enter');
}

export const chatLink = (page, name) =>
  page.getByRole('listbox', { name: 'Chats' }).getByRole('option', { name });

export async function choose(page, menu, item) {
  await page.getByRole('button', { name: menu }).click();
  await page.getByRole('menuitem', { name: item }).click();
}

/** What a pane's DOM holds, in the terms of the kit's `Screen`. */
export function screenOf(pane) {
  return pane.evaluate((element) => {
    const texts = (selector) => [...element.querySelectorAll(selector)].map((it) => it.textContent);
    return {
      messages: [
        ...texts('[data-kind=message]:not([data-pending]) .said'),
        ...texts('.queue bdi'),
        ...texts('[data-pending] .said'),
      ],
      permissions: texts('.permission h3'),
      draft: element.querySelector('textarea')?.value,
      running: texts('button').some((text) => text.trim() === 'Stop'),
      notSent: texts('[role=alert]').some((text) => text.startsWith('Not sent')),
      reconnecting: texts('.send-note').some((text) => text.startsWith('Reconnecting')),
    };
  });
}

/** Waits until the tab in front shows these parts of a screen. */
export function shows(page, expected) {
  return expect
    .poll(() => screenOf(paneOf(page)), { timeout: PATIENCE_MS, interval: 20 })
    .toMatchObject(expected);
}
