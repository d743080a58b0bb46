import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const MEMORY_POLL_MS = 20;
const TICK_MS = 10;

/** The built CLI. */
export const CLI = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

/** An environment that holds nothing of the developer's own: `home` is the home folder. */
export function bareEnv(home: string): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, HOME: home };
}

/** A process's peak or present resident memory. NaN once it has gone, or without Linux's /proc. */
export function memoryMb(pid: number, which: 'peak' | 'now' = 'peak'): number {
  const field = which === 'peak' ? /VmHWM:\s*(\d+)/ : /VmRSS:\s*(\d+)/;
  return Number(field.exec(readProc(pid, 'status'))?.[1]) / 1024;
}

/** The CPU time that a process has used. NaN without Linux's /proc. */
export function cpuMs(pid: number): number {
  const fields = readProc(pid, 'stat').split(') ').at(-1)!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export interface Run {
  /** From spawn to exit. */
  ms: number;
  /** From spawn until stdout first held `awaited`, or anything if that is not given. */
  firstOutputMs: number;
  /** Of the process itself, without its children. */
  peakMb: number;
  stdout: string;
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  awaited?: string;
}

/** Runs a program to its end and measures it. Throws unless it exits with 0. */
export async function run(argv: readonly string[], options: RunOptions = {}): Promise<Run> {
  const { env, cwd, input, awaited = '' } = options;
  const start = performance.now();
  const child = spawn(argv[0]!, argv.slice(1), { env, cwd });
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let firstOutputMs = Number.NaN;
  let peakMb = Number.NaN;
  child.stdin.end(input);
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  child.stdout.on('data', (chunk: Buffer) => {
    stdout.push(chunk);
    if (!firstOutputMs && chunk.includes(awaited)) firstOutputMs = performance.now() - start;
  });
  const poll = setInterval(() => {
    peakMb = memoryMb(child.pid!) || peakMb;
  }, MEMORY_POLL_MS);
  const [code] = await once(child, 'close').finally(() => clearInterval(poll));
  const ms = performance.now() - start;
  if (code !== 0)
    throw new Error(`${argv.join(' ')} exited with ${code}:\n${Buffer.concat(stderr)}`);
  return { ms, firstOutputMs, peakMb, stdout: Buffer.concat(stdout).toString() };
}
