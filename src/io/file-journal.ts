import { readdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isJournalEntry, type JournalEntry, type JournalStorage } from '../model/client/journal.js';
import { homeAt } from './home.js';
import { makePrivateFolder } from './private-files.js';
import { birthOf, isRunning } from './process-tree.js';

/** `<entry id>.<owner>.json`, and `.part` while it is written. */
const FILE_NAME = /^([a-z0-9]+)\.([\w-]+)\.(json|part)$/i;
const NOBODY = 'free';

/** How a home's own journal names its daemon, since the home may be moved or have several paths. */
const OWN_DAEMON = '../statechat.sock';

/** Where the system tells when a process began, a later one with the same pid is another owner. */
function ownerName(pid: number): string {
  return `${pid}_${birthOf(pid)?.replaceAll('/', '-') ?? ''}`;
}

let ownName: string | undefined;

function thisProcess(): string {
  ownName ??= ownerName(process.pid);
  return ownName;
}

function isAlive(owner: string): boolean {
  const pid = Number.parseInt(owner, 10);
  return pid > 0 && isRunning(pid) && ownerName(pid) === owner;
}

/** Gives undefined if the file is not there, as when another process was quicker. */
function ifPresent<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

const remove = (path: string): void => ifPresent(() => unlinkSync(path));

/** A file that is no entry is left where it is, for its owner to look at. */
function entryIn(path: string): JournalEntry | undefined {
  try {
    const value: unknown = JSON.parse(readFileSync(path, 'utf8'));
    return isJournalEntry(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A journal that survives its process: one owner-only file for each prompt. A file's name says
 * which process has claimed it, so a claim is a rename, and only one process can win that.
 * Files are not synced, which would cost each prompt more than the rest of its round trip.
 */
export function fileJournal(folder: string): JournalStorage {
  let hasFolder = false;
  const ownSocket = homeAt(dirname(resolve(folder))).socket;
  const renamed = (entry: JournalEntry, from: string, to: string): JournalEntry =>
    entry.daemon === from ? { ...entry, daemon: to } : entry;
  const pathOf = (id: string, ending = 'json', owner = thisProcess()): string =>
    join(folder, `${id}.${owner}.${ending}`);
  const move = (from: string, to: string): boolean =>
    ifPresent(() => {
      renameSync(from, to);
      return true;
    }) ?? false;

  return {
    save(entry) {
      const part = pathOf(entry.id, 'part');
      const text = JSON.stringify(renamed(entry, ownSocket, OWN_DAEMON));
      const write = (): boolean => {
        writeFileSync(part, text, { mode: 0o600 });
        return true;
      };
      // The folder is seen to once, and again if it has been removed.
      if (!hasFolder || !ifPresent(write)) {
        makePrivateFolder(folder);
        hasFolder = write();
      }
      renameSync(part, pathOf(entry.id));
    },
    erase: (id) => remove(pathOf(id)),
    release: (id) => void move(pathOf(id), pathOf(id, 'json', NOBODY)),
    claim: (daemon) =>
      (ifPresent(() => readdirSync(folder)) ?? []).flatMap((name) => {
        const [, id, owner, ending] = FILE_NAME.exec(name) ?? [];
        const path = join(folder, name);
        if (!id || !owner || isAlive(owner)) return [];
        // Its writer died before it was whole, and so before the prompt was sent.
        if (ending === 'part') remove(path);
        const stored = entryIn(path);
        const entry = stored && renamed(stored, OWN_DAEMON, ownSocket);
        const isWanted = entry?.id === id && entry.daemon === (daemon ?? entry.daemon);
        return isWanted && move(path, pathOf(id)) ? [entry] : [];
      }),
  };
}
