import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { type Tab, type TranscriptTail, tailTranscript } from '../../../src/index.js';
import { LAST_REPLY, prompt, reply, toolUse, writeTranscript } from '../../transcripts/shapes.js';
import type { Bench } from '../bench.js';
import { timed } from '../stats.js';
import { bothSizes, check, compare, type Job, titled } from './compare.js';
import { following } from './following.js';
import { inTab, loadAll } from './long-chat.js';
import { lastRowHas, pageToStart, show } from './on-page.js';
import type { Stage } from './stage.js';

const USUAL_LINES = 10_000;
const USUAL_BURST = 5000;
const LINES_A_TURN = 5;
const ROWS_A_TURN = 3;
/** Appended one at a time, each once the one before has shown. */
const APPENDS = 50;

let turnsWritten = 0;

function turnsOf(lines: number): string {
  const turn = (at: number): string =>
    prompt(`Prompt ${at}`) + toolUse(at, 'export const retries = 3;\n'.repeat(8)) + reply('Done.');
  return Array.from({ length: lines / LINES_A_TURN }, () => turn(++turnsWritten)).join('');
}

const pathOf = ({ home }: Stage, id: string): string =>
  join(home.dir, '.codex/sessions/2026/03/01', `rollout-${id}.jsonl`);

/** Resolves once the daemon has found the file. */
async function write(stage: Stage, id: string, lines: number): Promise<void> {
  writeTranscript(pathOf(stage, id), id, turnsOf(lines), 0);
  while (!(await stage.socket.list()).some(({ sessionId }) => sessionId === id)) await delay(50);
}

/** Resolves once these are the last row's words. */
type Shown = (words: string) => Promise<unknown>;

function tabHas(tab: Tab, words: string): Promise<unknown> {
  return tab.until(({ rows }) => rows.at(-1)?.text === words);
}

function tailHas(tail: TranscriptTail, words: string): Promise<void> {
  return new Promise((resolve) => {
    const stop = tail.subscribe(({ rows }) => rows.at(-1)?.text === words && resolve(void stop()));
  });
}

/** Gives the time from appending these lines until `shown` has seen the last of them. */
function append(path: string, lines: string, shown: Shown): Promise<number> {
  const words = `Appended ${++turnsWritten}.`;
  const seen = shown(words);
  appendFileSync(path, lines + prompt('Go on') + reply(words));
  return timed(() => seen);
}

