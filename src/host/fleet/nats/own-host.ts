import { hostname, networkInterfaces } from 'node:os';
import { parseListen } from '../../../model/config.js';

/** Two daemons on one machine, or on machines that share a name, must not share this one. */
export function defaultName(daemonId: string): string {
  const [machine = ''] = hostname().match(/[A-Za-z0-9][\w-]{0,49}/) ?? ['host'];
  return `${machine}-${daemonId.replace(/\W/g, '').slice(-6)}`;
}

/** Where a listener can be dialled. One that is bound to every address is given by the first. */
export function defaultUrl(listen: string): string {
  const { host, port } = parseListen(listen);
  if (host !== '0.0.0.0' && host !== '::') return `ws://${listen}`;
  const outer = Object.values(networkInterfaces())
    .flat()
    .find((it) => it?.family === 'IPv4' && !it.internal);
  return `ws://${outer?.address ?? '127.0.0.1'}:${port}`;
}
