import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type ConnectOptions, connect, createClient, PageHost } from '../../src/client-node.js';
import { createEngine } from '../../src/index.js';
import { programPath } from '../../src/io/program-path.js';
import { type ScriptedTurn, scriptedAgent } from '../../src/testing/scripted-agent.js';
import { storm } from '../../test/client/storm.js';
import type { Bench } from '../support/bench.js';
import { InstantHome } from '../support/instant-home.js';
import { timed } from '../support/stats.js';

const RECORDS_PER_STEP = 4;
const STEPS_PER_TURN = 248;

/** A turn of about 1,000 records, none of which can be joined to the next. */
async function workingTurn(turn: ScriptedTurn): Promise<void> {
  for (let step = 0; step < STEPS_PER_TURN; step++) {
    const toolCallId = `${turn.text}-${step}`;
    const text = `${step}: export const answer = 42;\n`.repeat(4);
    turn.think(`Step ${step} needs a look at the file.`);
    turn.update({ sessionUpdate: 'tool_call', toolCallId, title: 'Read a file', kind: 'read' });
    turn.update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: 'completed',
      content: [{ type: 'content', content: { type: 'text', text } }],
    });
    turn.say(`The file of step ${step} is as it should be.`);
  }
  await turn.drained();
}

/** A running daemon whose home holds one chat of at least each of these numbers of records. */
async function daemonWith(bench: Bench, sizes: number[]) {
  const home = new InstantHome(bench);
  const agents = { worker: scriptedAgent(workingTurn) };
  const engine = await createEngine({ home: home.home, agents });
  const chats: string[] = [];
  for (const size of sizes) {
    const _meta = { acpmux: { harness: 'worker' } };
    const { sessionId } = await engine.client.request('session/new', { cwd: home.dir, _meta });
    for (let turn = 0; turn * (STEPS_PER_TURN * RECORDS_PER_STEP + 8) < size; turn++) {
      const prompt = [{ type: 'text' as const, text: `turn ${turn}` }];
      await engine.client.request('session/prompt', { sessionId, prompt });
    }
    const { lastSeq } = await engine.client.request('_acpmux/info', { sessionId });
    if (lastSeq < 0.99 * size) throw new Error(`Wanted ${size} records, and got ${lastSeq}.`);
    chats.push(sessionId);
  }
  await engine.close();
  return { home: home.home, pid: await home.daemonPid(), chats };
}

function checkDrawn(rows: readonly unknown[]): void {
  if (rows.length < 200) throw new Error(`Wanted a full first page, and got ${rows.length} rows.`);
}

async function switchBack(bench: Bench): Promise<void> {
  const { home, chats } = await daemonWith(bench, [1000, 1000]);
  const client = await connect({ home });
  bench.defer(() => client.close());
  const tab = client.openTab();
  const switchTo = (chat: string) => async () => {
    const start = performance.now();
    tab.select(chat);
    const [ms, { rows }] = [performance.now() - start, tab.view];
    await tab.ready();
    return { ms, rows };
  };
  const [there, back] = [switchTo(chats[0]!), switchTo(chats[1]!)];
  await there();
  await back();
  const switches = Object.values(await bench.alternate(100, { there, back })).flat();
  const times = switches.map(({ ms }) => ms);
  bench.report('select(), which hands one tail over and draws another', times, 'ms');
  const late = switches.filter(({ rows }) => rows.length < 200).length;
  bench.target('switches not drawn when select() returned', late, '', { atMost: 0 });
}

/** A page host on another thread, as in a SharedWorker, and a way to get ports to it. */
async function workerHost(bench: Bench): Promise<() => ConnectOptions['pageHost']> {
  const source = `
    const { parentPort, workerData } = require('node:worker_threads');
    import(workerData).then(({ PageHost }) => {
      const host = new PageHost();
      parentPort.on('message', (port) => host.serve(port)).postMessage('ready');
    });`;
  const workerData = programPath('client-node');
  const worker = new Worker(source, { eval: true, workerData, execArgv: [] });
  bench.defer(() => worker.terminate());
  await once(worker, 'message');
  return () => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(port1, [port1 as never]);
    return port2;
  };
}

async function newTab(bench: Bench): Promise<void> {
  const { home, pid, chats } = await daemonWith(bench, [1000]);
  const inProcess = new PageHost();
  const hosts = { 'in process': () => inProcess, 'on another thread': await workerHost(bench) };
  for (const hostOf of Object.values(hosts)) {
    const client = await connect({ home, pageHost: hostOf() });
    await client.openTab(chats[0]).ready();
    await client.close();
  }
  process.kill(pid, 'SIGSTOP');
  bench.defer(() => process.kill(pid, 'SIGCONT'));
  for (const [name, hostOf] of Object.entries(hosts)) {
    const { open } = await bench.alternate(100, {
      async open() {
        const start = performance.now();
        const client = createClient({ home, pageHost: hostOf() });
        const { rows } = await client.openTab(chats[0]).until((view) => view.rows.length > 0);
        const ms = performance.now() - start;
        checkDrawn(rows);
        await client.close();
        return ms;
      },
    });
    const ms = bench.report(`from createClient() to rows, host ${name}`, open, 'ms');
    bench.target(`drawn from a host ${name}`, ms, 'ms', { atMost: 5 });
  }
}

async function coldOpen(bench: Bench): Promise<void> {
  const large = bench.quick ? 50_000 : 1_000_000;
  const { home, chats } = await daemonWith(bench, [1000, large]);
  const open = (chat: string) => async () => {
    const client = await connect({ home, pageHost: false });
    const ms = await timed(async () => checkDrawn((await client.openTab(chat).ready()).rows));
    await client.close();
    return ms;
  };
  const times = await bench.alternate(100, { small: open(chats[0]!), large: open(chats[1]!) });
  const smallMs = bench.report('1,000 records', times.small, 'ms');
  const largeMs = bench.report(`${large.toLocaleString('en-US')} records`, times.large, 'ms');
  bench.target('the large chat', largeMs, 'ms', { atMost: 10 });
  bench.target('against the small one', largeMs / smallMs, 'x', { atMost: 1.5 });
}

async function lostPrompts(bench: Bench): Promise<void> {
  const size = bench.quick
    ? { prompts: 400, cuts: 30, kills: 4 }
    : { prompts: 2000, cuts: 150, kills: 25 };
  const tally = await storm({ home: bench.tempDir(), ...size, seed: 1 });
  if (tally.errors.length > 0)
    throw new AggregateError(tally.errors, 'The client reported errors.');
  bench.report('prompts', size.prompts, '');
  bench.report('sockets cut', tally.cuts, '');
  bench.report('SIGKILLs of the daemon', tally.kills, '');
  bench.report('completed, and run by the agent’s own count', tally.completed, '');
  bench.report('cut in mid-turn, and reported as outcome_unknown', tally.cutByKill, '');
  bench.target('run twice', tally.ranTwice, '', { atMost: 0 });
  bench.target('unaccounted for', tally.unaccounted, '', { atMost: 0 });
  bench.target('tabs with a prompt missing, doubled or out of order', tally.wrongTabs, '', {
    atMost: 0,
  });
}

export default async function (bench: Bench): Promise<void> {
  await bench.section('A switch back to a chat', () => switchBack(bench));
  await bench.section('A new page, with the daemon stalled', () => newTab(bench));
  await bench.section('A cold open over the socket', () => coldOpen(bench));
  await bench.section('Prompts under cut sockets and SIGKILLs', () => lostPrompts(bench));
}
