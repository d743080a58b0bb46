import type { Readable, Writable } from 'node:stream';
import { MAX_MESSAGE_BYTES } from '../model/limits.js';
import { Backlog, type Channel } from './channel.js';
import { LineSplitter } from './line-splitter.js';

/** One frame per line, over a socket (pass it twice) or a pair of pipes. */
export function streamChannel(input: Readable, output: Writable): Channel {
  const backlog = new Backlog();
  let cause: Error | undefined;
  let unsent = '';

  // Frames sent in one tick share one system call.
  const flush = (): void => {
    const text = unsent;
    unsent = '';
    if (text && output.writable) output.write(text, () => backlog.take(text.length));
    else backlog.take(text.length);
  };
  const fail = (error: Error): void => {
    cause ??= error;
  };
  input.on('error', fail);
  output.on('error', fail).once('close', () => backlog.take(backlog.size));
  const closed = new Promise((resolve) => input.once('close', resolve).once('end', resolve));

  return {
    backlog,
    listen(listener) {
      const lines = new LineSplitter(MAX_MESSAGE_BYTES, {
        line: (text) => listener.frame(text),
        oversized: (bytes) => listener.oversized(bytes),
      });
      input.on('data', (chunk: Buffer) => lines.push(chunk));
      void closed.then(() => listener.closed(cause));
    },
    send(frame) {
      if (unsent === '') process.nextTick(flush);
      unsent += `${frame}\n`;
      backlog.add(frame.length + 1);
    },
    pause: () => input.pause(),
    resume: () => input.resume(),
    close() {
      flush();
      // A reader that has stopped would keep `end` waiting for ever.
      if (output.writableLength > 0) output.destroy();
      output.end(() => input.destroy());
    },
  };
}
