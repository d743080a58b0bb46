import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import pLimit from 'p-limit';

/** Set in an agent's environment, from where its descendants inherit it. */
export const MARKER_VARIABLE = 'STATECHAT_AGENT';

/** Tells an agent's processes from any that later get the same pids. */
export interface AgentIdentity {
  marker: string;
  /** Its boot, pid and start time, which still name it if it clears its environment. */
  birth: string | null;
}

interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  birth: string | null;
  environment: string;
}

/** A process that forks as fast as it is killed is given up on after this many rounds. */
const MAX_SWEEPS = 50;
const isLinux = process.platform === 'linux';

function linuxStat(pid: number): Omit<ProcessInfo, 'environment'> | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name, in brackets, may itself hold spaces and brackets.
    const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
    if (state === 'Z') return undefined;
    return {
      pid,
      parent: Number(parent),
      group: Number(group),
      birth: `${boot}/${pid}/${rest[16]}`,
    };
  } catch {
    return undefined;
  }
}

export function birthOf(pid: number): string | null {
  return linuxStat(pid)?.birth ?? null;
}

async function linuxProcesses(): Promise<ProcessInfo[]> {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const found = await pLimit(8).map(pids, async (pid) => {
    const environment = await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '');
    const stat = linuxStat(pid);
    return stat ? [{ ...stat, environment }] : [];
  });
  return found.flat();
}

async function bsdProcesses(): Promise<ProcessInfo[]> {
  const args = ['axeww', '-o', 'pid=,ppid=,pgid=,command='];
  const { stdout } = await promisify(execFile)('ps', args, { maxBuffer: Number.POSITIVE_INFINITY });
  return stdout.split('\n').map((environment) => {
    const [pid = 0, parent = 0, group = 0] = environment.trim().split(/\s+/, 3).map(Number);
    return { pid, parent, group, birth: null, environment };
  });
}

let lastScan: Promise<unknown> = Promise.resolve();
let nextScan: Promise<ProcessInfo[]> | undefined;

/**
 * Every process, from a scan that begins after this call. Callers share it, or stopping n agents
 * would read n processes n times.
 */
function allProcesses(): Promise<ProcessInfo[]> {
  nextScan ??= lastScan.then(() => {
    nextScan = undefined;
    return isLinux ? linuxProcesses() : bsdProcesses();
  });
  lastScan = nextScan.catch(() => {});
  return nextScan;
}

/**
 * The agents' own processes: those that bear a marker, their descendants, and whatever shares a
 * group with one. An agent starts a new session, so no outsider can be in such a group.
 */
export async function processesOf(agents: readonly AgentIdentity[]): Promise<AgentProcesses> {
  const all = await allProcesses();
  // A hub that an agent started bears that agent's marker, and must not reap itself.
  const ownGroup = all.find(({ pid }) => pid === process.pid)?.group;
  const others = all.filter(({ group }) => group !== ownGroup);
  const isMarked = ({ environment, birth }: ProcessInfo): boolean =>
    agents.some(
      (it) =>
        environment.includes(`${MARKER_VARIABLE}=${it.marker}`) || (!!birth && birth === it.birth),
    );
  const found = new Set(others.filter(isMarked));
  // A Set's iterator also visits what is added on the way.
  for (const { pid, group } of found) {
    for (const other of others) if (other.parent === pid || other.group === group) found.add(other);
  }
  return [...found];
}

type AgentProcesses = Pick<ProcessInfo, 'pid' | 'birth'>[];

/** Whether a process of ours has this pid. It may be a later one than was meant: see `birthOf`. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}

/** Kills the agents and all that they started, and resolves when none of it is left. */
export async function reap(agents: readonly AgentIdentity[]): Promise<void> {
  for (let sweep = 0; sweep < MAX_SWEEPS && agents.length > 0; sweep++) {
    const left = await processesOf(agents);
    if (left.length === 0) return;
    for (const { pid } of left) signalProcess(pid, 'SIGKILL');
    await setImmediate();
  }
}
