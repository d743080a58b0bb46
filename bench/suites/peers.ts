import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { join as commandLine } from 'shlex';
import { installApart, newerNode } from '../../scripts/prerequisites.js';
import type { Bench } from '../support/bench.js';
import { checkChunks, INSTANT_AGENT, InstantHome } from '../support/instant-home.js';
import { memoryMb, type Run, run } from '../support/processes.js';

const CHUNKS = 100_000;
const ECHO = 'echo: hello';
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The CLI as installed on the peers' Node. The SQLite addon here may be built for an older one. */
function copyOfCli(bench: Bench, modules: string): string {
  const dir = bench.tempDir();
  for (const part of ['dist', 'package.json']) {
    cpSync(here(`../../${part}`), join(dir, part), { recursive: true });
  }
  symlinkSync(modules, join(dir, 'node_modules'));
  return join(dir, 'dist', 'cli.cjs');
}

/** statechat and its peers, with one Node, one agent and one fresh home between them. */
class Field {
  readonly home: InstantHome;
  readonly #agent: string;
  readonly #acpx: string;

  constructor(bench: Bench, node: string, modules: string) {
    this.home = new InstantHome(bench, { node, cli: copyOfCli(bench, modules) });
    this.#agent = commandLine([node, INSTANT_AGENT]);
    this.#acpx = join(modules, '.bin', 'acpx');
  }

  acpx(...args: string[]): Promise<Run> {
    return this.home.node([this.#acpx, '--agent', this.#agent, ...args], { awaited: ECHO });
  }

  statechat(...args: string[]): Promise<Run> {
    return this.home.statechat(args, { awaited: ECHO });
  }

  /** Each one's way to run one prompt and keep nothing. */
  oneShots(text: string): Record<'acpx' | 'sdk' | 'ours', () => Promise<Run>> {
    const bare = [here('../support/bare-sdk-client.mjs'), INSTANT_AGENT, text];
    return {
      acpx: () => this.acpx('exec', text),
      sdk: () => this.home.node(bare),
      ours: () => this.statechat('exec', '--agent', this.#agent, text),
    };
  }

  /** Gives both a kept chat whose agent is running, until the section ends. */
  async keepChats(bench: Bench): Promise<void> {
    await this.acpx('sessions', 'new');
    bench.defer(() => this.acpx('sessions', 'close'));
    await this.acpx('prompt', 'hello');
    await this.statechat('run', '-n', 'kept', 'hello');
  }

  /** The process that holds acpx's kept session, as the daemon holds ours. */
  acpxOwnerPid(): number {
    const queues = join(this.home.dir, '.acpx', 'queues');
    const lock = readdirSync(queues).find((file) => file.endsWith('.lock'));
    return JSON.parse(readFileSync(join(queues, lock!), 'utf8')).pid;
  }
}

const NAMES = { acpx: 'acpx', sdk: 'the bare SDK client', ours: 'statechat' };
type Runs = Partial<Record<keyof typeof NAMES, Run[]>>;

/** Reports one measure of every contender, and gives acpx's median over ours. */
function compare(
  bench: Bench,
  runs: Runs,
  measure: 'ms' | 'firstOutputMs' | 'peakMb',
  label: string,
): number {
  const medians: Record<string, number> = {};
  for (const [who, samples] of Object.entries(runs)) {
    const name = `${label}: ${NAMES[who as keyof typeof NAMES]}`;
    const values = samples.map((sample) => sample[measure]);
    medians[who] = bench.report(name, values, measure === 'peakMb' ? 'MB' : 'ms');
  }
  if (medians.sdk)
    bench.report(`${label}: the bare SDK client over statechat`, medians.sdk / medians.ours!, 'x');
  return medians.acpx! / medians.ours!;
}

function checkOutputs(runs: Runs, check: (stdout: string) => void): void {
  for (const { stdout } of Object.values(runs).flat()) check(stdout);
}

function checkEcho(stdout: string): void {
  if (!stdout.includes(ECHO)) throw new Error(`Wanted "${ECHO}", and got ${stdout}`);
}

async function oneShotEcho(bench: Bench, field: Field): Promise<void> {
  const runs = await bench.alternate(15, field.oneShots('hello'));
  checkOutputs(runs, checkEcho);
  bench.target('exec, echo: faster than acpx', compare(bench, runs, 'ms', 'time'), 'x', {
    atLeast: 2,
  });
}

async function oneShotChunks(bench: Bench, field: Field): Promise<void> {
  const runs = await bench.alternate(5, field.oneShots(`chunks ${CHUNKS}`));
  checkOutputs(runs, (stdout) => checkChunks(stdout, CHUNKS));
  bench.target('exec, chunks: faster than acpx', compare(bench, runs, 'ms', 'time'), 'x', {
    atLeast: 2,
  });
  const memory = compare(bench, runs, 'peakMb', 'memory');
  bench.target("exec, chunks: acpx's memory over ours", memory, 'x', { atLeast: 1 });
}

async function keptEcho(bench: Bench, field: Field): Promise<void> {
  await field.keepChats(bench);
  const runs = await bench.alternate(15, {
    acpx: () => field.acpx('prompt', 'hello'),
    ours: () => field.statechat('send', 'kept', 'hello'),
  });
  checkOutputs(runs, checkEcho);
  const first = compare(bench, runs, 'firstOutputMs', 'to first text');
  bench.target('send, to first text: faster than acpx', first, 'x', { atLeast: 2 });
  const exit = compare(bench, runs, 'ms', 'to exit');
  bench.target('send, to exit: faster than acpx', exit, 'x', { atLeast: 10 });
  bench.note(
    'acpx waits 1 s for late updates before it exits, so only first text is like for like.',
  );
}

async function keptChunks(bench: Bench, field: Field): Promise<void> {
  await field.keepChats(bench);
  const daemonPid = await field.home.daemonPid();
  const withKeeper = (sample: Run, pid: number): Run => ({
    ...sample,
    peakMb: sample.peakMb + memoryMb(pid),
  });
  const text = `chunks ${CHUNKS}`;
  const runs = await bench.alternate(3, {
    acpx: async () => withKeeper(await field.acpx('prompt', text), field.acpxOwnerPid()),
    ours: async () => withKeeper(await field.statechat('send', 'kept', text), daemonPid),
  });
  checkOutputs(runs, (stdout) => checkChunks(stdout, CHUNKS));
  bench.target('kept, chunks: faster than acpx', compare(bench, runs, 'ms', 'time'), 'x', {
    atLeast: 15,
  });
  const memory = compare(bench, runs, 'peakMb', 'memory');
  bench.target("kept, chunks: acpx's memory over ours", memory, 'x', { atLeast: 2 });
  bench.note("Memory is the command's peak plus that of the process that keeps the chat.");
  bench.note("acpx's time includes its 1 s wait.");
}

/** The CLI against acpx, and against the least that a client of the ACP SDK can do. */
export default async function peers(bench: Bench): Promise<void> {
  const node = newerNode();
  const modules = installApart(here('../peers'), node);
  const section = (title: string, work: (bench: Bench, field: Field) => Promise<void>) =>
    bench.section(title, () => work(bench, new Field(bench, node, modules)));
  const version = await run([node, '--version']);
  bench.note(`Every contender and the agent run on Node ${version.stdout.trim()}.`);
  await section('One prompt, echoed', oneShotEcho);
  await section('One prompt, 100,000 chunks', oneShotChunks);
  await section('A kept chat, echoed', keptEcho);
  await section('A kept chat, 100,000 chunks', keptChunks);
}
