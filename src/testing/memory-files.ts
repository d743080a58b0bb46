import type { Discover } from '../host/transcripts/discover.js';
import type {
  Bytes,
  FileAccess,
  FileEvent,
  FileStamp,
  JobName,
  OpenFile,
} from '../io/transcript/access.js';
import { FILE_JOBS } from '../io/transcript/file-jobs.js';
import { listingOf } from '../io/transcript/listing.js';
import { transcriptError } from '../model/transcript/errors.js';

interface Inode {
  id: string;
  content: Buffer;
  mtimeMs: number;
}

/** A job that is about to run. */
export interface HeldJob {
  job: JobName;
  path: string;
  input: unknown;
  signal: AbortSignal;
}

/**
 * Transcript files in memory, read by the real reader on this thread. Give it to a hub as
 * `transcripts`, or to `tailTranscript` as `files`.
 */
export class MemoryFiles implements FileAccess {
  /** Awaited before each job, so that a test can hold one back or fail it. */
  beforeJob: (job: HeldJob) => unknown = () => {};
  /** How many files are open, how many watches are live, and how much has been read. */
  readonly usage = { open: 0, watches: 0, bytesRead: 0 };
  readonly files = this;
  readonly #inodes = new Map<string, Inode>();
  readonly #listeners = new Set<(path: string, event: FileEvent) => void>();
  #ticks = 0;

  /** Puts a new file at the path, as a rename does. Whoever has the old one open can still read it. */
  replace(path: string, text: string | Buffer): void {
    this.#inodes.set(path, {
      id: `file${++this.#ticks}`,
      content: Buffer.from(text),
      mtimeMs: this.#ticks,
    });
    this.#tell(path, 'moved');
  }

  /** Truncates the file and writes it again, in place. */
  rewrite(path: string, text: string | Buffer): void {
    Object.assign(this.#inode(path), { content: Buffer.from(text), mtimeMs: ++this.#ticks });
    this.#tell(path, 'changed');
  }

  append(path: string, text: string | Buffer): void {
    this.rewrite(path, Buffer.concat([this.#inode(path).content, Buffer.from(text)]));
  }

  remove(path: string): void {
    this.#inodes.delete(path);
    this.#tell(path, 'moved');
  }

  async open(path: string): Promise<OpenFile> {
    const inode = this.#inode(path);
    this.usage.open++;
    return {
      id: inode.id,
      run: async (job, input, signal) => {
        signal.throwIfAborted();
        await this.beforeJob({ job, path, input, signal });
        signal.throwIfAborted();
        const run = FILE_JOBS[job] as (bytes: Bytes, input: unknown) => never;
        return run(this.#bytes(path, inode), input);
      },
      close: async () => void this.usage.open--,
    };
  }

  async stamp(path: string): Promise<FileStamp | undefined> {
    const inode = this.#inodes.get(path);
    return inode && { id: inode.id, size: inode.content.length, mtimeMs: inode.mtimeMs };
  }

  watch(path: string, listener: (event: FileEvent) => void): () => void {
    const filtered = (changed: string, event: FileEvent): unknown =>
      changed === path && listener(event);
    this.#listeners.add(filtered);
    this.usage.watches++;
    return () => {
      if (this.#listeners.delete(filtered)) this.usage.watches--;
    };
  }

  readonly discover: Discover = async (report, signal) => {
    const list = (path: string): void => {
      const inode = this.#inodes.get(path);
      report(path, inode && listingOf(this.#bytes(path, inode)));
    };
    for (const path of this.#inodes.keys()) list(path);
    this.#listeners.add(list);
    signal.addEventListener('abort', () => this.#listeners.delete(list));
  };

  #inode(path: string): Inode {
    const inode = this.#inodes.get(path);
    if (!inode) throw transcriptError('missing', path);
    return inode;
  }

  #bytes(path: string, inode: Inode): Bytes {
    return {
      path,
      check: () => {},
      settle: () => {},
      stamp: () => ({ size: inode.content.length, mtimeMs: inode.mtimeMs }),
      read: (into, position) => {
        const copied = position < inode.content.length ? inode.content.copy(into, 0, position) : 0;
        this.usage.bytesRead += copied;
        return copied;
      },
    };
  }

  #tell(path: string, event: FileEvent): void {
    for (const listener of [...this.#listeners]) listener(path, event);
  }
}
