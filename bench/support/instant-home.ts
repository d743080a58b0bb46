import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Client, connect } from '../../src/client-node.js';
import type { Bench } from './bench.js';
import { bareEnv, CLI, type Run, type RunOptions, run } from './processes.js';

export const INSTANT_AGENT = fileURLToPath(new URL('instant-agent.mjs', import.meta.url));

/** Throws unless `text` is the instant agent's whole answer to `chunks N`, in order. */
export function checkChunks(text: string, count: number): void {
  const lines = text.match(/^\d{15}$/gm) ?? [];
  if (lines.length === count && lines.every((line, index) => Number(line) === index)) return;
  throw new Error(`Wanted ${count} chunks in order, and got ${lines.length}.`);
}

/** A fresh home whose default harness is the instant agent. Its daemon stops with the section. */
export class InstantHome {
  readonly dir: string;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #bench: Bench;
  readonly #node: string;
  readonly #cli: string;

  constructor(bench: Bench, { node = process.execPath, cli = CLI, agent = INSTANT_AGENT } = {}) {
    this.#cli = cli;
    this.#bench = bench;
    this.#node = node;
    this.dir = bench.tempDir();
    this.home = join(this.dir, '.statechat');
    this.env = bareEnv(this.dir);
    const config = {
      harnesses: { instant: { argv: [node, agent] } },
      defaultHarness: 'instant',
      websocket: { listen: '127.0.0.1:0' },
    };
    mkdirSync(this.home);
    writeFileSync(join(this.home, 'config.json'), JSON.stringify(config));
    bench.defer(() => this.statechat(['daemon', 'stop']));
  }

  /** Runs Node with these arguments, in this home. */
  node(args: string[], options: RunOptions = {}): Promise<Run> {
    return run([this.#node, ...args], { env: this.env, cwd: this.dir, ...options });
  }

  statechat(args: string[], options?: RunOptions): Promise<Run> {
    return this.node([this.#cli, ...args], options);
  }

  /** Starts a command, and leaves the waiting to the caller. */
  start(args: string[]): ChildProcessWithoutNullStreams {
    return spawn(this.#node, [this.#cli, ...args], { env: this.env, cwd: this.dir });
  }

  /** Starts the daemon unless it is running, and gives its pid. */
  async daemonPid(): Promise<number> {
    return JSON.parse((await this.statechat(['daemon', 'start', '--json'])).stdout).pid;
  }

  /** A client on the daemon's socket. */
  async connect(): Promise<Client> {
    const client = await connect({ home: this.home });
    this.#bench.defer(() => client.close());
    return client;
  }
}
