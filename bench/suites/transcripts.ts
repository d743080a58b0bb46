import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Fold } from '../../src/model/fold/fold.js';
import { recordsOf } from '../../src/model/transcript/decode.js';
import type { Bench } from '../support/bench.js';
import { InstantHome } from '../support/instant-home.js';
import { cpuMs, memoryMb, run } from '../support/processes.js';
import { median, timed } from '../support/stats.js';
import {
  header,
  LAST_REPLY,
  mixedTurn,
  reply,
  SHAPES,
  writeTranscript,
} from '../transcripts/shapes.js';

const PROBE = fileURLToPath(new URL('../transcripts/probe.mjs', import.meta.url));
const SMALL_BYTES = 50e6;

type Shape = keyof typeof SHAPES;
type Figures = Record<
  'firstRowsMs' | 'numberedMs' | 'stopMs' | 'endedMs' | 'blockedMs' | 'peakMb',
  number
> & { wcMs?: number; last: { seq: number; text: string } };

interface Files {
  home: InstantHome;
  small: string;
  large: string;
  lastLine: number;
}

const countBound = (shape: Shape) => ({ atMost: shape === '120-byte lines' ? 3 : 1 });
const memoryBound = (shape: Shape) => ({
  atMost: shape === 'records just under the cap' ? 250 : 150,
});

const probe = async (...args: string[]): Promise<Figures> =>
  JSON.parse((await run([process.execPath, PROBE, ...args])).stdout);
const rollout = (home: InstantHome, id: string): string =>
  join(home.dir, '.codex/sessions/2026/03/01', `rollout-${id}.jsonl`);

function checkLast(row: { seq: number | null; text: string } | undefined, line: number): void {
  if (row?.seq === line && row.text === LAST_REPLY) return;
  throw new Error(`Wanted the last reply on line ${line}, and got ${JSON.stringify(row)}.`);
}

/** Each run is a new process, which has to start its worker threads too. Gives the floor. */
async function inLibrary(
  bench: Bench,
  shape: Shape,
  { small, large, lastLine }: Files,
): Promise<{ wcMs: number }> {
  const runs = await bench.alternate(5, {
    small: () => probe(small),
    large: async () => ({ wcMs: (await run(['wc', '-l', large])).ms, ...(await probe(large)) }),
    stop: () => probe(large, 'stop'),
  });
  for (const { last } of runs.large) checkLast(last, lastLine);
  const of = (name: keyof typeof runs, figure: Exclude<keyof Figures, 'last'>): number[] =>
    runs[name].map((it) => it[figure] ?? Number.NaN);
  const floor = bench.report('wc -l', of('large', 'wcMs'), 'ms');
  const base = bench.report(
    'tailTranscript: the whole first read of 50 MB',
    of('small', 'firstRowsMs'),
    'ms',
  );
  const first = bench.report(
    'tailTranscript: the whole first read',
    of('large', 'firstRowsMs'),
    'ms',
  );
  bench.target('  against 50 MB', first / base, 'x', { atMost: 1.5 });
  if (shape === 'mixed lines of about 3 KB')
    bench.target('  against wc -l', first / floor, 'x', { atMost: 0.1 });
  const numbered = bench.report('tailTranscript: numbered', of('large', 'numberedMs'), 'ms');
  bench.target('  against wc -l', numbered / floor, 'x', countBound(shape));
  bench.target(
    'peak memory, most of any run',
    Math.max(...of('large', 'peakMb')),
    'MB',
    memoryBound(shape),
  );
  bench.target(
    'longest block of the main thread, median run',
    median(of('large', 'blockedMs')),
    'ms',
    { atMost: 20 },
  );
  bench.target('stop acknowledged during the count', median(of('stop', 'stopMs')), 'ms', {
    atMost: 20,
  });
  bench.report('work ended and file closed', of('stop', 'endedMs'), 'ms');
  return { wcMs: floor };
}

