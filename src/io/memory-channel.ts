import { Backlog, type Channel, type ChannelListener } from './channel.js';

const CLOSED = Symbol('closed');

class MemoryChannel implements Channel {
  readonly backlog = new Backlog();
  other: MemoryChannel = this;
  #inbox: (string | typeof CLOSED)[] = [];
  #listener: ChannelListener | undefined;
  #open = true;

  listen(listener: ChannelListener): void {
    this.#listener = listener;
    queueMicrotask(() => this.#deliver());
  }

  send(frame: string): void {
    if (!this.#open) return;
    this.backlog.add(frame.length);
    this.other.#receive(frame);
  }

  close(): void {
    if (!this.#open) return;
    for (const end of [this, this.other]) {
      end.#open = false;
      end.#receive(CLOSED);
    }
  }

  #receive(item: string | typeof CLOSED): void {
    if (this.#inbox.push(item) === 1) queueMicrotask(() => this.#deliver());
  }

  #deliver(): void {
    const listener = this.#listener;
    if (!listener) return;
    for (const item of this.#inbox.splice(0)) {
      if (item === CLOSED) {
        listener.closed();
      } else {
        this.other.backlog.take(item.length);
        listener.frame(item);
      }
    }
  }
}

/** Two ends joined in memory. Like a socket's, their frames never arrive during `send`. */
export function memoryChannels(): [Channel, Channel] {
  const [one, two] = [new MemoryChannel(), new MemoryChannel()];
  one.other = two;
  two.other = one;
  return [one, two];
}
