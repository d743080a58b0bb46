import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from '../../src/host/engine.js';
import type { Bench } from '../support/bench.js';
import { checkChunks, INSTANT_AGENT, InstantHome } from '../support/instant-home.js';
import { memoryMb } from '../support/processes.js';
import { timed } from '../support/stats.js';

/** The time that a running agent needs to write a turn into a pipe whose reader drops it all. */
function agentAlone(bench: Bench): (text: string) => Promise<number> {
  const agent = spawn(process.execPath, [INSTANT_AGENT], { stdio: ['pipe', 'pipe', 'inherit'] });
  bench.defer(() => agent.stdin.end());
  agent.stdout.on('data', (chunk: Buffer) => {
    if (chunk.subarray(-16).includes('end_turn')) agent.emit('ended');
  });
  return (text) => {
    const params = { sessionId: `instant-${agent.pid}`, prompt: [{ type: 'text', text }] };
    agent.stdin.write(`${JSON.stringify({ id: 1, method: 'session/prompt', params })}\n`);
    return timed(() => once(agent, 'ended'));
  };
}

async function longTurn(bench: Bench, count: number, rounds: number): Promise<void> {
  const home = new InstantHome(bench);
  const pid = await home.daemonPid();
  const client = await home.connect();
  const alone = agentAlone(bench);
  const tab = await client.newChat({ cwd: home.dir });
  await alone('started');
  const text = `chunks ${count}`;
  const times = await bench.alternate(rounds, {
    alone: () => alone(text),
    async ours() {
      const ms = await timed(() => tab.prompt(text).result);
      checkChunks(tab.view.rows.at(-1)?.text ?? '', count);
      return ms;
    },
  });
  const floor = bench.report('the agent alone', times.alone, 'ms');
  const ours = bench.report("stored, sent, and folded into a tab's rows", times.ours, 'ms');
  bench.target('against the agent alone', ours / floor, 'x', { atMost: 2 });
  bench.target("the daemon's peak memory", memoryMb(pid), 'MB', { atMost: 150 });
}

async function roundTrip(bench: Bench): Promise<void> {
  const home = new InstantHome(bench);
  await home.daemonPid();
  const client = await home.connect();
  const harnesses = { instant: { argv: [process.execPath, INSTANT_AGENT] } };
  const engine = await createEngine({ config: { harnesses } });
  bench.defer(() => engine.close());
  const file = openSync(join(home.dir, 'synced'), 'w');
  bench.defer(() => closeSync(file));

  const { sessionId } = await client.request('session/new', { cwd: home.dir, mcpServers: [] });
  const tab = await (await home.connect()).newChat({ cwd: home.dir });
  const embedded = await engine.client.newChat({ harness: 'instant', cwd: home.dir });
  const prompt = [{ type: 'text' as const, text: 'hello' }];
  const times = await bench.alternate(1000, {
    wire: () => timed(() => client.request('session/prompt', { sessionId, prompt })),
    tab: () => timed(() => tab.prompt('hello').result),
    embedded: () => timed(() => embedded.prompt('hello').result),
    sync: () => timed(() => writeSync(file, 'x', 0) && fdatasyncSync(file)),
  });
  bench.report('for scale: one write synced to this disk', times.sync, 'ms');
  const wire = bench.report('session/prompt over the socket', times.wire, 'ms');
  bench.report('a tab over the socket, with its journal on disk', times.tab, 'ms');
  bench.report('a tab of an embedded engine, which stores in memory', times.embedded, 'ms');
  bench.target('round trip over the socket', wire, 'ms', { atMost: 2 });
}

async function warmSend(bench: Bench): Promise<void> {
  const home = new InstantHome(bench);
  await home.statechat(['run', '-n', 'warm', 'hello']);
  const command = (args: string[]) => async () => (await home.statechat(args)).ms;
  const times = await bench.alternate(25, {
    node: async () => (await home.node(['-e', '0'])).ms,
    send: command(['send', 'warm', 'hello']),
    ls: command(['ls']),
    info: command(['session', 'info', 'warm']),
    last: command(['last', 'warm']),
  });
  const node = bench.report('node -e 0', times.node, 'ms');
  bench.report('statechat ls', times.ls, 'ms');
  bench.report('statechat session info', times.info, 'ms');
  bench.report('statechat last', times.last, 'ms');
  const send = bench.report('statechat send', times.send, 'ms');
  bench.target('send against node -e 0', send / node, 'x', { atMost: 4 });
}

/** The path from a prompt to its reply, against what the machine itself needs. */
export default async function spine(bench: Bench): Promise<void> {
  await bench.section('A turn of 100,000 chunks', () => longTurn(bench, 100_000, 7));
  if (!bench.quick) {
    await bench.section('A turn of 1,000,000 chunks', () => longTurn(bench, 1_000_000, 3));
  }
  await bench.section("A prompt's round trip to an instant agent", () => roundTrip(bench));
  await bench.section('Commands to a warm chat', () => warmSend(bench));
}
