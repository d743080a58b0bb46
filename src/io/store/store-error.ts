import { ErrorCode, messageOf, StatechatError } from '../../model/errors.js';

const FAULTS: [RegExp, reason: string, remedy: string][] = [
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'store.damaged',
    'Nothing more is written to it. Run `statechat daemon stop`, and move statechat.db, statechat.db-wal and statechat.db-shm away together. Then copy a backup to statechat.db, or start empty.',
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

/** Damage that SQLite cannot see, in the form in which it reports its own. */
export function corruption(finding: string): Error {
  return Object.assign(new Error(finding), { code: 'SQLITE_CORRUPT' });
}

/** SQLite keeps no checksums, so a damaged value comes to light only here. */
export function parseStored<T>(json: string): T {
  try {
    return JSON.parse(json) as T;
  } catch {
    throw corruption('a stored value is malformed');
  }
}
