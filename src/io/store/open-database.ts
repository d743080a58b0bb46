import Sqlite, { type Database } from 'better-sqlite3';
import { ErrorCode, messageOf, StatechatError } from '../../model/errors.js';
import { createPrivateFile } from '../private-files.js';
import { APPLICATION_ID, MIGRATIONS } from './schema.js';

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
    db?.close();
    throw storeError(error, path);
  }
}

function checkedVersion(db: Database): number {
  const version = db.pragma('user_version', { simple: true }) as number;
  const isEmpty = db.prepare('SELECT 1 FROM sqlite_schema').get() === undefined;
  if (!isEmpty && db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new StatechatError(
      'store.foreign',
      `${db.name} is another program's database. Move it away, or set STATECHAT_HOME to another folder.`,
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

const FAULTS: [RegExp, reason: string, remedy: string][] = [
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'store.damaged',
    "It has not been overwritten. Restore it from a backup, salvage it with the sqlite3 shell's `.recover`, or move it away to start empty.",
  ],
  [
    /^(SQLITE_FULL|SQLITE_IOERR_WRITE|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/,
    'store.full',
    'Free some disk space and try again.',
  ],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EROFS|EPERM)/,
    'store.read_only',
    'Make it writable, or set STATECHAT_HOME to a folder that is.',
  ],
];

/** Names a storage fault and its remedy. */
export function storeError(error: unknown, path: string): StatechatError {
  if (error instanceof StatechatError) return error;
  if (/bindings file|NODE_MODULE_VERSION/.test(messageOf(error))) {
    return new StatechatError(
      'store.not_built',
      'better-sqlite3 has not been built for this Node. Where statechat is installed, run `npm rebuild better-sqlite3`, allowing its install script if npm asks.',
      { code: ErrorCode.internal, cause: error },
    );
  }
  const code = String((error as NodeJS.ErrnoException).code);
  const [, reason = 'store.failed', remedy = ''] = FAULTS.find(([it]) => it.test(code)) ?? [];
  const message = `Cannot use ${path}: ${messageOf(error)}. ${remedy}`.trimEnd();
  return new StatechatError(reason, message, { code: ErrorCode.internal, cause: error });
}
