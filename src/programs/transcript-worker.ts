import { parentPort } from 'node:worker_threads';
import type { Bytes, JobName } from '../io/transcript/access.js';
import { bytesOf, unpack } from '../io/transcript/descriptor.js';
import { FILE_JOBS } from '../io/transcript/file-jobs.js';
import { list } from '../io/transcript/listing.js';
import type { TaskMessage, TaskReply } from '../io/transcript/workers.js';
import { toWireError } from '../model/errors.js';

const JOBS = { ...FILE_JOBS, unpack };

function perform({ job, input, file, cancelled }: TaskMessage): TaskReply {
  try {
    if (!file) return { output: list(input as Parameters<typeof list>[0], cancelled) };
    const run = JOBS[job as JobName] as (bytes: Bytes, input: unknown) => unknown;
    return { output: run(bytesOf(file.fd, file.path, cancelled), input) };
  } catch (error) {
    return { error: toWireError(error) };
  }
}

parentPort?.on('message', (task: TaskMessage) => parentPort?.postMessage(perform(task)));
