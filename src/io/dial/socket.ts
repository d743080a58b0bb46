import { once } from 'node:events';
import { createConnection } from 'node:net';
import { DAEMON_MESSAGE_BYTES } from '../../model/client/limits.js';
import { streamChannel } from '../stream-channel.js';
import { type Dial, unreachable } from './dial.js';

/** Dials a unix socket. */
export function dialSocket(path: string): Dial {
  return async (signal) => {
    const socket = createConnection(path);
    const channel = streamChannel(socket, socket, DAEMON_MESSAGE_BYTES);
    try {
      await once(socket, 'connect', { signal });
      return channel;
    } catch (error) {
      socket.destroy();
      throw unreachable(path, 'Start one with `statechat daemon run`.', error);
    }
  };
}
