import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Client, Tab } from '../../src/client-node.js';
import { createHub } from '../../src/host/hub/hub.js';
import type { Bench } from '../support/bench.js';
import { churn } from '../support/churn.js';
import { checkChunks, InstantHome } from '../support/instant-home.js';
import { cpuMs, memoryMb } from '../support/processes.js';
import { timed } from '../support/stats.js';

const IDLE_MS = 5000;

/** Has every chat stream `chunks` at once, and gives how many chunks a second its agents got out. */
async function streamAll(chats: Tab[][], chunks: number): Promise<number> {
  const shown = (tab: Tab, promptId: string) =>
    tab.until(({ detail }) => detail?.lastTurn?.promptId === promptId);
  const ms = await timed(() =>
    Promise.all(
      chats.map((tabs) => {
        const { promptId, result } = tabs[0]!.prompt(`chunks ${chunks}`);
        return Promise.all([result, ...tabs.map((tab) => shown(tab, promptId))]);
      }),
    ),
  );
  for (const tab of chats.flat()) checkChunks(tab.view.rows.at(-1)?.text ?? '', chunks);
  return (chats.length * chunks) / (ms / 1000);
}

async function crowd(bench: Bench): Promise<void> {
  const [chatCount, chunks] = bench.quick ? [20, 5000] : [200, 10_000];
  const home = new InstantHome(bench);
  const pid = await home.daemonPid();
  // No two tabs of a chat share a connection, so the daemon sends every chunk five times.
  const clients = await Promise.all(Array.from({ length: 5 }, () => home.connect()));
  const open = async ([first, ...others]: Client[]): Promise<Tab[]> => {
    const tab = await first!.newChat({ cwd: home.dir });
    const tabs = [tab, ...others.map((client) => client.openTab(tab.view.chat))];
    await Promise.all(tabs.map((it) => it.ready()));
    return tabs;
  };
  const one = [await open(clients.slice(0, 1))];
  const many = await pLimit(4).map(Array.from({ length: chatCount }), () => open(clients));
  const rates = await bench.alternate(3, {
    one: () => streamAll(one, 100_000),
    many: () => streamAll(many, chunks),
  });
  const alone = bench.report('one chat to one tab', rates.one, 'chunks/s');
  const label = `${chatCount} chats to ${many.flat().length} tabs, each chunk counted once`;
  const together = bench.report(label, rates.many, 'chunks/s');
  bench.report("the daemon's peak memory", memoryMb(pid), 'MB');
  bench.target('throughput against one chat alone', together / alone, 'x', { atLeast: 0.5 });
  bench.note('Every tab was checked for every chunk, in order. Each agent is a process.');
}

async function storeChats(home: InstantHome, count: number): Promise<void> {
  const hub = await createHub({ home: home.home });
  const title = 'Find out why the nightly build fails, and fix it';
  hub.base.store.commit(() => {
    for (let index = 0; index < count; index++) hub.hosted.create({ cwd: home.dir, title });
  });
  await hub.close();
}

async function archive(bench: Bench): Promise<void> {
  const count = bench.quick ? 5000 : 50_000;
  const home = new InstantHome(bench);
  await storeChats(home, count);
  const { starts } = await bench.alternate(7, {
    async starts() {
      const daemon = home.start(['daemon', 'run']);
      const ms = await timed(() => once(daemon.stdout, 'data'));
      daemon.kill();
      await once(daemon, 'close');
      return ms;
    },
  });
  const ready = bench.report(`from spawn to serving ${count} chats`, starts, 'ms');
  bench.target('daemon ready', ready, 'ms', { atMost: 300 });

  const pid = await home.daemonPid();
  bench.target('memory once ready', memoryMb(pid), 'MB', { atMost: 100 });
  bench.report('the first statechat ls -n 20', (await home.statechat(['ls', '-n', '20'])).ms, 'ms');
  const listing = await home.statechat(['ls']);
  if (listing.stdout.split('\n').length < count) throw new Error('ls left chats out.');
  bench.report('statechat ls, all of them', listing.ms, 'ms');
  // V8 tidies its heap some seconds after a burst of work, which is not the cost of being idle.
  await delay(bench.quick ? 1000 : 25_000);
  bench.target('memory at rest after those lists', memoryMb(pid, 'now'), 'MB', { atMost: 100 });
  const before = cpuMs(pid);
  await delay(IDLE_MS);
  bench.target(`CPU in ${IDLE_MS / 1000} s of idleness`, cpuMs(pid) - before, 'ms', { atMost: 0 });
}

/** Many chats at once, many chats at rest, and many that come and go. */
export default async function scale(bench: Bench): Promise<void> {
  await bench.section('200 chats streaming at once to 1,000 tabs', () => crowd(bench));
  await bench.section('50,000 stored chats', () => archive(bench));
  await bench.section("An hour's churn of chats, tabs and peers", () => churn(bench));
}
