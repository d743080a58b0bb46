import { MAX_MESSAGE_BYTES } from '../model/limits.js';
import { bytesOver } from '../model/text.js';
import { Backlog, type Channel, type ChannelListener } from './channel.js';

/** What browsers' and Node's MessagePorts have in common. */
export interface Port {
  postMessage(message: unknown): void;
  addEventListener(type: 'message' | 'close', listener: (event: Event) => void): void;
  start?(): void;
  close(): void;
}

/**
 * One frame per string message. A port has no flow control and, in browsers, no close event, so
 * two other messages supply them. A number is a client's receipt for that much text; a client
 * opts in by first posting 0. Null means that the sender has closed.
 */
export function portChannel(port: Port, side: 'client' | 'hub'): Channel {
  const backlog = new Backlog();
  let listener: ChannelListener | undefined;
  let getsReceipts = false;
  let open = true;

  const close = (): void => {
    if (!open) return;
    open = false;
    port.postMessage(null);
    port.close();
    backlog.take(backlog.size);
    queueMicrotask(() => listener?.closed());
  };
  const receive = (data: unknown): void => {
    if (data === null) {
      close();
    } else if (typeof data === 'number') {
      getsReceipts = true;
      backlog.take(data);
    } else if (open) {
      const frame = String(data);
      if (side === 'client') port.postMessage(frame.length);
      const bytes = bytesOver(frame, MAX_MESSAGE_BYTES);
      if (bytes) listener?.oversized(bytes);
      else listener?.frame(frame);
    }
  };

  return {
    backlog,
    listen(next) {
      listener = next;
      port.addEventListener('message', (event) => receive((event as MessageEvent<unknown>).data));
      port.addEventListener('close', close);
      port.start?.();
      if (side === 'client') port.postMessage(0);
    },
    send(frame) {
      if (!open) return;
      if (getsReceipts) backlog.add(frame.length);
      port.postMessage(frame);
    },
    close,
  };
}
