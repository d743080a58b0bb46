import Sqlite, { type Database } from 'better-sqlite3';
import { StatechatError } from '../../model/errors.js';
import type { Home } from '../home.js';
import { createPrivateFile, makePrivateFolder } from '../private-files.js';
import { storeError } from './open-database.js';

/** Long enough for one of two hubs that start together to back off, so that the other wins. */
const CONTENTION_MS = 200;

/**
 * Takes a home for one hub, and returns the way to give it up. The lock is an open SQLite
 * transaction: the system drops it however the process ends, so it is never stale.
 */
export function lockHome(home: Home): () => void {
  let db: Database | undefined;
  try {
    makePrivateFolder(home.dir);
    createPrivateFile(home.lock);
    db = new Sqlite(home.lock, { timeout: CONTENTION_MS });
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => db?.close();
  } catch (error) {
    db?.close();
    if ((error as NodeJS.ErrnoException).code !== 'SQLITE_BUSY') throw storeError(error, home.dir);
    throw new StatechatError(
      'home.locked',
      `Another statechat is running on ${home.dir}. Use it through connect({ home }), or stop it with \`statechat daemon stop\`.`,
    );
  }
}
