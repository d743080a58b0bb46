import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that one hub owns, and the files in it. */
export interface Home {
  dir: string;
  config: string;
  socket: string;
  database: string;
  lock: string;
  /** Holds the listener's token, unless the config sets one. */
  token: string;
  log: string;
}

export function homeAt(given?: string): Home {
  const dir = resolve(given || process.env.STATECHAT_HOME || join(homedir(), '.statechat'));
  return {
    dir,
    config: join(dir, 'config.json'),
    socket: join(dir, 'statechat.sock'),
    database: join(dir, 'statechat.db'),
    lock: join(dir, 'statechat.lock'),
    token: join(dir, 'token'),
    log: join(dir, 'daemon.log'),
  };
}
