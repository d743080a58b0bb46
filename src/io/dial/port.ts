import { StatechatError } from '../../model/errors.js';
import { type Port, portChannel } from '../port-channel.js';
import type { Dial } from './dial.js';

/** A port to a hub, or a way to get a fresh one each time that the last has closed. */
export type PortSource = Port | (() => Port | Promise<Port>);

/** Dials over a MessagePort. */
export function dialPort(source: PortSource): Dial {
  if (typeof source === 'function') return async () => portChannel(await source(), 'client');
  const unused = [source];
  return () => {
    const port = unused.pop();
    if (port) return portChannel(port, 'client');
    const message = 'The port has closed. To reconnect, give `port` as a function that makes one.';
    throw new StatechatError('connection.ended', message);
  };
}
