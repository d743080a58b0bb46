import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit, { type LimitFunction } from 'p-limit';
import { fromWireError, type WireError } from '../../model/errors.js';
import { COUNT_THREADS } from '../../model/transcript/limits.js';
import { programPath } from '../program-path.js';

const QUICK_THREADS = 2;

export interface Task {
  job: string;
  input: unknown;
  /** Descriptors belong to the process, so a worker can use those of the main thread. */
  file?: { fd: number; path: string };
}

export type TaskMessage = Task & { cancelled: Int32Array };
export type TaskReply = { output: unknown } | { error: WireError };

interface Lane {
  limit: LimitFunction;
  /** How long a thread waits for another job before it ends. */
  restMs: number;
  idle: { worker: Worker; retirement: NodeJS.Timeout }[];
}

/** Long jobs have threads apart, so that an append or a page never waits behind one. */
const lanes: Record<'quick' | 'bulk', Lane> = {
  // It rests for longer than an agent thinks, since starting a thread costs more than twenty appends.
  quick: { limit: pLimit(QUICK_THREADS), restMs: 5 * 60_000, idle: [] },
  bulk: { limit: pLimit(COUNT_THREADS), restMs: 10_000, idle: [] },
};

/**
 * Runs a job on a worker thread. After an abort it rejects once the job has really stopped, which
 * takes one record or one read. Idle threads do not keep the process alive, and end in time.
 */
export function runTask(
  lane: keyof typeof lanes,
  task: Task,
  signal: AbortSignal,
): Promise<unknown> {
  return lanes[lane].limit(async () => {
    // A count starts as the first rows are read, and they should be on their way before it does.
    if (lane === 'bulk') await setImmediate();
    signal.throwIfAborted();
    const worker = takeWorker(lanes[lane]);
    const cancelled = new Int32Array(new SharedArrayBuffer(4));
    const cancel = (): void => void Atomics.store(cancelled, 0, 1);
    signal.addEventListener('abort', cancel);
    worker.postMessage({ ...task, cancelled } satisfies TaskMessage);
    // A worker that crashes rejects this, and is not put back.
    const replied = once(worker, 'message').finally(() =>
      signal.removeEventListener('abort', cancel),
    );
    const [reply] = (await replied) as [TaskReply];
    putBack(worker, lanes[lane]);
    signal.throwIfAborted();
    if ('error' in reply) throw fromWireError(reply.error);
    return reply.output;
  });
}

/** A quick job may take over a long job's thread, but is never left to start one by the reverse. */
function takeWorker({ idle }: Lane): Worker {
  const rested = idle.pop() ?? lanes.bulk.idle.pop();
  clearTimeout(rested?.retirement);
  rested?.worker.ref();
  return (
    rested?.worker ??
    new Worker(programPath('transcript-worker.cjs'), {
      // The embedder's own flags and loaders mean nothing to a bundle, and some refuse to start it.
      execArgv: [],
      trackUnmanagedFds: false,
      // V8 lets a heap grow fourfold between collections unless it knows that the room is small.
      resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
    })
  );
}

function putBack(worker: Worker, { idle, restMs }: Lane): void {
  const retire = (): void => {
    idle.splice(
      idle.findIndex((it) => it.worker === worker),
      1,
    );
    void worker.terminate();
  };
  worker.unref();
  idle.push({ worker, retirement: setTimeout(retire, restMs).unref() });
}
