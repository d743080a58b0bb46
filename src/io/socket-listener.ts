import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { StatechatError } from '../model/errors.js';
import { MAX_CONNECTIONS, REFUSED_CONNECTIONS } from '../model/limits.js';
import type { Channel } from './channel.js';
import { withinConnectionLimit } from './connection-limit.js';
import { streamChannel } from './stream-channel.js';

/** The system would cut a longer path short in silence, and bind somewhere else. */
const MAX_PATH_BYTES = process.platform === 'linux' ? 107 : 103;

export interface SocketListener {
  /** Makes the socket's file anew. Connections that are open stay so. */
  reopen(): Promise<void>;
  close(): void;
}

/** Listens on a unix socket. Call it only with the home's lock held: it replaces what is there. */
export async function listenOnSocket(
  path: string,
  accept: (channel: Channel) => void,
): Promise<SocketListener> {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw new StatechatError(
      'home.too_long',
      `The socket ${path} would have a path of over ${MAX_PATH_BYTES} bytes. Set STATECHAT_HOME to a shorter one.`,
    );
  }
  const admit = withinConnectionLimit(accept);
  const server = createServer((socket) => admit(streamChannel(socket, socket), socket));
  server.maxConnections = MAX_CONNECTIONS + REFUSED_CONNECTIONS;
  // Running out of descriptors costs the connection being accepted, not the daemon.
  server.on('error', () => {});
  const open = async (): Promise<void> => {
    rmSync(path, { force: true });
    await once(server.listen(path), 'listening');
    chmodSync(path, 0o600);
  };
  const close = (): void => void server.close();
  await open();
  return {
    reopen() {
      close();
      return open();
    },
    close,
  };
}
