import type { FileJobs } from './file-jobs.js';

export interface FileStamp {
  /** Differs once the path leads to another file. */
  id: string;
  size: number;
  mtimeMs: number;
}

/** An open file, as a job sees it. */
export interface Bytes {
  readonly path: string;
  /** Fills as much of `into` as the file has from `position` on, and says how much that was. */
  read(into: Uint8Array, position: number): number;
  stamp(): Omit<FileStamp, 'id'>;
  /** Throws if the job has been cancelled. A read does this too. */
  check(): void;
  /** Gives a write that has begun the time to end. */
  settle(): void;
}

export type JobName = keyof FileJobs;
export type JobInput<J extends JobName> = Parameters<FileJobs[J]>[1];
export type JobOutput<J extends JobName> = ReturnType<FileJobs[J]>;

/** A file that stays readable whatever becomes of its name. */
export interface OpenFile {
  readonly id: string;
  run<J extends JobName>(job: J, input: JobInput<J>, signal: AbortSignal): Promise<JobOutput<J>>;
  /** Resolves once its jobs have ended and it is closed. */
  close(): Promise<void>;
}

/** `moved`: the name was created, deleted or given to another file. */
export type FileEvent = 'changed' | 'moved';

/** All that a tailer or an artifact build does to files. A simulation passes one that has them in memory. */
export interface FileAccess {
  /** Rejects with a `transcript.*` reason. */
  open(path: string, signal: AbortSignal): Promise<OpenFile>;
  /** Undefined if nothing is at the path. */
  stamp(path: string): Promise<FileStamp | undefined>;
  /** Reports all that happens to the path from the moment it returns. Gives the way to stop. */
  watch(path: string, listener: (event: FileEvent) => void): () => void;
}
