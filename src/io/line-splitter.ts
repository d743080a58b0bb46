const NEWLINE = 0x0a;

/** Splits bytes into lines, holding no more than one line's limit however long a line runs. */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #sink: { line(text: string): void; oversized(bytes: number): void };
  #held: Buffer[] = [];
  #heldBytes = 0;

  /** `maxBytes` counts the newline. It must be more than the size of a chunk. */
  constructor(
    maxBytes: number,
    sink: { line(text: string): void; oversized(bytes: number): void },
  ) {
    this.#maxBytes = maxBytes;
    this.#sink = sink;
  }

  push(chunk: Buffer): void {
    const first = chunk.indexOf(NEWLINE);
    this.#hold(first < 0 ? chunk : chunk.subarray(0, first));
    if (first < 0) return;
    const begun = Buffer.concat(this.#held).toString();
    this.#held = [];
    this.#heldBytes = 0;
    this.#emit(begun);
    // One decode for all the whole lines costs far less than one for each.
    const last = chunk.lastIndexOf(NEWLINE);
    for (const line of chunk.toString('utf8', first + 1, last).split('\n')) this.#emit(line);
    this.#hold(chunk.subarray(last + 1));
  }

  #hold(part: Buffer): void {
    if (this.#heldBytes >= this.#maxBytes) return;
    this.#heldBytes += part.length;
    this.#held.push(part);
    if (this.#heldBytes < this.#maxBytes) return;
    this.#held = [];
    this.#sink.oversized(this.#heldBytes + 1);
  }

  #emit(line: string): void {
    if (line !== '' && line !== '\r') this.#sink.line(line);
  }
}
