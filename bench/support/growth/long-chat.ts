import type { Client, Tab } from '../../../src/client-node.js';
import type { Bench } from '../bench.js';
import { timed } from '../stats.js';
import { check, compare, type Job, titled } from './compare.js';
import { following } from './following.js';
import { pageToStart, show } from './on-page.js';
import { endOf, type Stage } from './stage.js';

const USUAL = 200;
const ROWS_A_TURN = 4;

const nameOf = (turns: number): string => `long-${turns}-turns`;
const lastWords = (turns: number): string => endOf(`turn ${turns}`);

async function hold(client: Client, turns: number): Promise<number> {
  const tab = await client.newChat({ name: nameOf(turns) });
  const ms = await timed(async () => {
    for (let turn = 1; turn <= turns; turn++) await tab.prompt(`turn ${turn}`).result;
  });
  tab.close();
  return ms;
}

/** Lends a tab on a chat, and closes it afterwards. */
export async function inTab(
  client: Client,
  chat: string,
  work: (tab: Tab) => Promise<number>,
): Promise<number> {
  const tab = client.openTab(chat);
  return work(tab).finally(() => tab.close());
}

export async function loadAll(tab: Tab): Promise<void> {
  await tab.ready();
  while (tab.view.canLoadOlder) await tab.loadOlder();
}

async function measure(bench: Bench, stage: Stage): Promise<void> {
  const { home, library, socket } = stage;
  const both = (what: string, job: (client: Client, turns: number) => Promise<number>) => ({
    [`${what}: library`]: (turns: number) => job(library, turns),
    [`${what}: socket`]: (turns: number) => job(socket, turns),
  });
  const command =
    (verb: string, ...flags: string[]): Job =>
    async (turns) => {
      const { ms, stdout } = await home.statechat([verb, nameOf(turns), ...flags]);
      check(`The end of ${verb}`, stdout.includes(lastWords(turns)), true);
      return ms;
    };
  const showAfresh: Job = async (turns) => {
    const page = await stage.page();
    await page.keyboard.press('Alt+W');
    return show(page, nameOf(turns), lastWords(turns));
  };

  await compare(bench, { usual: USUAL, once: true }, both('hold it, turn by turn', hold));
  await compare(
    bench,
    { usual: USUAL, flat: true },
    {
      ...both('open', (client, turns) =>
        inTab(client, nameOf(turns), (tab) => timed(() => tab.ready())),
      ),
      'open: page': showAfresh,
      'statechat attach': (turns) =>
        following(home, ['attach', nameOf(turns)], ({ prints }) =>
          timed(() => prints(lastWords(turns))),
        ),
      'statechat last': command('last'),
      'statechat history': command('history'),
      'statechat session rename': async (turns) => {
        const { ms } = await home.statechat(['session', 'rename', nameOf(turns), 'renamed']);
        await socket.request('_acpmux/rename', { sessionId: 'renamed', newName: nameOf(turns) });
        return ms;
      },
    },
  );
  await compare(
    bench,
    { usual: USUAL },
    {
      ...both('page back to the start', (client, turns) =>
        inTab(client, nameOf(turns), async (tab) => {
          const ms = await timed(() => loadAll(tab));
          check('Rows', tab.view.rows.length, turns * ROWS_A_TURN);
          return ms;
        }),
      ),
      'page back to the start: page': async (turns) => {
        await showAfresh(turns);
        return timed(async () => pageToStart(await stage.page()));
      },
      'statechat history --all': command('history', '--all'),
      'session/load through statechat acp': (turns) =>
        following(home, ['acp'], async ({ prints, type }) => {
          const call = (id: string, params: object): Promise<void> => {
            type(JSON.stringify({ jsonrpc: '2.0', id, method: id, params }));
            return prints(`"id":"${id}","result"`);
          };
          await call('initialize', { protocolVersion: 1 });
          const params = { sessionId: nameOf(turns), cwd: home.dir, mcpServers: [] };
          return timed(() => call('session/load', params));
        }),
      'statechat artifacts': async (turns) => {
        // An index is reused until its chat changes.
        await socket.request('_acpmux/set_policy', { sessionId: nameOf(turns), policy: 'ask' });
        const { ms, stdout } = await home.statechat(['artifacts', nameOf(turns), '--json']);
        check('Artifacts', JSON.parse(stdout).artifacts.length, turns);
        return ms;
      },
    },
  );
  await compare(
    bench,
    { usual: USUAL, once: true },
    both('delete', (client, turns) =>
      timed(() => client.request('session/delete', { sessionId: nameOf(turns) })),
    ),
  );
}

export function longChat(bench: Bench, stage: Stage): Promise<void> {
  return bench.section(titled('A chat of # turns', USUAL), () => measure(bench, stage));
}
