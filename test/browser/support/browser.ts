import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { chromiumOptions } from '../../../scripts/page/chromium.js';

/** Generous, for a loaded machine: nothing waits this long unless it is failing. */
export const PATIENCE_MS = 30_000;

let launched;
afterAll(async () => (await launched)?.close());

/** A browser profile of its own. The test fails if a page throws, or tries to break its policy. */
export async function newContext(options = {}) {
  launched ??= chromium.launch(chromiumOptions());
  const context = await (await launched).newContext({
    viewport: { width: 1200, height: 800 },
    ...options,
  });
  const problems = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on('weberror', (failure) => problems.push(failure.error().message));
  context.on('console', (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) problems.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  return context;
}

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS, interval: 20 });
