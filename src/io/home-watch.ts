import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { debounceTime, Observable, type Subscription } from 'rxjs';
import type { Home } from './home.js';
import { watchOrPoll } from './transcript/disk.js';

/** A socket that was put back at once would make `rm -r` of the home fail. */
const QUIET_MS = 100;

export interface HomeLosses {
  /** The socket has gone, and the home is still ours. */
  socket(): void;
  /** The lock or the database was removed or replaced, so another hub may take the home. */
  home(): void;
}

function inodeOf(path: string): bigint | undefined {
  try {
    return statSync(path, { bigint: true }).ino;
  } catch {
    return undefined;
  }
}

/** Reports what is taken from a home while this process owns it. */
export function watchHome(home: Home, lost: HomeLosses): Subscription {
  const owned = [home.lock, home.database].map((path) => ({ path, inode: inodeOf(path) }));
  const names = [home.dir, home.socket, home.lock, home.database].map((path) => basename(path));
  return new Observable<void>((stirs) =>
    watchOrPoll(home.dir, (event, name) => {
      if (name === undefined || (event === 'moved' && names.includes(name))) stirs.next();
    }),
  )
    .pipe(debounceTime(QUIET_MS))
    .subscribe(() => {
      if (owned.some(({ path, inode }) => inodeOf(path) !== inode)) lost.home();
      else if (!existsSync(home.socket)) lost.socket();
    });
}
