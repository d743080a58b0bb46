import { type ConnectOptions, dialled } from './host/client/address.js';
import { Client, connected } from './host/client/client.js';
import { CONNECT_RULES } from './host/client/option-rules.js';
import { dialBrowserWebSocket } from './io/dial/browser-web-socket.js';
import { checkOptions } from './model/options.js';

export * from './host/client/public.js';
export { UNSEEN_MARKS } from './model/text.js';
export type { ConnectOptions };

/** A client that connects in the background, so that its tabs can draw kept tails meanwhile. */
export function createClient(options: ConnectOptions): Client {
  checkOptions('connect', options, CONNECT_RULES);
  return new Client(dialled(options, dialBrowserWebSocket));
}

/** Connects to a daemon. Rejects if the first attempt fails; after that, it reconnects by itself. */
export async function connect(options: ConnectOptions): Promise<Client> {
  return connected(createClient(options), options);
}
