import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import type { Client, Tab, TabOptions } from '../../../src/client-node.js';
import { createEngine } from '../../../src/host/engine.js';
import type { Bench } from '../bench.js';
import { InstantHome } from '../instant-home.js';
import { openPage } from '../page/browser.js';
import type { Job } from './compare.js';

const BLANK = 'about:blank';
const SHAPED_AGENT = fileURLToPath(new URL('shaped-agent.mjs', import.meta.url));

/** The words with which the shaped agent ends its reply to a prompt. */
export const endOf = (prompt: string): string => `End of ${/^.*/.exec(prompt)?.[0]}.`;

/** All four interfaces. The library is an engine of its own, and the other three share a daemon. */
export interface Stage {
  home: InstantHome;
  library: Client;
  socket: Client;
  /** Loads the page for the rest of the section. Until then it would add its work to the others' times. */
  page(): Promise<Page>;
}

export async function pageOf(bench: Bench, client: Client): Promise<Stage['page']> {
  const { page } = await openPage(bench, (await client.request('_statechat/link', {})).url);
  await page.getByRole('textbox', { name: 'Prompt' }).waitFor();
  const { origin } = new URL(page.url());
  await page.goto(BLANK);
  return async () => {
    if (page.url() !== BLANK) return page;
    bench.defer(() => page.goto(BLANK));
    await page.goto(origin);
    // Its tab may be on a chat that has since been deleted, and have no prompt box.
    await page.locator('.pane').first().waitFor();
    return page;
  };
}

export async function openStage(bench: Bench): Promise<Stage> {
  const home = new InstantHome(bench, { agent: SHAPED_AGENT });
  await home.daemonPid();
  const socket = await home.connect();
  const harnesses = { shaped: { argv: [process.execPath, SHAPED_AGENT] } };
  const engine = await createEngine({ config: { harnesses }, cwd: home.dir });
  bench.defer(() => engine.close());
  return { home, library: engine.client, socket, page: await pageOf(bench, socket) };
}

/** One job, through the library and through the socket. */
export function throughClients(
  { library, socket }: Pick<Stage, 'library' | 'socket'>,
  job: (client: Client, size: number) => Promise<number>,
): Record<string, Job> {
  return { library: (size) => job(library, size), socket: (size) => job(socket, size) };
}

/** Lends a new chat whose agent is running, and deletes it afterwards. */
export async function inNewChat<T>(
  client: Client,
  work: (tab: Tab, chat: string) => Promise<T>,
  options?: TabOptions,
): Promise<T> {
  const tab = await client.newChat(options);
  const chat = `${tab.view.chat}`;
  await tab.prompt('start').result;
  const result = await work(tab, chat);
  tab.close();
  await client.request('session/delete', { sessionId: chat });
  return result;
}
