import { setTimeout as delay } from 'node:timers/promises';
import { createEngine } from '../../src/index.js';
import { scriptedAgent } from '../../src/testing/index.js';
import type { Bench } from '../support/bench.js';
import { heavyFleet } from '../support/fleet/heavy-fleet.js';
import { InstantHome } from '../support/instant-home.js';
import {
  type OpenPage,
  openPage,
  reportLongestTask,
  type Switch,
  switchTo,
} from '../support/page/browser.js';

const FRAME_MS = 1000 / 60;
const CHUNKS = 100_000;
/** More than the page keeps tails for, and few enough for all to be in its list's sight. */
const CHATS = 14;
const TURNS = 60;
/** So that what follows one click is not counted against the next. */
const REST_MS = 250;

const markdown = (mark: string): string => `## Step ${mark}

The loop in \`upload\` **never gives up**, so one slow disk turns into a [storm](https://example.com). Two changes:

- bound the retries, and report the last error;
- back off, with jitter.

\`\`\`ts
export async function upload(part: Part): Promise<Receipt> {
  for (let attempt = 0; attempt < ${mark.length}; attempt++) await send(part, backoff(attempt));
}
\`\`\`

End of ${mark}.

`;

async function switching(bench: Bench): Promise<void> {
  const home = new InstantHome(bench);
  await home.daemonPid();
  const client = await home.connect();
  const chats: string[] = [];
  for (let index = 0; index < CHATS; index++) {
    const tab = await client.newChat();
    for (let turn = 1; turn <= TURNS; turn++)
      await tab.prompt(`\n\n${markdown(`${index}.${turn}`)}`).result;
    chats.push(`${tab.view.chat}`);
    await client.request('_acpmux/kill', { sessionId: chats[index]! });
    tab.close();
  }
  const { page } = await openPage(bench, (await client.request('_statechat/link', {})).url);
  await page.getByText(`${CHATS} chats`).waitFor();

  async function visit(count: number, among: number): Promise<Switch[]> {
    const switches: Switch[] = [];
    for (let made = 0; made < count; made++) {
      await delay(REST_MS);
      switches.push(await switchTo(page, chats[made % among]!, `End of ${made % among}.${TURNS}.`));
    }
    return switches;
  }
  const times = (switches: Switch[]): number[] => switches.map(({ ms }) => ms);

  // Going round all the chats, each has been forgotten by the time that it comes again.
  const cold = await visit(bench.quick ? CHATS : 3 * CHATS, CHATS);
  bench.report('the first chat that a page ever draws', cold[0]!.ms, 'ms');
  const coldMs = bench.report('cold open, click to paint', times(cold.slice(1)), 'ms');
  bench.target('cold open', coldMs, 'ms', { atMost: 50 });

  const cached = (await visit(bench.quick ? 14 : 44, 4)).slice(4);
  const cachedMs = bench.report('cached switch, click to paint', times(cached), 'ms');
  bench.target('cached switch', cachedMs, 'ms', { atMost: FRAME_MS });
  bench.target('cached switch: most frames', Math.max(...cached.map(({ frames }) => frames)), '', {
    atMost: 1,
  });
}

async function stream(
  bench: Bench,
  label: string,
  opened: OpenPage,
  prompt: string,
  lastWords: string,
): Promise<void> {
  const box = opened.page.getByRole('textbox', { name: 'Prompt' });
  await box.fill(prompt);
  await reportLongestTask(bench, label, opened, async () => {
    const start = performance.now();
    await box.press('Enter');
    const hasEnded = (words: string) =>
      [...document.querySelectorAll('.row')].at(-1)?.textContent.includes(words);
    await opened.page.waitForFunction(hasEnded, lastWords, { polling: 20 });
    bench.report(`${label}: Enter to the last chunk on screen`, performance.now() - start, 'ms');
  });
}

async function streamLines(bench: Bench): Promise<void> {
  const { url } = JSON.parse(
    (await new InstantHome(bench).statechat(['web', '--no-open', '--json'])).stdout,
  );
  await stream(
    bench,
    'a line each',
    await openPage(bench, url),
    `chunks ${CHUNKS}`,
    `${CHUNKS - 1}`.padStart(15, '0'),
  );
}

async function streamMarkdown(bench: Bench): Promise<void> {
  const agent = scriptedAgent(async ({ say, drained }) => {
    for (let sent = 0, section = 0; sent < CHUNKS; section++) {
      for (const word of markdown(`${section}`).split(/(?<= )/)) {
        say(word);
        sent++;
      }
      await drained();
      if (section % 8 === 0) await delay(1);
    }
    say('That is all.');
  });
  const engine = await createEngine({ agents: { agent } });
  bench.defer(() => engine.close());
  await stream(
    bench,
    'markdown and code',
    await openPage(bench, (await engine.link()).url),
    'go',
    'That is all.',
  );
}

async function listing(bench: Bench): Promise<void> {
  const { client, rows } = await heavyFleet(bench, bench.quick ? 50 : 250);
  const { url } = await client.request('_statechat/link', {});
  const opened = await openPage(bench, 'about:blank');
  const { page } = opened;
  // Timed in the page, since a locator's own polling has to queue behind the rest of the list.
  await page.addInitScript(async () => {
    while (!document.querySelector('.chat-link')) await new Promise(requestAnimationFrame);
    performance.mark('rows');
  });
  await page.goto(url);
  const firstRows = await page.waitForFunction(
    () => performance.getEntriesByName('rows')[0]?.startTime,
  );
  bench.report('navigation to the first rows', Number(await firstRows.jsonValue()), 'ms');
  const hasAll = (count: string) =>
    document.querySelector('.sidebar-scope span')?.textContent === count;
  await page.waitForFunction(hasAll, `${rows.toLocaleString('en')} chats`, { polling: 50 });
  bench.report(
    `navigation to all ${rows} rows`,
    await page.evaluate(() => performance.now()),
    'ms',
  );

  await reportLongestTask(bench, 'scrolling', opened, () =>
    page.locator('.chat-list').evaluate(async (list) => {
      // As with a wheel, and then as with the scrollbar, where each frame has none of the last one's rows.
      for (const step of [120, list.scrollHeight / 240]) {
        for (let frame = 0; frame < 240; frame++) {
          list.scrollTop += step;
          await new Promise(requestAnimationFrame);
        }
      }
    }),
  );
  await page.keyboard.press('Control+K');
  await reportLongestTask(bench, 'filtering', opened, () =>
    page.keyboard.type('host12 no such chat', { delay: 100 }),
  );
}

export default async function (bench: Bench): Promise<void> {
  await bench.section(`Page: switching among ${CHATS} chats of ${TURNS} turns`, () =>
    switching(bench),
  );
  await bench.section(`Page: ${CHUNKS} chunks from an agent process`, () => streamLines(bench));
  await bench.section(`Page: ${CHUNKS} chunks of markdown`, () => streamMarkdown(bench));
  await bench.section('Page: the list of a large fleet', () => listing(bench));
}