/** Each run has a new daemon, which has listed its chats and opened none. */
async function inTab(
  bench: Bench,
  shape: Shape,
  { home, lastLine }: Files,
  floor: number,
): Promise<void> {
  async function open(
    sessionId: string,
  ): Promise<Record<'firstMs' | 'numberedMs' | 'peakMb', number>> {
    await home.statechat(['daemon', 'stop']);
    const pid = await home.daemonPid();
    const client = await home.connect();
    await client.list();
    const start = performance.now();
    const tab = client.openTab(sessionId);
    await tab.ready();
    const firstMs = performance.now() - start;
    const { rows } = await tab.until((view) => view.rows.at(-1)?.seq);
    const figures = { firstMs, numberedMs: performance.now() - start, peakMb: memoryMb(pid) };
    if (sessionId === 'large') checkLast(rows.at(-1), lastLine);
    await client.close();
    return figures;
  }
  const runs = await bench.alternate(3, { small: () => open('small'), large: () => open('large') });
  const base = bench.report(
    'a tab: first rows of 50 MB',
    runs.small.map(({ firstMs }) => firstMs),
    'ms',
  );
  const first = bench.report(
    'a tab: first rows',
    runs.large.map(({ firstMs }) => firstMs),
    'ms',
  );
  bench.target('  against 50 MB', first / base, 'x', { atMost: 1.5 });
  if (shape === 'mixed lines of about 3 KB')
    bench.target('  against wc -l', first / floor, 'x', { atMost: 0.1 });
  const numbered = bench.report(
    'a tab: numbered',
    runs.large.map(({ numberedMs }) => numberedMs),
    'ms',
  );
  bench.target('  against wc -l', numbered / floor, 'x', countBound(shape));
  bench.target(
    "the daemon's peak memory",
    Math.max(...runs.large.map(({ peakMb }) => peakMb)),
    'MB',
    memoryBound(shape),
  );
}

async function furtherBack(bench: Bench, { home }: Files): Promise<void> {
  const client = await home.connect();
  const tab = client.openTab('large');
  await tab.ready();
  const pages: number[] = [];
  while (pages.length < 20 && tab.view.canLoadOlder) pages.push(await timed(() => tab.loadOlder()));
  bench.report('an older page', pages, 'ms');
  bench.report(
    'the artifact index',
    await timed(() => client.request('_statechat/artifacts', { sessionId: 'large' })),
    'ms',
  );
  bench.report("the daemon's peak memory after both", memoryMb(await home.daemonPid()), 'MB');
}

async function largeFile(bench: Bench, shape: Shape): Promise<void> {
  const home = new InstantHome(bench);
  const [small, large] = [rollout(home, 'small'), rollout(home, 'large')];
  const lines = SHAPES[shape]();
  writeTranscript(small, 'small', lines, SMALL_BYTES);
  const lastLine = writeTranscript(large, 'large', lines, bench.quick ? 500e6 : 6.8e9);
  const files = { home, small, large, lastLine };
  if (bench.quick) bench.note('The bounds against wc -l are meant for 6.8 GB.');
  const { wcMs } = await inLibrary(bench, shape, files);
  bench.report('statechat tail, spawn to exit', (await home.statechat(['tail', large])).ms, 'ms');
  await inTab(bench, shape, files, wcMs);
  await furtherBack(bench, files);
}

async function following(bench: Bench): Promise<void> {
  const home = new InstantHome(bench);
  const path = rollout(home, 'live');
  writeTranscript(path, 'live', SHAPES['mixed lines of about 3 KB'](), SMALL_BYTES);
  const pid = await home.daemonPid();
  const tab = (await home.connect()).openTab('live');
  await tab.until(({ rows }) => rows.at(-1)?.seq);
  const delays: number[] = [];
  while (delays.length < 200) {
    const text = `Appended ${delays.length}`;
    const shown = tab.until(({ rows }) => rows.at(-1)?.text === text);
    const start = performance.now();
    appendFileSync(path, reply(text));
    await shown;
    delays.push(performance.now() - start);
    await setTimeout(10);
  }
  bench.target('an appended line in a tab', bench.report('from write to row', delays, 'ms'), 'ms', {
    atMost: 10,
  });
  await setTimeout(500);
  const before = cpuMs(pid);
  await setTimeout(3000);
  bench.report("the daemon's CPU time over 3 idle seconds", cpuMs(pid) - before, 'ms');
}

