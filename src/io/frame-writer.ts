import { WRITE_SLICE_CHARS } from '../model/limits.js';
import { type Spliced, spliced } from '../model/spliced.js';
import { head } from '../model/text.js';
import { Backlog } from './channel.js';
import { slicesOf } from './spliced-bytes.js';

/** A piece of a frame that is in parts. */
type Slice = Spliced & { endsFrame: boolean };

type Write = (text: string | Spliced, endsFrame: boolean, written: () => void) => unknown;

const sizeOf = (it: string | Spliced): number => (typeof it === 'string' ? it.length : it.bytes);

/**
 * Frames on their way out. Those sent in one tick are written together, and no more than a slice
 * is written in one turn of the event loop, so that a large reply holds nobody else up.
 */
export class FrameWriter {
  readonly backlog = new Backlog();
  readonly #write: Write;
  readonly #delimiter: string;
  #frames: (string | Slice)[] = [];

  /** With a delimiter, frames may share a write. */
  constructor(write: Write, delimiter = '') {
    this.#write = write;
    this.#delimiter = delimiter;
  }

  send(frame: string): void {
    this.#queue(frame + this.#delimiter);
  }

  sendSpliced(frame: Spliced): void {
    const slices = slicesOf(spliced`${frame}${this.#delimiter}`, WRITE_SLICE_CHARS);
    for (const slice of slices) this.#queue({ ...slice, endsFrame: slice === slices.at(-1) });
  }

  /** Writes all that is left at once, before a close. */
  flush(): void {
    this.#writeUpTo(Number.POSITIVE_INFINITY);
  }

  discard(): void {
    this.#frames = [];
    this.backlog.take(this.backlog.size);
  }

  #queue(item: string | Slice): void {
    this.backlog.add(sizeOf(item));
    if (this.#frames.push(item) === 1) process.nextTick(() => this.#writeSlices());
  }

  #writeSlices(): void {
    this.#writeUpTo(WRITE_SLICE_CHARS);
    if (this.#frames.length > 0) setImmediate(() => this.#writeSlices());
  }

  #writeUpTo(chars: number): void {
    let [count, room] = [0, chars];
    for (const frame of this.#frames) {
      if (sizeOf(frame) > room) break;
      room -= sizeOf(frame);
      count++;
    }
    const whole = this.#frames.splice(0, count);
    const mayJoin = this.#delimiter && count > 1 && whole.every((it) => typeof it === 'string');
    for (const item of mayJoin ? [whole.join('')] : whole) this.#putWhole(item);
    const [large] = this.#frames;
    if (count > 0 || large === undefined) return;
    if (typeof large === 'string') {
      const slice = head(large, chars);
      this.#frames[0] = large.slice(slice.length);
      this.#put(slice, false);
    } else {
      this.#frames.shift();
      this.#putWhole(large);
    }
  }

  #putWhole(item: string | Slice): void {
    if (typeof item === 'string') this.#put(item, true);
    else this.#put(item, item.endsFrame);
  }

  #put(text: string | Spliced, endsFrame: boolean): void {
    this.#write(text, endsFrame, () => this.backlog.take(sizeOf(text)));
  }
}
