import type { Readable } from 'node:stream';
import type { WebSocket } from 'ws';
import { MAX_MESSAGE_BYTES } from '../model/limits.js';
import type { Channel } from './channel.js';
import { FrameWriter } from './frame-writer.js';
import { bytesOf } from './spliced-bytes.js';

export const WS_OPTIONS = {
  // ws closes a link over this bound. Up to it, an oversized frame costs only that frame.
  maxPayload: 2 * MAX_MESSAGE_BYTES,
  perMessageDeflate: false,
};

/** One frame per message, over an open socket of the `ws` package. `raw` is the stream under it. */
export function wsChannel(
  socket: WebSocket,
  maxBytes = MAX_MESSAGE_BYTES,
  raw?: Readable,
): Channel {
  const writer = new FrameWriter((text, fin, written) =>
    socket.readyState === socket.OPEN
      ? socket.send(
          typeof text === 'string' ? text : bytesOf(text),
          { fin, binary: false },
          written,
        )
      : written(),
  );
  const { backlog } = writer;
  let cause: Error | undefined;
  socket.pause();
  socket.on('error', (error) => {
    cause = error;
  });
  const closed = new Promise((resolve) => socket.once('close', resolve));
  void closed.then(() => writer.discard());

  return {
    backlog,
    listen(listener) {
      socket.on('message', (data: Buffer) => {
        if (data.length > maxBytes) listener.oversized(data.length);
        else listener.frame(data.toString());
      });
      raw?.on('data', () => listener.heard?.());
      void closed.then(() => listener.closed(cause));
      socket.resume();
    },
    send: (frame) => writer.send(frame),
    sendSpliced: (frame) => writer.sendSpliced(frame),
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    close() {
      writer.flush();
      socket.close(1001);
      // The close frame is written by now, and a dead link would never answer it.
      socket.terminate();
    },
  };
}