function claudeChat(sessionId: string): string {
  const entry = (type: string, fields: object): string =>
    `${JSON.stringify({ isSidechain: false, type, ...fields, uuid: type, cwd: '/work', sessionId })}\n`;
  const said = (type: string, content: string): string => entry(type, { message: { content } });
  const context = entry('attachment', {
    attachment: { type: 'skill_listing', content: 'x'.repeat(20_000) },
  });
  const title = `${JSON.stringify({ type: 'ai-title', aiTitle: 'A title', sessionId })}\n`;
  return (
    said('user', 'A prompt') + context + said('assistant', 'x'.repeat(3000)).repeat(40) + title
  );
}

async function listing(bench: Bench): Promise<void> {
  const home = new InstantHome(bench);
  const count = bench.quick ? 2000 : 10_000;
  const turns = [0, 1, 2].map(mixedTurn).join('');
  for (let at = 0; at < count; at++) {
    const dir = join(
      home.dir,
      at % 2 ? '.claude/projects' : '.codex/sessions/2026/03',
      `${at % 200}`,
    );
    mkdirSync(dir, { recursive: true });
    writeFileSync(
      join(dir, `chat-${at}.jsonl`),
      at % 2 ? claudeChat(`chat-${at}`) : header(`chat-${at}`) + turns,
    );
  }
  await run(['sync']);
  const { cold } = await bench.alternate(5, {
    async cold() {
      await home.daemonPid();
      const client = await home.connect();
      const start = performance.now();
      const titled = (await client.list()).filter(({ title }) => title).length;
      const ms = performance.now() - start;
      if (titled !== count)
        throw new Error(`Wanted ${count} chats with titles, and got ${titled}.`);
      await client.close();
      await home.statechat(['daemon', 'stop']);
      return ms;
    },
  });
  const ms = bench.report(`a new daemon's first list of ${count} of 140 KB each`, cold, 'ms');
  bench.target('for 10,000', (ms * 10_000) / count, 'ms', { atMost: 1000 });
}

async function folding(bench: Bench): Promise<void> {
  const fold = new Fold();

  const decoding = { sessionId: 'chat', head: { format: 'codex' as const } };
  const times = Array.from({ length: 10_000 }, (_, turn) => {
    const records = mixedTurn(turn)
      .split('\n')
      .flatMap((text, at) =>
        recordsOf({ text, start: 1000 * turn + 10 * at, bytes: text.length }, decoding),
      );
    const before = performance.now();
    for (const record of records) fold.add([record]);
    return ((performance.now() - before) * 1000) / records.length;
  });
  const early = bench.report(
    'a record in turns 500 to 1,000',
    median(times.slice(500, 1000)),
    'µs',
  );
  const late = bench.report('a record in turns 9,500 to 10,000', median(times.slice(-500)), 'µs');
  bench.target('late against early', late / early, 'x', { atMost: 1.5 });
}

export default async function transcripts(bench: Bench): Promise<void> {
  for (const shape of Object.keys(SHAPES) as Shape[]) {
    await bench.section(`A ${bench.quick ? '500 MB' : '6.8 GB'} transcript of ${shape}`, () =>
      largeFile(bench, shape),
    );
  }
  await bench.section('Following a transcript', () => following(bench));
  await bench.section('Listing transcripts', () => listing(bench));
  await bench.section('Folding 10,000 turns', () => folding(bench));
}
