import { ErrorCode, messageOf, StatechatError } from '../../model/errors.js';
import type { Channel } from '../channel.js';

/** Opens a fresh channel to a daemon. The signal aborts if the attempt is given up. */
export type Dial = (signal: AbortSignal) => Channel | Promise<Channel>;

export function unreachable(address: string, remedy: string, cause?: unknown): StatechatError {
  const why = cause === undefined ? '' : ` (${messageOf(cause)})`;
  const message = `No daemon answers at ${address}${why}. ${remedy}`;
  return new StatechatError('connection.unreachable', message, { cause });
}

/** A daemon's WebSocket address. `http` stands for `ws`. */
export function webSocketUrl(given: string): URL {
  const url = URL.canParse(given) ? new URL(given.replace(/^http/i, 'ws')) : undefined;
  if (url?.protocol !== 'ws:' && url?.protocol !== 'wss:') {
    const message = 'A daemon’s url must start with ws:// or wss://, as in ws://127.0.0.1:47911.';
    throw new StatechatError('address.invalid', message);
  }
  url.hash = '';
  return url;
}

/** Refuses a token that no header or subprotocol can carry, before an error could quote it. */
export function checkSendable(token: string | undefined, allowed: RegExp): void {
  if (!token || allowed.test(token)) return;
  const message = 'The token holds a character that cannot be sent. Check how it was copied.';
  throw new StatechatError('unauthenticated', message, { code: ErrorCode.unauthenticated });
}

/** Names a daemon in messages and stores, leaving out any token that its url holds. */
export function addressOf(url: URL): string {
  return url.origin + url.pathname.replace(/\/$/, '');
}
