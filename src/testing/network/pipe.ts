import { Backlog, type Channel, type ChannelListener } from '../../io/channel.js';

const CLOSED = Symbol('closed');

/** One direction of one link. */
export class Pipe {
  readonly backlog = new Backlog();
  /** Asked about each frame before it is delivered, and with none about the link's closing. */
  readonly #isHeld: (frame?: string) => boolean;
  #inFlight: (string | typeof CLOSED)[] = [];
  #listener: ChannelListener | undefined;
  #accepting = true;
  #ballast = 0;

  constructor(isHeld: (frame?: string) => boolean) {
    this.#isHeld = isHeld;
  }

  /** Whether all that it ever will deliver has been delivered. */
  get spent(): boolean {
    return !this.#accepting && this.#inFlight.length === 0;
  }

  listen(listener: ChannelListener): void {
    this.#listener = listener;
    this.flow();
  }

  write(frame: string): void {
    if (!this.#accepting) return;
    this.backlog.add(frame.length);
    if (this.#inFlight.push(frame) === 1) this.flow();
  }

  /** Makes the backlog at least this large, until `unload`. */
  load(size: number): void {
    if (!this.#accepting || this.#ballast > 0) return;
    this.#ballast = size;
    this.backlog.add(size);
  }

  unload(): void {
    if (this.#ballast > 0) this.backlog.take(this.#ballast);
    this.#ballast = 0;
  }

  /** Closes behind what is in flight. */
  end(): void {
    if (!this.#accepting) return;
    this.#accepting = false;
    this.#inFlight.push(CLOSED);
    this.flow();
  }

  /** Loses what is in flight, and tells the reader at once that the link has closed. */
  sever(): void {
    if (this.spent) return;
    this.#accepting = false;
    this.#inFlight = [CLOSED];
    this.backlog.take(this.backlog.size);
    queueMicrotask(() => this.deliverOne());
  }

  flow(): void {
    queueMicrotask(() => {
      for (let next = this.#inFlight[0]; next !== undefined; next = this.#inFlight[0]) {
        if (this.#isHeld(next === CLOSED ? undefined : next) || !this.deliverOne()) return;
      }
    });
  }

  deliverOne(): boolean {
    const item = this.#listener && this.#inFlight.shift();
    if (item === undefined) return false;
    if (item === CLOSED) {
      this.#listener?.closed();
    } else {
      this.backlog.take(item.length);
      this.#listener?.frame(item);
    }
    return true;
  }
}

/** One end of a link. As with a socket, what it sent before it closed may still arrive. */
export function endOf(outgoing: Pipe, incoming: Pipe): Channel {
  return {
    backlog: outgoing.backlog,
    listen: (listener) => incoming.listen(listener),
    send: (frame) => outgoing.write(frame),
    close: () => {
      outgoing.end();
      incoming.sever();
    },
  };
}
