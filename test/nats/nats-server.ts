import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';

/** A real nats-server with JetStream on loopback and an empty store. Port -1 takes any. */
export async function startNats({ port = -1, flags = [] } = {}) {
  const store = mkdtempSync(join(tmpdir(), 'statechat-nats-'));
  const args = ['-js', '-a', '127.0.0.1', '-p', String(port), '-sd', store, ...flags];
  // Debian installs it where only root's PATH looks.
  const env = { PATH: [process.env.PATH, '/usr/sbin'].join(delimiter) };
  const child = spawn('nats-server', args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn').catch(() => {
    throw new Error('nats-server is not installed. On Debian: apt-get install nats-server');
  });
  const exited = once(child, 'exit');
  let bound;
  for await (const line of createInterface(child.stderr)) {
    bound = /client connections on 127\.0\.0\.1:(\d+)/.exec(line)?.[1] ?? bound;
    if (line.includes('Server is ready')) break;
  }
  if (!bound) throw new Error('nats-server did not start');
  child.stderr.resume();
  return {
    pid: child.pid,
    port: Number(bound),
    url: `nats://127.0.0.1:${bound}`,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(store, { recursive: true, force: true });
    },
  };
}
