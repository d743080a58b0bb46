import { existsSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { hasReason, StatechatError } from '../../model/errors.js';
import type { Home } from '../home.js';
import { createPrivateFile, makePrivateFolder } from '../private-files.js';
import { storeError } from './store-error.js';

/** Long enough for one of two hubs that start together to back off, so that the other wins. */
const CONTENTION_MS = 200;

/**
 * Takes a home for one hub, and returns the way to give it up. The lock is an open SQLite
 * transaction: the system drops it however the process ends, so it is never stale.
 */
export function lockHome(home: Home, waitMs = CONTENTION_MS): () => void {
  let db: Database | undefined;
  try {
    makePrivateFolder(home.dir);
    createPrivateFile(home.lock);
    db = new Sqlite(home.lock, { timeout: waitMs });
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => db?.close();
  } catch (error) {
    db?.close();
    throw lockError(error, home);
  }
}

/** Whether a hub owns the home at this moment. */
export function isLocked(home: Home): boolean {
  try {
    if (existsSync(home.lock)) lockHome(home, 0)();
    return false;
  } catch (error) {
    if (hasReason(error, 'home.locked')) return true;
    throw error;
  }
}

function lockError(error: unknown, home: Home): StatechatError {
  if ((error as NodeJS.ErrnoException).code === 'SQLITE_BUSY') {
    return new StatechatError(
      'home.locked',
      `Another statechat is running on ${home.dir}. Use it through connect({ home }), or stop it with \`statechat daemon stop\`.`,
    );
  }
  const fault = storeError(error, home.dir);
  if (fault.reason !== 'store.damaged') return fault;
  return new StatechatError(
    'home.bad_lock',
    `Something else has written to ${home.lock}. Delete that file: it holds no data, and is made again.`,
    { cause: error },
  );
}
