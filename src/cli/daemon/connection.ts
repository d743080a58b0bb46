import { Connection } from '../../actors/connection.js';
import type { Link } from '../../actors/link.js';
import { type Runtime, systemClock } from '../../actors/runtime.js';
import type { Dial } from '../../io/dial/dial.js';
import { homeAt } from '../../io/home.js';
import { hasReason, messageOf } from '../../model/errors.js';
import { safeText } from '../terminal-text.js';
import { dialOnDemand, dialOwner } from './dial.js';

/** What the daemon calls this program, in a prompt's `client` for one. */
export const CLIENT_NAME = 'statechat-cli';

export const cliRuntime: Runtime = {
  clock: systemClock,
  onError: (error) => void process.stderr.write(`statechat: ${safeText(messageOf(error))}\n`),
};

export interface DaemonUse {
  /** Gives up on connecting. */
  signal?: AbortSignal;
  /** Whether a daemon that has gone should be started again now. Always, unless given. */
  needsDaemon?(): boolean;
}

async function withDial<T>(
  dial: Dial,
  use: (connection: Connection) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const connection = new Connection({ dial, runtime: cliRuntime, name: CLIENT_NAME });
  try {
    await connection.opened({ signal });
    return await use(connection);
  } finally {
    connection.close();
  }
}

/** Runs a command that only makes requests. The daemon is started if need be. */
export function withConnection<T>(
  use: (connection: Connection) => Promise<T>,
  { signal, needsDaemon }: DaemonUse = {},
): Promise<T> {
  return withDial(dialOnDemand(homeAt(), needsDaemon), use, signal);
}

/** Asks a daemon that is running already, and gives undefined if there is none. */
export async function ifRunning<T>(use: (link: Link) => Promise<T>): Promise<T | undefined> {
  try {
    return await withDial(dialOwner(homeAt()), async (it) => use(await it.ready()));
  } catch (error) {
    if (hasReason(error, 'connection.unreachable')) return undefined;
    throw error;
  }
}
