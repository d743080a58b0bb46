import { randomUUID } from 'node:crypto';
import { type FSWatcher, type Stats, unwatchFile, watch, watchFile } from 'node:fs';
import { type FileHandle, open, stat, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { InFlight } from '../../model/in-flight.js';
import { transcriptError } from '../../model/transcript/errors.js';
import { COUNT_BLOCK_BYTES } from '../../model/transcript/limits.js';
import type { FileAccess, FileEvent, JobInput, JobName, JobOutput, OpenFile } from './access.js';
import { isPacked, OPEN_TO_READ } from './descriptor.js';
import { runTask } from './workers.js';

const POLL_MS = 250;

/** The real files, read on worker threads. */
export const disk: FileAccess = {
  async open(path, signal) {
    const handle = await open(path, OPEN_TO_READ).catch((error) => {
      throw openError(error, path);
    });
    try {
      const stats = await handle.stat();
      if (!stats.isFile())
        throw transcriptError(stats.isDirectory() ? 'folder' : 'not_a_file', path);
      if (!isPacked(path)) return new DiskFile(handle, path, idOf(path, stats));
      const copy = await unpackedCopy(handle, path, signal);
      await handle.close();
      return new DiskFile(copy, path, idOf(path, stats));
    } catch (error) {
      await handle.close();
      throw error;
    }
  },

  async stamp(path) {
    const stats = await stat(path).catch(() => undefined);
    return stats && { id: idOf(path, stats), size: stats.size, mtimeMs: stats.mtimeMs };
  },

  watch(path, listener) {
    const name = basename(path);
    const stops = [
      // The file's watcher follows a link to it; the folder's sees another file take its name.
      watchOrPoll(path, () => listener('changed')),
      watchOrPoll(
        dirname(path),
        (event, file) => event === 'moved' && file === name && listener(event),
      ),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  },
};

class DiskFile implements OpenFile {
  readonly id: string;
  readonly #handle: FileHandle;
  readonly #path: string;
  readonly #jobs = new InFlight();

  constructor(handle: FileHandle, path: string, id: string) {
    this.id = id;
    this.#handle = handle;
    this.#path = path;
  }

  async run<J extends JobName>(
    job: J,
    input: JobInput<J>,
    signal: AbortSignal,
  ): Promise<JobOutput<J>> {
    const file = { fd: this.#handle.fd, path: this.#path };
    const running = runTask(isLong(job, input) ? 'bulk' : 'quick', { job, input, file }, signal);
    return (await this.#jobs.track(running)) as JobOutput<J>;
  }

  /** A descriptor that was closed under a job could be another file's by the job's next read. */
  async close(): Promise<void> {
    await this.#jobs.idle();
    await this.#handle.close();
  }
}

function isLong(job: JobName, input: unknown): boolean {
  if (job !== 'count') return job === 'artifacts';
  const { offsets } = input as JobInput<'count'>;
  return (offsets.at(-1) ?? 0) - (offsets[0] ?? 0) > 2 * COUNT_BLOCK_BYTES;
}

/** A packed file is read through a copy, so any change to it makes it another file. */
function idOf(path: string, { dev, ino, size, mtimeMs }: Stats): string {
  return isPacked(path) ? `${dev}:${ino}:${size}:${mtimeMs}` : `${dev}:${ino}`;
}

function openError(error: NodeJS.ErrnoException, path: string): Error {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return transcriptError('missing', path);
  if (error.code === 'EACCES' || error.code === 'EPERM') return transcriptError('unreadable', path);
  return error.code === 'ENXIO' ? transcriptError('not_a_file', path) : error;
}

/** zstd cannot be read backwards. The copy has no name, so it goes with its descriptor. */
async function unpackedCopy(
  packed: FileHandle,
  path: string,
  signal: AbortSignal,
): Promise<FileHandle> {
  const name = join(tmpdir(), `statechat-${randomUUID()}`);
  const copy = await open(name, 'wx+', 0o600);
  try {
    await unlink(name);
    await runTask(
      'bulk',
      { job: 'unpack', input: { into: copy.fd }, file: { fd: packed.fd, path } },
      signal,
    );
    return copy;
  } catch (error) {
    await copy.close();
    throw error;
  }
}

/** Watches a file or a folder's entries. If the system has no watches left, it polls. */
export function watchOrPoll(
  path: string,
  listener: (event: FileEvent, name?: string) => void,
): () => void {
  const poll = (): void => listener('changed');
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(path, (type, name) =>
      listener(type === 'rename' ? 'moved' : 'changed', name ?? undefined),
    );
    watcher.on('error', poll);
  } catch {
    watchFile(path, { interval: POLL_MS }, poll);
  }
  return () => (watcher ? watcher.close() : unwatchFile(path, poll));
}
