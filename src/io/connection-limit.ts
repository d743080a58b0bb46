import type { EventEmitter } from 'node:events';
import { StatechatError } from '../model/errors.js';
import { MAX_CONNECTIONS, REFUSAL_WAIT_MS } from '../model/limits.js';
import type { Channel } from './channel.js';
import { Rpc } from './rpc.js';

const TOO_MANY = `The daemon is at its limit of ${MAX_CONNECTIONS} connections. Close some, and try again.`;

/** The refusal is the reply to the first request, since that alone reaches a browser too. */
function refuse(channel: Channel): void {
  const hangUp = setTimeout(() => rpc.close(), REFUSAL_WAIT_MS).unref();
  const rpc = new Rpc(channel, {
    request() {
      // Deferred, so that the reply is written first.
      setImmediate(() => rpc.close());
      throw new StatechatError('connection.too_many', TOO_MANY);
    },
    unreadable: () => rpc.close(),
    closed: () => clearTimeout(hangUp),
  });
}

/** Passes one listener's connections on while there is room, and tells the rest why not. */
export function withinConnectionLimit(
  accept: (channel: Channel) => void,
): (channel: Channel, socket: EventEmitter) => void {
  let open = 0;
  return (channel, socket) => {
    if (open >= MAX_CONNECTIONS) return refuse(channel);
    open++;
    socket.once('close', () => open--);
    accept(channel);
  };
}
