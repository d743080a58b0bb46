import { chmodSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';

const STICKY = 0o1000;

/** Makes a folder that only its owner can enter. A shared one, such as /tmp, keeps its mode. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const { mode } = statSync(path);
  if (mode & 0o077 && !(mode & STICKY)) chmodSync(path, mode & 0o700);
}

/** Never opens a file that exists: closing it again would drop this process's locks on it. */
export function createPrivateFile(path: string): void {
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** Replaces a file whole, so that a crash leaves the old text or the new. */
export function writePrivateFile(path: string, text: string | Buffer): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, path);
}
