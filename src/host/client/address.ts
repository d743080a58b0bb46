import { addressOf, type Dial, webSocketUrl } from '../../io/dial/dial.js';
import { dialPort, type PortSource } from '../../io/dial/port.js';
import { StatechatError } from '../../model/errors.js';
import type { ClientOptions, DialledClientOptions } from './client.js';

export interface ConnectOptions extends ClientOptions {
  /** A daemon's WebSocket listener, such as `ws://127.0.0.1:47911`. */
  url?: string;
  token?: string;
  /** A MessagePort whose other end a hub serves. */
  port?: PortSource;
  /** Any other way to reach a daemon. */
  dial?: Dial;
  /** Gives up on connecting. */
  signal?: AbortSignal;
}

/** Turns the one address among the options into a dial, and names the daemon after it. */
export function dialled(
  options: ConnectOptions,
  dialWebSocket: (url: string, token?: string) => Dial,
): DialledClientOptions {
  const { url, token, port, dial } = options;
  const isOnly = [url, port, dial].filter((it) => it !== undefined).length === 1;
  if (isOnly && dial) return { ...options, dial };
  if (isOnly && port) return { ...options, dial: dialPort(port) };
  if (isOnly && url !== undefined) {
    const daemon = options.daemon ?? addressOf(webSocketUrl(url));
    return { ...options, daemon, dial: dialWebSocket(url, token?.trim()) };
  }
  throw new StatechatError('address.invalid', 'Give exactly one of `url`, `port` and `dial`.');
}
