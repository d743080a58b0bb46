import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Client } from '../../../src/client-node.js';
import { plainDaemon, serveDaemons } from '../../../test/fleet/support/plain-daemon.js';
import { heavyChats } from '../../../test/list/support/rows.js';
import type { Bench } from '../bench.js';
import { InstantHome } from '../instant-home.js';

export const CHATS_PER_PEER = 210;

/** A daemon that mirrors a fleet in which each chat has a 3 KB preview and a 3.3 KB tool list. */
export interface HeavyFleet {
  home: InstantHome;
  client: Client;
  pid: number;
  rows: number;
  mirrorMs: number;
}

/** The peers are stand-ins in this process, and idle once they have been read. */
export async function heavyFleet(bench: Bench, peerCount: number): Promise<HeavyFleet> {
  const daemons = Array.from({ length: peerCount }, (_, n) => {
    const page = ({ cursor }: { cursor?: string }) => {
      const start = Number(cursor ?? 0);
      const end = Math.min(start + 35, CHATS_PER_PEER);
      const sessions = heavyChats(end - start, {}, `host ${n} `, start);
      return { sessions, nextCursor: end < CHATS_PER_PEER ? String(end) : null };
    };
    const methods = { '_acpmux/watch': page, '_acpmux/sessions': page };
    return [`host${n}`, plainDaemon([], { methods })];
  });
  const { peers, close } = await serveDaemons(Object.fromEntries(daemons));
  bench.defer(close);
  const home = new InstantHome(bench);
  const config = join(home.home, 'config.json');
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), peers }));

  const start = performance.now();
  const pid = await home.daemonPid();
  const client = await home.connect();
  const isMirrored = async () =>
    (await client.request('_acpmux/peers', {})).peers.every(({ state }) => state === 'connected');
  while (!(await isMirrored())) await delay(100);
  const mirrorMs = performance.now() - start;
  return { home, client, pid, mirrorMs, rows: peerCount * CHATS_PER_PEER };
}

/** Starts one of this folder's programs, and resolves once it has printed something. */
export async function startProgram(
  bench: Bench,
  file: string,
  args: string[],
): Promise<ChildProcess> {
  const program = fileURLToPath(new URL(file, import.meta.url));
  const child = spawn(process.execPath, [program, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  bench.defer(() => child.kill());
  await once(child.stdout, 'data');
  return child;
}

/** Has a bare program send the list's pages, and gives a function that reads and parses them. */
export async function floorOf(bench: Bench, { client, home }: HeavyFleet) {
  const [file, socket] = [join(home.dir, 'pages'), join(home.dir, 'floor.sock')];
  await client.list({
    withTools: true,
    onPage: (sessions) => appendFileSync(file, `${JSON.stringify({ sessions })}\n`),
  });
  await startProgram(bench, 'bare-sender.mjs', [file, socket]);
  return async (): Promise<unknown[]> => {
    const pages: unknown[][] = [];
    let parts: Buffer[] = [];
    const reader = connect(socket).on('data', (chunk: Buffer) => {
      let rest = chunk;
      for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10)) {
        pages.push(
          JSON.parse(Buffer.concat([...parts, rest.subarray(0, end)]).toString()).sessions,
        );
        parts = [];
        rest = rest.subarray(end + 1);
      }
      parts.push(rest);
    });
    await once(reader, 'end');
    return pages.flat();
  };
}
