import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { DAEMON_MESSAGE_BYTES } from '../../model/client/limits.js';
import { ErrorCode, StatechatError } from '../../model/errors.js';
import { WS_OPTIONS, wsChannel } from '../ws-channel.js';
import { addressOf, checkSendable, type Dial, unreachable, webSocketUrl } from './dial.js';

function failure(address: string, status: number | undefined, cause: unknown): StatechatError {
  if (status === 401) {
    const message = `The daemon at ${address} refused the token. Give the one from its config or its home’s token file.`;
    return new StatechatError('unauthenticated', message, { code: ErrorCode.unauthenticated });
  }
  if (status === 403) {
    const message = `The daemon at ${address} does not serve that host name. Dial it by its address.`;
    return new StatechatError('forbidden', message);
  }
  const why = status ? `HTTP ${status}` : cause;
  return unreachable(address, 'Check that it is running and listens there.', why);
}

/** Dials a WebSocket from Node. */
export function dialNodeWebSocket(given: string, token?: string): Dial {
  return async (signal) => {
    const url = webSocketUrl(given);
    checkSendable(token, /^[ -~]+$/);
    // Loading ws takes longer than a whole command over the unix socket does.
    const { default: WebSocket } = await import('ws');
    signal.throwIfAborted();
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const socket = new WebSocket(url, { ...WS_OPTIONS, maxPayload: DAEMON_MESSAGE_BYTES, headers });
    let status: number | undefined;
    let raw: Readable | undefined;
    socket.on('error', () => {});
    socket.once('upgrade', (response) => {
      raw = response.socket;
    });
    socket.once('unexpected-response', (_request, response) => {
      status = response.statusCode;
      socket.terminate();
    });
    try {
      await once(socket, 'open', { signal });
      return wsChannel(socket, DAEMON_MESSAGE_BYTES, raw);
    } catch (error) {
      socket.terminate();
      throw failure(addressOf(url), status, error);
    }
  };
}
