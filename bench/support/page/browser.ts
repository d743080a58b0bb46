import { type Browser, chromium, type Page } from 'playwright-core';
import { chromiumOptions } from '../../../scripts/page/chromium.js';
import type { Bench } from '../bench.js';

export interface OpenPage {
  browser: Browser;
  page: Page;
}

/** The built page, in a browser that closes with the section. */
export async function openPage(bench: Bench, link: string): Promise<OpenPage> {
  const browser = await chromium.launch(chromiumOptions());
  bench.defer(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(300_000);
  // The TypeScript loader wraps named functions in this, those that are sent to the page included.
  await context.addInitScript('globalThis.__name = (it) => it');
  const page = await context.newPage();
  await page.goto(link);
  return { browser, page };
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds: on the clock, and on the thread's CPU clock. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** Reports the longest task of the page's main thread during some work, from Chromium's own trace. */
export async function reportLongestTask(
  bench: Bench,
  label: string,
  { browser, page }: OpenPage,
  work: () => Promise<unknown>,
): Promise<void> {
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  await work();
  const events: TraceEvent[] = JSON.parse(`${await browser.stopTracing()}`).traceEvents;
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid}/${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === 'CrRendererMain').map(threadOf));
  const tasks = events.filter((it) => it.name === 'RunTask' && main.has(threadOf(it)));
  if (tasks.length === 0) throw new Error('The trace holds no tasks.');
  const longestMs = (clock: 'dur' | 'tdur'): number =>
    tasks.reduce((most, it) => Math.max(most, it[clock] ?? 0), 0) / 1000;
  bench.target(`${label}: longest task`, longestMs('dur'), 'ms', { atMost: 50 });
  bench.report(`${label}: most CPU time in one task`, longestMs('tdur'), 'ms');
}

export interface Switch {
  /** Of the frames after the click, the first in which the chat's last words are in sight. */
  frames: number;
  /** From the click until the page had drawn that frame. */
  ms: number;
}

/** Clicks a chat in the list just as a frame begins, so that no time goes on waiting for the first. */
export function switchTo(page: Page, chat: string, lastWords: string): Promise<Switch> {
  return page.evaluate(
    async ([chat, lastWords]) => {
      const afterPaint = () =>
        new Promise((resolve) => scheduler.postTask(resolve, { priority: 'user-blocking' }));
      const isInSight = () => {
        const log = document.querySelector('[role=log]');
        const row = [...(log?.querySelectorAll('.row') ?? [])].at(-1);
        if (!log || !row?.textContent.includes(lastWords)) return false;
        const { top, bottom } = log.getBoundingClientRect();
        const end = row.getBoundingClientRect().bottom;
        return end > top && end <= bottom;
      };
      const link = document.querySelector<HTMLElement>(`a[href="#chat=${chat}"]`)!;
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      link.click();
      for (let frames = 1; ; frames++) {
        await afterPaint();
        if (isInSight()) return { frames, ms: performance.now() - start };
        await new Promise(requestAnimationFrame);
      }
    },
    [chat, lastWords] as const,
  );
}
