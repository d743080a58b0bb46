import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { pagesOf, rowsOf } from '../../list/support/rows.js';
import { daemonProcess, testHome } from '../../support/test-daemon.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 25 });

/** A daemon in a process of its own, which can be killed and started again on the same home. */
export async function hostProcess(config = {}, home = testHome(config)) {
  const daemon = await daemonProcess(home);
  const { request } = daemon.client;
  const { listen } = await request('_acpmux/status');
  const list = async (params = {}) => rowsOf(await pagesOf(request, '_acpmux/sessions', params));
  return {
    ...daemon,
    home,
    port: Number(listen.split(':').at(-1)),
    list,
    statuses: async () => Object.fromEntries((await list()).map((it) => [it.name, it.status])),
    peers: async () => (await request('_acpmux/peers')).peers,
    startAgain: () => hostProcess(config, home),
  };
}

/** A port on loopback that leads to another. Partitioned, it swallows bytes and closes nothing. */
export async function relay(port) {
  const sockets = new Set();
  const state = { port, partitioned: false, seen: [] };
  const server = createServer((near) => {
    const far = connect(state.port, '127.0.0.1');
    let broken = false;
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (chunk) => {
        broken ||= state.partitioned;
        state.seen.push(chunk);
        if (!broken) to.write(chunk);
      });
      from.on('error', () => {}).on('close', () => state.partitioned || to.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  return Object.assign(state, {
    address: `127.0.0.1:${server.address().port}`,
    heal() {
      state.partitioned = false;
      cut();
    },
  });
}

/** Runs the CLI on a home whose daemon is running. */
export function cli(home, args, input = '') {
  return new Promise((done) => {
    const env = { ...process.env, STATECHAT_HOME: home };
    const child = execFile(
      process.execPath,
      [resolve('dist/cli.cjs'), ...args],
      { env, maxBuffer: Number.POSITIVE_INFINITY },
      (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}
