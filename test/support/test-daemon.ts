import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { startDaemon } from '../../src/host/daemon.js';
import { dialSocket } from '../../src/io/dial/socket.js';
import { tempDir } from './temp-dir.js';
import { wireClient } from './wire-client.js';

export const PROCESS_AGENT = [process.execPath, resolve('.test-build/process-agent.mjs')];
const NEVER = new AbortController().signal;

/** A home whose default harness, `bot`, is the agent program, and whose listener takes any port. */
export function testHome(config = {}) {
  const home = tempDir();
  const harnesses = {
    bot: { argv: PROCESS_AGENT, env: { RAN_FILE: join(home, 'ran.txt') } },
    ...config.harnesses,
  };
  const websocket = { listen: '127.0.0.1:0', ...config.websocket };
  writeFileSync(join(home, 'config.json'), JSON.stringify({ ...config, harnesses, websocket }));
  return home;
}

export const ranIn = (home) => readFileSync(join(home, 'ran.txt'), 'utf8').trimEnd().split('\n');

export async function dialHome(home) {
  const channel = await dialSocket(join(home, 'statechat.sock'))(NEVER);
  onTestFinished(() => channel.close());
  return { ...wireClient(channel), channel };
}

/** A daemon in the test's own process. */
export async function testDaemon(home = testHome(), options = {}) {
  const errors = [];
  const daemon = await startDaemon({ home, onError: (error) => errors.push(error), ...options });
  onTestFinished(async () => {
    await daemon.close();
    expect(errors).toEqual([]);
  });
  return { home, daemon, errors, client: await dialHome(home) };
}

/** A daemon in a process of its own. `prefix` is a command that runs it, such as one that sets limits. */
export async function daemonProcess(home, { prefix = [], nodeFlags = [] } = {}) {
  const [command, ...args] = [
    ...prefix,
    process.execPath,
    ...nodeFlags,
    resolve('dist/cli.cjs'),
    'daemon',
    'run',
  ];
  const child = spawn(command, args, {
    env: { ...process.env, STATECHAT_HOME: home },
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const stop = (signal) => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => stop('SIGTERM'));
  const client = await vi.waitFor(() => dialHome(home), { timeout: 30_000, interval: 10 });
  return { pid: child.pid, client, stop };
}

/** A zombie has ended: whether it has been collected yet is up to the system's init. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The most memory that a process has ever held. A heap limit does not count Buffers; this does. */
export function peakMib(pid) {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}
