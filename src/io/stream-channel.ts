import type { Readable, Writable } from 'node:stream';
import { MAX_MESSAGE_BYTES } from '../model/limits.js';
import type { Spliced } from '../model/spliced.js';
import type { Channel } from './channel.js';
import { FrameWriter } from './frame-writer.js';
import { LineSplitter } from './line-splitter.js';

/** Corked, the parts go to the kernel in one call, from where they lie. */
function write(output: Writable, text: string | Spliced, written: () => void): void {
  if (typeof text === 'string') return void output.write(text, written);
  output.cork();
  for (const [at, part] of text.parts.entries()) {
    output.write(part, at === text.parts.length - 1 ? written : undefined);
  }
  output.uncork();
}

/** One frame per line, over a socket (pass it twice) or a pair of pipes. */
export function streamChannel(
  input: Readable,
  output: Writable,
  maxBytes = MAX_MESSAGE_BYTES,
): Channel {
  const writer = new FrameWriter(
    (text, _endsFrame, written) => (output.writable ? write(output, text, written) : written()),
    '\n',
  );
  const { backlog } = writer;
  let cause: Error | undefined;
  const fail = (error: Error): void => {
    cause ??= error;
  };
  input.on('error', fail);
  output.on('error', fail).once('close', () => writer.discard());
  const closed = new Promise((resolve) => input.once('close', resolve).once('end', resolve));

  return {
    backlog,
    listen(listener) {
      const lines = new LineSplitter(maxBytes, {
        line: (text) => listener.frame(text),
        oversized: (bytes) => listener.oversized(bytes),
      });
      input.on('data', (chunk: Buffer) => {
        listener.heard?.();
        lines.push(chunk);
      });
      void closed.then(() => listener.closed(cause));
    },
    send: (frame) => writer.send(frame),
    sendSpliced: (frame) => writer.sendSpliced(frame),
    pause: () => input.pause(),
    resume: () => input.resume(),
    close() {
      writer.flush();
      // A reader that has stopped would keep `end` waiting for ever.
      if (output.writableLength > 0) output.destroy();
      output.end(() => input.destroy());
    },
  };
}
