import type { Client, Tab } from '../../../src/client-node.js';
import type { Bench } from '../bench.js';
import { timed } from '../stats.js';
import { check, compare, titled } from './compare.js';
import { lastRowHas, show, untilCount } from './on-page.js';
import { endOf, inNewChat, type Stage, throughClients } from './stage.js';

const USUAL = 50;

async function fill(tab: Tab, count: number): Promise<void> {
  for (let at = 0; at < count; at++) await tab.prompt(`queued ${at}`).accepted;
  await tab.until(({ queue }) => queue.length === count);
}

/** Lends a chat whose turn does not end. */
function held(client: Client, work: (tab: Tab, chat: string) => Promise<number>): Promise<number> {
  return inNewChat(client, async (tab, chat) => {
    await tab.prompt('hold').accepted;
    return work(tab, chat);
  });
}

async function removeAll(tab: Tab): Promise<void> {
  for (const { promptId } of tab.view.queue)
    check('Removed', await tab.removeQueued(promptId), true);
}

async function runAll(tab: Tab): Promise<void> {
  await tab.cancel();
  await tab.until(({ queue, running }) => queue.length === 0 && !running);
}

export async function queue(bench: Bench, stage: Stage): Promise<void> {
  const { socket } = stage;
  await bench.section(titled('Queue: # prompts queued, and then removed', USUAL), () =>
    compare(
      bench,
      { usual: USUAL },
      throughClients(stage, (client, count) =>
        held(client, (tab) => timed(() => fill(tab, count).then(() => removeAll(tab)))),
      ),
    ),
  );
  await bench.section(titled('Queue: # prompts run', USUAL), () =>
    compare(
      bench,
      { usual: USUAL },
      {
        ...throughClients(stage, (client, count) =>
          held(client, (tab) => fill(tab, count).then(() => timed(() => runAll(tab)))),
        ),
        page: (count) =>
          held(socket, async (tab, chat) => {
            await fill(tab, count);
            const page = await stage.page();
            await show(page, chat, 'hold');
            await untilCount(page, '.queue', 1);
            return timed(() =>
              Promise.all([runAll(tab), lastRowHas(page, endOf(`queued ${count - 1}`))]),
            );
          }),
      },
    ),
  );
}
