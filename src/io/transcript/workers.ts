import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { fromWireError, type WireError } from '../../model/errors.js';
import { COUNT_THREADS } from '../../model/transcript/limits.js';
import { programPath } from '../program-path.js';

const QUICK_THREADS = 2;
const IDLE_MS = 10_000;

export interface Task {
  job: string;
  input: unknown;
  /** Descriptors belong to the process, so a worker can use those of the main thread. */
  file?: { fd: number; path: string };
}

export type TaskMessage = Task & { cancelled: Int32Array };
export type TaskReply = { output: unknown } | { error: WireError };

/** Long jobs have threads apart, so that an append or a page never waits behind one. */
const lanes = { quick: pLimit(QUICK_THREADS), bulk: pLimit(COUNT_THREADS) };
const idle: { worker: Worker; retirement: NodeJS.Timeout }[] = [];

/**
 * Runs a job on a worker thread. After an abort it rejects once the job has really stopped, which
 * takes one record or one read. Idle threads do not keep the process alive, and soon end.
 */
export function runTask(
  lane: keyof typeof lanes,
  task: Task,
  signal: AbortSignal,
): Promise<unknown> {
  return lanes[lane](async () => {
    signal.throwIfAborted();
    const worker = takeWorker();
    const cancelled = new Int32Array(new SharedArrayBuffer(4));
    const cancel = (): void => void Atomics.store(cancelled, 0, 1);
    signal.addEventListener('abort', cancel);
    worker.postMessage({ ...task, cancelled } satisfies TaskMessage);
    // A worker that crashes rejects this, and is not put back.
    const replied = once(worker, 'message').finally(() =>
      signal.removeEventListener('abort', cancel),
    );
    const [reply] = (await replied) as [TaskReply];
    putBack(worker);
    signal.throwIfAborted();
    if ('error' in reply) throw fromWireError(reply.error);
    return reply.output;
  });
}

function takeWorker(): Worker {
  const rested = idle.pop();
  clearTimeout(rested?.retirement);
  rested?.worker.ref();
  return (
    rested?.worker ??
    new Worker(programPath('transcript-worker'), {
      // The embedder's own flags and loaders mean nothing to a bundle, and some refuse to start it.
      execArgv: [],
      trackUnmanagedFds: false,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
  );
}

function putBack(worker: Worker): void {
  const retire = (): void => {
    idle.splice(
      idle.findIndex((it) => it.worker === worker),
      1,
    );
    void worker.terminate();
  };
  worker.unref();
  idle.push({ worker, retirement: setTimeout(retire, IDLE_MS).unref() });
}
