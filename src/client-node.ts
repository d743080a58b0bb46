import { join, resolve } from 'node:path';
import { type ConnectOptions as AnyPlatformOptions, dialled } from './host/client/address.js';
import { Client, connected } from './host/client/client.js';
import { CONNECT_RULES } from './host/client/option-rules.js';
import { PageHost } from './host/client/page-host.js';
import { dialNodeWebSocket } from './io/dial/node-web-socket.js';
import { dialSocket } from './io/dial/socket.js';
import { fileJournal } from './io/file-journal.js';
import { homeAt } from './io/home.js';
import { checkOptions, FOLDER, type Rules } from './model/options.js';

export * from './host/client/public.js';
export { UNSEEN_MARKS } from './model/text.js';
export { fileJournal };

export interface ConnectOptions extends AnyPlatformOptions {
  /**
   * The folder whose daemon to dial if no other address is given, and in which the journal is
   * kept: `$STATECHAT_HOME` or `~/.statechat` by default.
   */
  home?: string;
}

const RULES: Rules<ConnectOptions> = { home: FOLDER, ...CONNECT_RULES };

/** A client that connects in the background, so that its tabs can draw kept tails meanwhile. */
export function createClient(options: ConnectOptions = {}): Client {
  checkOptions('connect', options, RULES);
  const home = homeAt(options.home);
  const isElsewhere = options.url !== undefined || options.port !== undefined;
  const dial = options.dial ?? (isElsewhere ? undefined : dialSocket(home.socket));
  const isHomeDaemon = !isElsewhere && (!options.dial || options.home !== undefined);
  const daemon = options.daemon ?? (isHomeDaemon ? home.socket : undefined);
  const settled = dialled({ ...options, dial, daemon }, dialNodeWebSocket);
  // No later process could claim the entries of a daemon that has no lasting name.
  const journal = settled.daemon ? fileJournal(join(home.dir, 'journal')) : undefined;
  const pageHost = options.pageHost ?? new PageHost({ journal, clock: options.clock });
  const resolveFolder = isHomeDaemon ? (cwd = '.') => resolve(cwd) : undefined;
  return new Client({ ...settled, pageHost, resolveFolder });
}

/** Connects to a daemon. Rejects if the first attempt fails; after that, it reconnects by itself. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  return connected(createClient(options), options);
}
