import { join } from 'node:path';
import type { Page } from 'playwright-core';
import type { Client } from '../../../src/client-node.js';
import { createEngine } from '../../../src/host/engine.js';
import { scriptedAgent } from '../../../src/testing/index.js';
import type { Bench } from '../bench.js';
import { InstantHome } from '../instant-home.js';
import { timed } from '../stats.js';
import { bothSizes, check, compare, type Job, titled } from './compare.js';
import { goTo, lastRowHas, untilCount } from './on-page.js';
import { pageOf, type Stage } from './stage.js';

const USUAL_CHATS = 50;
/** One chat in so many is open in a tab. */
const CHATS_A_TAB = 5;
const SWITCHES = 20;

interface Crowd extends Stage {
  chats: string[];
}

const said = (chat: string): string => `Asking in ${chat}.`;

/** Chats that all wait for permission. Their agents share this process, as hundreds of processes would not fit. */
async function gather(bench: Bench, count: number): Promise<Crowd> {
  const home = new InstantHome(bench);
  const agent = scriptedAgent(async ({ text, say, ask }) => {
    say(said(text));
    await ask({ toolCallId: 'run', title: `${said(text)} Run the tests`, kind: 'execute' });
  });
  const engine = await createEngine({ home: home.home, cwd: home.dir, agents: { agent } });
  bench.defer(() => engine.close());
  await engine.listen();
  const chats: string[] = [];
  for (let at = 0; at < count; at++) {
    const tab = await engine.client.newChat({ harness: 'agent' });
    const sessionId = `${tab.view.chat}`;
    const prompt = [{ type: 'text' as const, text: sessionId }];
    engine.client.request('session/prompt', { sessionId, prompt }).catch(() => {});
    await tab.until(({ permissions }) => permissions.length > 0);
    tab.close();
    chats.push(sessionId);
  }
  const socket = await home.connect();
  return { home, library: engine.client, socket, page: await pageOf(bench, socket), chats };
}

/** Reloads the page with a tab on each of these chats, as a browser that restores it does. */
async function restoreTabs(page: Page, chats: string[]): Promise<void> {
  const saved = JSON.stringify({ tabs: chats.map((chat) => ({ chat })), active: 0 });
  await page.evaluate((saved) => {
    history.replaceState(null, '', '#');
    // After the page's own listener, which saves the tabs that it has.
    addEventListener('pagehide', () => sessionStorage.setItem('statechat.tabs', saved));
    addEventListener('visibilitychange', () => sessionStorage.setItem('statechat.tabs', saved));
  }, saved);
  await page.reload();
  await untilCount(page, '.tab-handle [data-status=waiting]', chats.length);
}

async function measure(bench: Bench): Promise<void> {
  const crowds = new Map<number, Crowd>();
  for (const count of bothSizes(USUAL_CHATS)) crowds.set(count, await gather(bench, count));
  const of =
    (work: (crowd: Crowd) => Promise<unknown>): Job =>
    (count) =>
      timed(() => work(crowds.get(count)!));
  const both = (what: string, work: (client: Client, crowd: Crowd) => Promise<unknown>) => ({
    [`${what}: library`]: of((crowd) => work(crowd.library, crowd)),
    [`${what}: socket`]: of((crowd) => work(crowd.socket, crowd)),
  });
  const listing = (field: string, ...args: string[]): Job =>
    of(async ({ home, chats }) => {
      const { stdout } = await home.statechat([...args, '--json']);
      check(args.join(' '), JSON.parse(stdout)[field].length, chats.length);
    });
  const traceOf = ({ dir }: InstantHome): string => join(dir, 'trace.json');
  const inTabs = ({ chats }: Crowd): string[] => chats.slice(0, chats.length / CHATS_A_TAB);

  await compare(
    bench,
    { usual: USUAL_CHATS },
    {
      ...both('list', (client) => client.list()),
      'statechat ls': listing('sessions', 'ls'),
      ...both('wait for all', (client) => client.wait({ all: true })),
      'statechat wait --all': listing('resolved', 'wait', '--all'),
      'statechat pending': listing('pending', 'pending'),
      'statechat trace': of(({ home }) => home.statechat(['trace', '-o', traceOf(home)])),
      'statechat replay': of(({ home }) => home.statechat(['replay', traceOf(home)])),
      'open the inspector: page': async (count) => {
        const page = await crowds.get(count)!.page();
        const ms = await timed(async () => {
          await goTo(page, '#view=inspector');
          await untilCount(page, '.actor-tree h2', 2);
        });
        await goTo(page, '#');
        await untilCount(page, '.inspector', 0);
        return ms;
      },
      ...both(`open a tab on 1 in ${CHATS_A_TAB}`, async (client, crowd) => {
        const tabs = inTabs(crowd).map((chat) => client.openTab(chat));
        await Promise.all(tabs.map((tab) => tab.ready()));
        for (const tab of tabs) tab.close();
      }),
      [`open a tab on 1 in ${CHATS_A_TAB}: page`]: of(async (crowd) =>
        restoreTabs(await crowd.page(), inTabs(crowd)),
      ),
    },
  );
  await compare(
    bench,
    { usual: USUAL_CHATS, flat: true },
    {
      [`${SWITCHES} switches among those tabs: page`]: of(async (crowd) => {
        const page = await crowd.page();
        for (let made = 1; made <= SWITCHES; made++) {
          const at = (made * 7) % inTabs(crowd).length;
          await page.evaluate(
            (at) => document.querySelectorAll<HTMLElement>('[role=tab]')[at]?.click(),
            at,
          );
          await lastRowHas(page, said(crowd.chats[at]!));
        }
      }),
    },
  );
}

export function crowd(bench: Bench): Promise<void> {
  return bench.section(titled('# chats that wait for permission', USUAL_CHATS), () =>
    measure(bench),
  );
}
