import { setTimeout as delay } from 'node:timers/promises';
import { filter, firstValueFrom } from 'rxjs';
import { CLIENT_LIST_PAGE_BYTES, MAX_LIST_PAGE_BYTES } from '../../src/model/limits.js';
import { chatKey } from '../../src/model/summary.js';
import { startNats } from '../../test/nats/nats-server.js';
import type { Bench } from '../support/bench.js';
import {
  floorOf,
  type HeavyFleet,
  heavyFleet,
  startProgram,
} from '../support/fleet/heavy-fleet.js';
import { simulatedHost } from '../support/fleet/nats-hosts.js';
import { cpuMs, memoryMb } from '../support/processes.js';
import { timed } from '../support/stats.js';

const MIB = 2 ** 20;
const count = (value: number): string => value.toLocaleString('en-US');
const p99 = (samples: number[]): number =>
  samples.toSorted((a, b) => a - b)[Math.ceil(0.99 * samples.length) - 1]!;

/** Reads the list once, checks it, and gives its size in MiB. */
async function checkedSize({ client, rows }: HeavyFleet): Promise<number> {
  const chats = await client.list({ withTools: true });
  if (new Set(chats.map(chatKey)).size !== rows || chats.some(({ tools }) => !tools)) {
    throw new Error(`Wanted ${rows} rows with their tools, and got ${chats.length}.`);
  }
  return chats.reduce((bytes, chat) => bytes + Buffer.byteLength(JSON.stringify(chat)), 0) / MIB;
}

const readWhole = ({ client }: HeavyFleet) => timed(() => client.list({ withTools: true }));
const readNewest = ({ client }: HeavyFleet) => timed(() => client.list({ limit: 200 }));

async function acknowledgements(bench: Bench, { client, home }: HeavyFleet): Promise<void> {
  const tab = await client.newChat({ cwd: home.dir, history: 0 });
  const sample = async (): Promise<number[]> => {
    const times: number[] = [];
    while (times.length < (bench.quick ? 100 : 500)) {
      const promptId = crypto.randomUUID();
      const accepted = firstValueFrom(client.connection.on('_acpmux/prompt_accepted'));
      const start = performance.now();
      const turn = client.request('session/prompt', {
        sessionId: tab.view.chat!,
        prompt: [{ type: 'text', text: 'hello' }],
        _meta: { acpmux: { promptId } },
      });
      await accepted;
      times.push(performance.now() - start);
      await Promise.all([turn, delay(Math.random() * 10)]);
    }
    return times;
  };
  bench.report('prompt acknowledged, p99, nobody listing', p99(await sample()), 'ms');
  for (const pageBytes of [CLIENT_LIST_PAGE_BYTES, MAX_LIST_PAGE_BYTES]) {
    const walker = await startProgram(bench, 'walker.mjs', [home.home, String(pageBytes)]);
    const label = `prompt acknowledged, p99, walk in ${pageBytes / MIB} MiB pages`;
    bench.target(label, p99(await sample()), 'ms', { atMost: 25 });
    if (walker.exitCode !== null) throw new Error('The walker ended before the prompts did.');
    walker.kill();
  }
}

async function liveList(bench: Bench, { client, home }: HeavyFleet): Promise<void> {
  const sessionId = (await client.newChat({ cwd: home.dir, history: 0 })).view.chat!;
  const list = client.watch();
  const firstRows = new Promise((shown) => list.subscribe(({ size }) => size > 0 && shown(size)));
  bench.report('client.watch(): first rows', await timed(() => firstRows), 'ms');
  await list.loaded;
  const times: number[] = [];
  for (let round = 0; round < 50; round++) {
    const renamed = async () => {
      await client.request('_acpmux/rename', { sessionId, newName: `name ${round}` });
      if (list.getSnapshot().rows[0]?.name !== `name ${round}`) throw new Error('A stale list.');
    };
    times.push(await timed(renamed));
  }
  bench.report('client.watch(): a rename, until it heads the rows', times, 'ms');
  list.close();
}

