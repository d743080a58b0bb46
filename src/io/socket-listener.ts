import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { StatechatError } from '../model/errors.js';
import { MAX_CONNECTIONS } from '../model/limits.js';
import type { Channel } from './channel.js';
import { streamChannel } from './stream-channel.js';

/** The system would cut a longer path short in silence, and bind somewhere else. */
const MAX_PATH_BYTES = process.platform === 'linux' ? 107 : 103;

/** Listens on a unix socket. Call it only with the home's lock held: it replaces what is there. */
export async function listenOnSocket(
  path: string,
  accept: (channel: Channel) => void,
): Promise<{ close(): void }> {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw new StatechatError(
      'home.too_long',
      `The socket ${path} would have a path of over ${MAX_PATH_BYTES} bytes. Set STATECHAT_HOME to a shorter one.`,
    );
  }
  rmSync(path, { force: true });
  const server = createServer((socket) => accept(streamChannel(socket, socket)));
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(path), 'listening');
  // Running out of descriptors costs the connection being accepted, not the daemon.
  server.on('error', () => {});
  chmodSync(path, 0o600);
  return { close: () => void server.close() };
}
