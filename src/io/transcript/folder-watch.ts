import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { watchOrPoll } from './disk.js';

export interface FolderRules {
  enters(folder: string): boolean;
  reports(file: string): boolean;
  /** A file that is there, has changed or has gone. */
  onFile(path: string): void;
}

interface Folder {
  unwatch(): void;
  /** The names of the files that were reported and the folders that were entered. */
  names: Set<string>;
}

/** Watches a tree with one watch for each folder. Node's own recursive watch takes one for each file. */
export class FolderWatch {
  readonly #rules: FolderRules;
  readonly #signal: AbortSignal;
  readonly #folders = new Map<string, Folder>();

  constructor(rules: FolderRules, signal: AbortSignal) {
    this.#rules = rules;
    this.#signal = signal;
    signal.addEventListener('abort', () => {
      for (const { unwatch } of this.#folders.values()) unwatch();
    });
  }

  /** Resolves once every file now under the folder has been reported. */
  async enter(path: string): Promise<void> {
    if (this.#signal.aborted) return;
    // A folder that was deleted and made again needs a new watch. Reading comes after, so nothing is missed.
    const known = this.#folders.get(path);
    const unwatch = watchOrPoll(
      path,
      (_event, name) => void (name ? this.#visit(path, name) : this.#read(path)),
    );
    known?.unwatch();
    this.#folders.set(path, { unwatch, names: known?.names ?? new Set() });
    await this.#read(path);
  }

  async #read(folder: string): Promise<void> {
    const present = await readdir(folder).catch(() => []);
    const names = new Set([...present, ...(this.#folders.get(folder)?.names ?? [])]);
    await Promise.all([...names].map((name) => this.#visit(folder, name)));
  }

  #visit(folder: string, name: string): Promise<void> | undefined {
    const path = join(folder, name);
    const isFile = this.#rules.reports(path);
    if (!isFile && !this.#rules.enters(path)) return undefined;
    this.#folders.get(folder)?.names.add(name);
    if (isFile) return void this.#rules.onFile(path);
    return stat(path).then(
      (stats) => (stats.isDirectory() ? this.enter(path) : undefined),
      () => this.#leave(path),
    );
  }

  #leave(path: string): void {
    const folder = this.#folders.get(path);
    this.#folders.delete(path);
    folder?.unwatch();
    for (const name of folder?.names ?? []) {
      const child = join(path, name);
      if (this.#rules.reports(child)) this.#rules.onFile(child);
      else this.#leave(child);
    }
  }
}
