import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Link } from '../../actors/link.js';
import { type Home, homeAt } from '../../io/home.js';
import { birthOf, isRunning } from '../../io/process-tree.js';
import { hasReason, StatechatError, toWireError } from '../../model/errors.js';
import type { DaemonStatus } from '../../model/wire.js';
import type { StartReport } from '../daemon/start.js';
import { wholeNumber } from '../option-values.js';
import { type Output, table } from '../output.js';
import { stopped, stopSignal } from '../stop-signal.js';

const EXIT_WAIT_MS = 30_000;
const EXIT_POLL_MS = 10;

/** The starter may have been interrupted meanwhile, which is no reason to stop. */
function reportStart(report: StartReport): void {
  process.send?.(report, undefined, undefined, () => {});
}

async function run(out: Output): Promise<void> {
  const home = homeAt();
  const signal = stopSignal();
  const daemon = await import('../../host/daemon.js')
    .then(({ startDaemon }) => startDaemon({ home: home.dir }))
    .catch((error: unknown) => {
      reportStart({ error: toWireError(error) });
      throw error;
    });
  reportStart({});
  const { listen } = daemon;
  out.result(
    { pid: process.pid, socket: home.socket, listen },
    `${new Date().toISOString()} statechat (pid ${process.pid}) is serving ${home.socket} and ws://${listen}`,
  );
  await Promise.race([daemon.closed, stopped(signal)]);
  await daemon.close();
}

function showStatus(out: Output, home: Home, status: DaemonStatus): void {
  const text = table([
    ['daemon', `running, pid ${status.pid}, version ${status.version}`],
    ['home', home.dir],
    ['listening', status.listen ?? 'on its socket only'],
    ['chats', `${status.sessions}, with ${status.liveAgents} agents running`],
    ['harnesses', status.harnesses.join(', ')],
    ['peers', String(status.peers.length)],
  ]);
  out.result({ running: true, home: home.dir, ...status }, text);
}

async function start(out: Output): Promise<void> {
  const { withConnection } = await import('../daemon/connection.js');
  showStatus(out, homeAt(), await withConnection((it) => it.request('_acpmux/status', {})));
}

async function status(out: Output): Promise<void> {
  const { ifRunning } = await import('../daemon/connection.js');
  const home = homeAt();
  const found = await ifRunning((link) => link.request('_acpmux/status', {}));
  if (found) return showStatus(out, home, found);
  const message = `No daemon is running on ${home.dir}. \`statechat daemon start\` starts one, as does any command that needs it.`;
  throw new StatechatError('daemon.not_running', message);
}

/** Where a process's birth is known, neither a zombie nor a new owner of its pid passes for it. */
function lifeOf(pid: number): () => boolean {
  const birth = birthOf(pid);
  return () => isRunning(pid) && birthOf(pid) === birth;
}

async function shutDown(link: Link): Promise<number> {
  const { pid } = await link.request('_statechat/pid', {});
  const isAlive = lifeOf(pid);
  await link.request('_statechat/shutdown', {}).catch((error: unknown) => {
    if (!hasReason(error, 'connection.lost')) throw error;
  });
  // It hangs up first, and then stops its agents and gives up the home.
  for (const deadline = Date.now() + EXIT_WAIT_MS; isAlive(); await delay(EXIT_POLL_MS)) {
    if (Date.now() < deadline) continue;
    const message = `The daemon has not ended after ${EXIT_WAIT_MS / 1000} s. \`kill -9 ${pid}\` ends it, and loses nothing that is stored.`;
    throw new StatechatError('daemon.stuck', message);
  }
  return pid;
}

async function stop(out: Output): Promise<void> {
  const { ifRunning } = await import('../daemon/connection.js');
  const pid = await ifRunning(shutDown);
  const text = pid ? `Stopped the daemon (pid ${pid}).` : 'No daemon is running.';
  out.result({ stopped: pid !== undefined, pid }, text);
}

function logs(out: Output, count: number): void {
  const { log } = homeAt();
  const all = existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : [];
  const lines = all.slice(Math.max(0, all.length - count));
  out.result({ path: log, lines }, lines.join('\n'));
  if (all.length === 0) out.note(`There is nothing in ${log}.`);
}

export default function daemon(command: Command, out: Output): void {
  command
    .command('run')
    .description('run the daemon in the foreground')
    .action(() => run(out));
  command
    .command('start')
    .description('start it in the background, unless it is running')
    .action(() => start(out));
  command
    .command('status')
    .description('say whether it is running, and what it serves')
    .action(() => status(out));
  command
    .command('stop')
    .description('stop it and its agents; chats are kept')
    .action(() => stop(out));
  command
    .command('logs')
    .description("print the end of a background daemon's log")
    .option('-n, --lines <count>', 'how many lines', wholeNumber, 100)
    .action(({ lines }: { lines: number }) => logs(out, lines));
}
