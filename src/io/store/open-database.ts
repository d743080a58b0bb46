import { accessSync, constants } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { StatechatError } from '../../model/errors.js';
import { createPrivateFile } from '../private-files.js';
import { APPLICATION_ID, MIGRATIONS } from './schema.js';
import { corruption, storeError } from './store-error.js';

export const IN_MEMORY = ':memory:';

/** Opens the store, migrating it if it is older. A file that cannot be used is left as it is. */
export function openDatabase(source: string | Buffer): Database {
  const path = typeof source === 'string' ? source : IN_MEMORY;
  let db: Database | undefined;
  try {
    // SQLite gives its WAL and index the mode of this file.
    if (path !== IN_MEMORY) createPrivateFile(path);
    db = new Sqlite(source);
    const version = checkedVersion(db);
    db.pragma('journal_mode = WAL');
    // WAL's default syncs only at checkpoints, so a power cut could take back what clients saw.
    db.pragma('synchronous = FULL');
    db.pragma('cache_size = -4096');
    migrate(db, version);
    return db;
  } catch (error) {
    if (db) closeUnchanged(db);
    throw storeError(error, path);
  }
}

function checkedVersion(db: Database): number {
  const version = db.pragma('user_version', { simple: true }) as number;
  const isEmpty = db.prepare('SELECT 1 FROM sqlite_schema').get() === undefined;
  if (!isEmpty && db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new StatechatError(
      'store.foreign',
      `${db.name} is another program's database. Move it away with any -wal and -shm files, or set STATECHAT_HOME to another folder.`,
    );
  }
  if (version > MIGRATIONS.length) {
    throw new StatechatError(
      'store.too_new',
      `${db.name} was written by a newer statechat (schema ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade statechat; the file is unchanged.`,
    );
  }
  return version;
}

function migrate(db: Database, version: number): void {
  if (version === MIGRATIONS.length) return;
  db.transaction(() => {
    for (const step of MIGRATIONS.slice(version)) db.exec(step);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  })();
}

/**
 * The last writer to close copies the WAL into the file, which would spoil a backup that was put
 * beside another database's WAL. A reader cannot, so one is made to close last.
 */
export function closeUnchanged(db: Database): void {
  let reader: Database | undefined;
  try {
    reader = new Sqlite(db.name, { readonly: true });
    reader.pragma('user_version');
  } catch {
    // What cannot be read that far has no WAL open to copy.
  }
  db.close();
  reader?.close();
}

/** Reads every page of a database, and throws what a hub would come to. It changes nothing. */
export function checkDatabase(path: string): void {
  let db: Database | undefined;
  try {
    accessSync(path, constants.W_OK);
    db = new Sqlite(path, { readonly: true });
    checkedVersion(db);
    const finding = db.pragma('quick_check(1)', { simple: true }) as string;
    if (finding !== 'ok') throw corruption(finding.split('\n').at(-1) ?? finding);
  } catch (error) {
    throw storeError(error, path);
  } finally {
    db?.close();
  }
}
