import type { Bench } from '../bench.js';
import { timed } from '../stats.js';
import { check, compare, type Job, titled } from './compare.js';
import { following } from './following.js';
import { keepClicking, lastRowHas, paste, show, untilCount } from './on-page.js';
import { endOf, inNewChat, type Stage, throughClients } from './stage.js';

/** For each of the agent's shapes, what it is and its usual size. */
const SHAPES = {
  tools: ['# tool calls, each updated twice', 500],
  outputs: ['5 tool outputs of # KB', 200],
  diffs: ['5 diffs of # lines', 1000],
  plan: ['a plan of # entries, sent 100 times', 50],
  replans: ['a plan of 20 entries, sent # times', 200],
  thoughts: ['# thoughts, alternating with text', 1000],
  cjk: ['# chunks of CJK and emoji', 5000],
  line: ['one line of # chunks', 5000],
  fence: ['a code fence of # lines', 5000],
  table: ['a table of # rows', 5000],
} as const;

const LOG_LINE = '2026-03-01T10:00:00Z upload: part 7 timed out, trying once more\n';

/** One turn through each interface, from the prompt to its last words. */
function turnJobs(stage: Stage, promptOf: (size: number) => string): Record<string, Job> {
  const { home, socket } = stage;
  const elsewhere =
    (work: (chat: string, prompt: string) => Promise<number>): Job =>
    (size) =>
      inNewChat(socket, (tab, chat) => {
        tab.close();
        return work(chat, promptOf(size));
      });
  return {
    ...throughClients(stage, (client, size) =>
      inNewChat(
        client,
        async (tab) => {
          const prompt = promptOf(size);
          const ms = await timed(() => tab.prompt(prompt).result);
          check('The last row', tab.view.rows.at(-1)?.text.endsWith(endOf(prompt)), true);
          return ms;
        },
        { onPermission: () => 'allow' },
      ),
    ),
    'statechat attach': elsewhere((chat, prompt) =>
      following(home, ['attach', chat], async ({ prints, type }) => {
        await prints(endOf('start'));
        type(prompt);
        return timed(() => prints(endOf(prompt)));
      }),
    ),
    'statechat send': elsewhere(async (chat, input) => {
      const { ms, stdout } = await home.statechat(['send', chat, '-'], { input });
      check('The reply', stdout.trimEnd().endsWith(endOf(input)), true);
      return ms;
    }),
    page: elsewhere(async (chat, prompt) => {
      const page = await stage.page();
      await show(page, chat, endOf('start'));
      return timed(async () => {
        await paste(page, prompt);
        await page.keyboard.press('Enter');
        if (prompt.startsWith('permissions'))
          await keepClicking(page, '.permission .primary', endOf(prompt));
        await lastRowHas(page, endOf(prompt));
      });
    }),
  };
}

function permissions(bench: Bench, stage: Stage, usual: number): Promise<void> {
  const { library, socket, page } = turnJobs(stage, (size) => `permissions ${size}`);
  const attach: Job = (size) =>
    inNewChat(stage.socket, async (tab, chat) => {
      tab.close();
      const input = `permissions ${size}\n${'y\n'.repeat(size)}`;
      const { ms, stdout } = await stage.home.statechat(['attach', chat], { input });
      check('Requests allowed', stdout.match(/Permission allowed/g)?.length, size);
      return ms;
    });
  const jobs = { library: library!, socket: socket!, 'statechat attach': attach, page: page! };
  return compare(bench, { usual }, jobs);
}

function longPrompt(bench: Bench, stage: Stage, usual: number): Promise<void> {
  // To `attach`, each line would be a prompt.
  const { 'statechat attach': _, ...jobs } = turnJobs(
    stage,
    (kb) => `log ${kb}\n${LOG_LINE.repeat(kb * 16)}`,
  );
  return compare(bench, { usual }, jobs);
}

function images(stage: Stage, sizesOf: (size: number) => number[]): Record<string, Job> {
  const { socket } = stage;
  const buffersOf = (size: number): Buffer[] =>
    sizesOf(size).map((kb, at) => Buffer.alloc(kb * 1024, at));
  return {
    ...throughClients(stage, (client, size) =>
      inNewChat(client, (tab) => {
        const blocks = buffersOf(size).map((it) => ({
          type: 'image' as const,
          mimeType: 'image/png',
          data: it.toString('base64'),
        }));
        return timed(() => tab.prompt([{ type: 'text', text: 'look' }, ...blocks]).result);
      }),
    ),
    page: (size) =>
      inNewChat(socket, async (_tab, chat) => {
        const page = await stage.page();
        await show(page, chat, endOf('start'));
        await paste(page, 'look');
        const picked = await page.evaluateHandle((sizes) => {
          const picked = new DataTransfer();
          for (const [at, kb] of sizes.entries()) {
            const bytes = new Uint8Array(kb * 1024).fill(at);
            picked.items.add(new File([bytes], `${at}.png`, { type: 'image/png' }));
          }
          return picked;
        }, sizesOf(size));
        return timed(async () => {
          await page.dispatchEvent('form.prompt', 'drop', { dataTransfer: picked });
          await untilCount(page, '.draft-images li', sizesOf(size).length);
          await page.keyboard.press('Enter');
          await lastRowHas(page, endOf('look'));
        });
      }),
  };
}

export async function turns(bench: Bench, stage: Stage): Promise<void> {
  for (const [shape, [title, usual]] of Object.entries(SHAPES)) {
    await bench.section(titled(`Turn: ${title}`, usual), () =>
      compare(
        bench,
        { usual },
        turnJobs(stage, (size) => `${shape} ${size}`),
      ),
    );
  }
  await bench.section(titled('Turn: # permission requests', 30), () =>
    permissions(bench, stage, 30),
  );
  await bench.section(titled('Prompt: # KB of text', 100), () => longPrompt(bench, stage, 100));
  await bench.section(titled('Prompt: # images of 100 KB', 5), () =>
    compare(
      bench,
      { usual: 5 },
      images(stage, (count) => Array(count).fill(100)),
    ),
  );
  await bench.section(titled('Prompt: an image of # KB', 500), () =>
    compare(
      bench,
      { usual: 500 },
      images(stage, (kb) => [kb]),
    ),
  );
}