async function mirroredLists(bench: Bench): Promise<void> {
  const small = await heavyFleet(bench, bench.quick ? 5 : 25);
  const large = await heavyFleet(bench, bench.quick ? 50 : 250);
  const [few, many] = [count(small.rows), count(large.rows)];
  bench.report(`${few} rows with tools`, await checkedSize(small), 'MiB');
  const largeMib = bench.report(`${many} rows with tools`, await checkedSize(large), 'MiB');
  bench.report(`${many} rows mirrored, from the daemon's start`, large.mirrorMs, 'ms');

  const readFloor = await floorOf(bench, small);
  const times = await bench.alternate(11, {
    floor: () => timed(readFloor),
    small: () => readWhole(small),
    large: () => readWhole(large),
  });
  const floor = bench.report('the same bytes, sent and parsed', times.floor, 'ms');
  const whole = bench.report(`${few} rows, served and read whole`, times.small, 'ms');
  const tenfold = bench.report(`${many} rows, served and read whole`, times.large, 'ms');
  bench.target('against the same bytes', whole / floor, 'x', { atMost: 2 });
  bench.target(`${many} rows against ${few}`, tenfold / whole, 'x', { atMost: 12 });

  const newest = await bench.alternate(50, {
    [few]: () => readNewest(small),
    [many]: () => readNewest(large),
  });
  for (const [rows, samples] of Object.entries(newest)) {
    const median = bench.report(`the first 200 of ${rows} rows`, samples, 'ms');
    bench.target('  their median', median, 'ms', { atMost: 10 });
  }

  bench.report("the daemon's peak memory so far", memoryMb(large.pid), 'MB');
  await acknowledgements(bench, large);
  await liveList(bench, large);
  const atMost = 100 + 1.5 * largeMib;
  bench.target("the daemon's peak memory, over the whole run", memoryMb(large.pid), 'MB', {
    atMost,
  });
  bench.note('Every reader is on a unix socket. An acknowledgement includes its fsync.');
}

async function hostsOnNats(bench: Bench): Promise<void> {
  const [hostCount, heartbeatSeconds] = bench.quick ? [50, 5] : [250, 30];
  const chatsEach = 2;
  const nats = await startNats();
  bench.defer(nats.stop);
  const hosts: ReturnType<typeof simulatedHost>[] = [];
  bench.defer(() => Promise.all(hosts.map((host) => host.close())));
  const allListed = async (): Promise<void> => {
    const others = (hosts.length - 1) * chatsEach;
    const mirroredBy = ({ peers }: (typeof hosts)[number]): number =>
      peers.status().reduce((sum, { sessions }) => sum + sessions, 0);
    for (const host of hosts) while (mirroredBy(host) < others) await delay(5);
  };
  let joinMs = 0;
  // In groups: they share one thread, which all at once they would keep past NATS's timeouts.
  while (hosts.length < hostCount) {
    const group = hosts.length === hostCount - 1 ? 1 : Math.min(10, hostCount - 1 - hosts.length);
    for (let n = 0; n < group; n++)
      hosts.push(simulatedHost(nats.url, `h${hosts.length}`, chatsEach, heartbeatSeconds));
    joinMs = await timed(allListed);
  }
  bench.report(`host ${hostCount} joins, until all list all`, joinMs, 'ms');

  const cpuOver = async (work: () => Promise<unknown>) => {
    const [own, server] = [cpuMs(process.pid), cpuMs(nats.pid)];
    await work();
    return { own: cpuMs(process.pid) - own, server: cpuMs(nats.pid) - server };
  };
  const idle = await cpuOver(() => delay(1000 * heartbeatSeconds));
  const times: number[] = [];
  for (let stateSeq = 2; times.length < 100; stateSeq++) {
    const shown = hosts.map(({ index }) =>
      firstValueFrom(
        index.changes.pipe(filter((it) => 'row' in it && it.row.stateSeq === stateSeq)),
      ),
    );
    hosts[stateSeq % hostCount]!.change(stateSeq);
    times.push(await timed(() => Promise.all(shown)));
  }
  const typical = bench.report(`a change shows on all ${hostCount} hosts`, times, 'ms');
  bench.report('  p99', p99(times), 'ms');
  bench.report('  for each host', (1000 * typical) / hostCount, 'µs');
  const heartbeats = hostCount * hostCount;
  bench.report(
    "a host's CPU for each heartbeat that it hears",
    (1000 * idle.own) / heartbeats,
    'µs',
  );
  bench.report("the server's CPU for each one delivered", (1000 * idle.server) / heartbeats, 'µs');
  const links = hosts.flatMap(({ peers }) => peers.status()).filter((peer) => peer.connected);
  bench.target('links between hosts', links.length, '', { atMost: 0 });
  bench.note(
    `The hosts, of ${chatsEach} chats each, share one thread, so they take a change in turn, and beat every ${heartbeatSeconds} s.`,
  );
}

export default async function fleet(bench: Bench): Promise<void> {
  await bench.section('Lists of mirrored chats', () => mirroredLists(bench));
  await bench.section('Hosts on NATS', () => hostsOnNats(bench));
}