async function paging(bench: Bench, stage: Stage): Promise<void> {
  const { home, socket } = stage;
  const idOf = (lines: number): string => `lines-${lines}-long`;
  const fileOf = (lines: number): string => pathOf(stage, idOf(lines));
  const rowsOf = (lines: number): number => (lines / LINES_A_TURN) * ROWS_A_TURN + 1;
  const whole = (lines: number): string[] => ['tail', '-n', `${2 * lines}`, fileOf(lines)];
  for (const lines of bothSizes(USUAL_LINES)) await write(stage, idOf(lines), lines);

  const appended = `${APPENDS} appends, all loaded`;
  const appendEach = (lines: number, shown: Shown): Promise<number> =>
    timed(async () => {
      for (let left = APPENDS; left > 0; left--) await append(fileOf(lines), '', shown);
    });
  const showAfresh = async (lines: number, lastWords: string): Promise<Page> => {
    const page = await stage.page();
    await page.keyboard.press('Alt+W');
    await show(page, idOf(lines), lastWords);
    return page;
  };
  const read =
    (options: { lines?: number }): Job =>
    async (lines) => {
      const start = performance.now();
      const tail = await tailTranscript(fileOf(lines), options);
      while (tail.view.hasMore) await tail.loadOlder();
      await tail.numbered();
      const ms = performance.now() - start;
      check('Rows', tail.view.rows.length, rowsOf(lines));
      await tail.close();
      return ms;
    };
  await compare(
    bench,
    { usual: USUAL_LINES },
    {
      'read it whole: library': read({ lines: 20 * USUAL_LINES }),
      'statechat tail -n, all of it': async (lines) => (await home.statechat(whole(lines))).ms,
      'the same with --json': async (lines) => {
        const { ms, stdout } = await home.statechat([...whole(lines), '--json']);
        check('Rows', stdout.split('\n').length - 1, rowsOf(lines));
        return ms;
      },
      'page back to line 0: library': read({}),
      'page back to line 0: socket': (lines) =>
        inTab(socket, idOf(lines), async (tab) => {
          const ms = await timed(() => loadAll(tab));
          check('Rows', tab.view.rows.length, rowsOf(lines));
          return ms;
        }),
      'page back to line 0: page': async (lines) => {
        const page = await showAfresh(lines, LAST_REPLY);
        return timed(() => pageToStart(page));
      },
      'statechat artifacts': async (lines) =>
        (await home.statechat(['artifacts', fileOf(lines)])).ms,
    },
  );
  await compare(
    bench,
    { usual: USUAL_LINES, flat: true, once: true },
    {
      [`${appended}: library`]: async (lines) => {
        const tail = await tailTranscript(fileOf(lines), { lines: 2 * lines });
        await tail.numbered();
        return appendEach(lines, (words) => tailHas(tail, words)).finally(() => tail.close());
      },
      [`${appended}: socket`]: (lines) =>
        inTab(socket, idOf(lines), async (tab) => {
          await loadAll(tab);
          return appendEach(lines, (words) => tabHas(tab, words));
        }),
      [`${appended}: statechat tail -f`]: (lines) =>
        following(home, [...whole(lines), '-f'], async ({ prints }) => {
          await prints(LAST_REPLY);
          return appendEach(lines, prints);
        }),
      [`${appended}: page`]: async (lines) => {
        const page = await showAfresh(lines, '');
        await pageToStart(page);
        return appendEach(lines, (words) => lastRowHas(page, words));
      },
      'statechat session adopt': async (lines) =>
        (await home.statechat(['session', 'adopt', idOf(lines), '--force'])).ms,
      'open it once adopted: socket': (lines) =>
        inTab(socket, idOf(lines), (tab) => timed(() => tab.ready())),
    },
  );
}

async function burst(bench: Bench, stage: Stage): Promise<void> {
  const { home, socket } = stage;
  const onNewFile =
    (work: (id: string, path: string, lines: string) => Promise<number>): Job =>
    async (lines) => {
      const id = `burst-${turnsWritten}-file`;
      await write(stage, id, LINES_A_TURN);
      return work(id, pathOf(stage, id), turnsOf(lines));
    };
  await compare(
    bench,
    { usual: USUAL_BURST },
    {
      library: onNewFile(async (_id, path, lines) => {
        const tail = await tailTranscript(path);
        return append(path, lines, (words) => tailHas(tail, words)).finally(() => tail.close());
      }),
      socket: onNewFile((id, path, lines) =>
        inTab(socket, id, async (tab) => {
          await tab.ready();
          return append(path, lines, (words) => tabHas(tab, words));
        }),
      ),
      'statechat tail -f': onNewFile((_id, path, lines) =>
        following(home, ['tail', '-f', path], async ({ prints }) => {
          await prints(LAST_REPLY);
          return append(path, lines, prints);
        }),
      ),
      page: onNewFile(async (id, path, lines) => {
        const page = await stage.page();
        await show(page, id, LAST_REPLY);
        return append(path, lines, (words) => lastRowHas(page, words));
      }),
    },
  );
}

export async function transcript(bench: Bench, stage: Stage): Promise<void> {
  await bench.section(titled('Transcript: # lines', USUAL_LINES), () => paging(bench, stage));
  await bench.section(titled('Transcript: a burst of # lines', USUAL_BURST), () =>
    burst(bench, stage),
  );
}
