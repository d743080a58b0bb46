import { WRITE_SLICE_CHARS } from '../model/limits.js';
import { head } from '../model/text.js';
import { Backlog } from './channel.js';

type Write = (text: string, endsFrame: boolean, written: () => void) => unknown;

/**
 * Frames on their way out. Those sent in one tick are written together, and no more than a slice
 * is written in one turn of the event loop, so that a large reply holds nobody else up.
 */
export class Outbox {
  readonly backlog = new Backlog();
  readonly #write: Write;
  readonly #delimiter: string;
  #frames: string[] = [];

  /** With a delimiter, frames may share a write. */
  constructor(write: Write, delimiter = '') {
    this.#write = write;
    this.#delimiter = delimiter;
  }

  send(frame: string): void {
    const text = frame + this.#delimiter;
    this.backlog.add(text.length);
    if (this.#frames.push(text) === 1) process.nextTick(() => this.#writeSlices());
  }

  /** Writes all that is left at once, before a close. */
  flush(): void {
    this.#writeUpTo(Number.POSITIVE_INFINITY);
  }

  discard(): void {
    this.#frames = [];
    this.backlog.take(this.backlog.size);
  }

  #writeSlices(): void {
    this.#writeUpTo(WRITE_SLICE_CHARS);
    if (this.#frames.length > 0) setImmediate(() => this.#writeSlices());
  }

  #writeUpTo(chars: number): void {
    let [count, room] = [0, chars];
    for (const frame of this.#frames) {
      if (frame.length > room) break;
      room -= frame.length;
      count++;
    }
    const whole = this.#frames.splice(0, count);
    for (const text of this.#delimiter && count > 1 ? [whole.join('')] : whole)
      this.#put(text, true);
    const [large] = this.#frames;
    if (count > 0 || large === undefined) return;
    const slice = head(large, chars);
    this.#frames[0] = large.slice(slice.length);
    this.#put(slice, false);
  }

  #put(text: string, endsFrame: boolean): void {
    const { length } = text;
    this.#write(text, endsFrame, () => this.backlog.take(length));
  }
}
