import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { type AgentExit, noRoomForAgent } from '../model/agent-errors.js';
import { deferred } from '../model/deferred.js';
import type { Harness } from '../model/harness.js';
import type { Channel } from './channel.js';
import { memoryChannels } from './memory-channel.js';
import { askingOpenCodeEnv } from './opencode-env.js';
import {
  type AgentIdentity,
  birthOf,
  MARKER_VARIABLE,
  processesOf,
  reap,
  signalProcess,
} from './process-tree.js';
import { streamChannel } from './stream-channel.js';

/** A running agent. */
export interface AgentProcess {
  readonly pid: number | null;
  readonly channel: Channel;
  /** Resolves once the agent and everything that it started have gone. Never rejects. */
  readonly exited: Promise<AgentExit>;
  terminate(): void;
  kill(): void;
}

/**
 * An agent that runs in the hub's own process, and speaks ACP on the channel that it is given.
 * If it returns a promise, it is given time to settle that once the channel has closed.
 */
export type InProcessAgent = (channel: Channel) => unknown;

export interface SpawnOptions {
  harness: Harness;
  cwd: string;
  onStderr(text: string): void;
  /** Where the agent is noted while it may be running, so that a later hub can reap it. */
  register: { noteAgent(agent: AgentIdentity): void; forgetAgent(agent: AgentIdentity): void };
  onError(error: unknown): void;
}

const liveGroups = new Set<number>();

/** For an embedder that exits without closing its engine. */
function killLiveGroups(): void {
  for (const group of liveGroups) signalProcess(-group, 'SIGKILL');
}

export function spawnAgent({
  harness,
  cwd,
  onStderr,
  register,
  onError,
}: SpawnOptions): AgentProcess {
  const marker = randomUUID();
  const [command = '', ...args] = harness.argv;
  const given = { ...process.env, ...harness.env, [MARKER_VARIABLE]: marker };
  const env = harness.family === 'opencode' ? askingOpenCodeEnv(given) : given;
  // Noted first, so that there is no moment at which a crash would leave an unknown agent.
  register.noteAgent({ marker, birth: null });
  const child = spawn(command, args, { cwd, env, detached: true });
  // With no descriptors left there are no pipes, and an error that nobody hears would end the hub.
  if (!child.stdout) {
    child.on('error', () => {});
    register.forgetAgent({ marker, birth: null });
    throw noRoomForAgent(harness.name);
  }
  const pid = child.pid ?? null;
  const self = { marker, birth: pid === null ? null : birthOf(pid) };
  const family: AgentIdentity[] = [self];
  const channel = streamChannel(child.stdout, child.stdin);
  child.stderr.setEncoding('utf8').on('data', onStderr);

  const ended = new Promise<AgentExit>((resolve) => {
    child.on('error', (error: NodeJS.ErrnoException) => resolve({ spawnError: error.code }));
    child.once('exit', (code, signal) => resolve({ code, signal }));
  });
  const signalGroup = (signal: NodeJS.Signals): void => {
    if (pid !== null && liveGroups.has(pid)) signalProcess(-pid, signal);
  };
  /** A descendant that cleared its environment can be found only while its parent lives. */
  const signalAfterCensus = async (signal: NodeJS.Signals): Promise<void> => {
    try {
      for (const { birth } of await processesOf([self])) family.push({ marker, birth });
    } finally {
      child.stdin.end();
      signalGroup(signal);
    }
  };
  const cleanUp = async (): Promise<void> => {
    signalGroup('SIGKILL');
    if (pid !== null) liveGroups.delete(pid);
    if (liveGroups.size === 0) process.off('exit', killLiveGroups);
    await reap(family);
    register.forgetAgent(self);
  };
  const exited = ended.then(async (exit) => {
    await cleanUp().catch(onError);
    for (const stream of child.stdio) stream?.destroy();
    return exit;
  });

  if (pid !== null) {
    if (liveGroups.size === 0) process.on('exit', killLiveGroups);
    liveGroups.add(pid);
    Promise.resolve(self)
      .then((agent) => register.noteAgent(agent))
      .catch(onError);
  }
  return {
    pid,
    channel,
    exited,
    terminate: () => void signalAfterCensus('SIGTERM').catch(onError),
    kill: () => void signalAfterCensus('SIGKILL').catch(onError),
  };
}

export function runInProcess(agent: InProcessAgent): AgentProcess {
  const [channel, theirs] = memoryChannels();
  const cleanedUp = Promise.allSettled([agent(theirs)]);
  const { promise: exited, resolve: exit } = deferred<AgentExit>();
  const stopAfter = (wait: Promise<unknown>) => (): void => {
    channel.close();
    void wait.then(() => exit({ code: 0 }));
  };
  return {
    pid: null,
    channel,
    exited,
    terminate: stopAfter(cleanedUp),
    kill: stopAfter(Promise.resolve()),
  };
}
