import { parentPort } from 'node:worker_threads';
import type { Bytes, JobName } from '../io/transcript/access.js';
import { bytesOf, unpack } from '../io/transcript/descriptor.js';
import { FILE_JOBS } from '../io/transcript/file-jobs.js';
import { list, threadNames } from '../io/transcript/listing.js';
import type { TaskMessage, TaskReply } from '../io/transcript/workers.js';
import { toWireError } from '../model/errors.js';

const ON_OPEN_FILES = { ...FILE_JOBS, unpack };
const ON_PATHS = { list, threadNames };

function perform({ job, input, file, cancelled }: TaskMessage): TaskReply {
  try {
    if (!file) return { output: ON_PATHS[job as keyof typeof ON_PATHS](input as never, cancelled) };
    const run = ON_OPEN_FILES[job as JobName] as (bytes: Bytes, input: unknown) => unknown;
    return { output: run(bytesOf(file.fd, file.path, cancelled), input) };
  } catch (error) {
    return { error: toWireError(error) };
  }
}

parentPort?.on('message', (task: TaskMessage) => parentPort?.postMessage(perform(task)));
