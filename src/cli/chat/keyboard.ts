import {
  clearScreenDown,
  createInterface,
  cursorTo,
  type Interface,
  moveCursor,
} from 'node:readline';
import { Writable } from 'node:stream';
import { inputText } from './input-text.js';

const PASTE_GAP_MS = 15;

/** Whether a person is there to be asked. */
export function atTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/**
 * The lines of standard input, typed or piped. What is typed while nothing is being asked is kept
 * but not echoed, because line editing would erase the reply that is streaming under the cursor.
 */
export class Keyboard {
  readonly #isTerminal = atTerminal();
  readonly #editor: Interface;
  readonly #ended = new AbortController();
  readonly #lines: string[] = [];
  /** Wakes whoever waits for a line. There is a question on screen exactly while this is set. */
  #wake: (() => void) | undefined;
  /** A paste arrives as several lines, and one that ends in mid-line still waits for Enter. */
  readonly #pause = setTimeout(() => {
    if (this.#lines.length > this.#known && this.#editor.line === '') this.#wake?.();
  }, PASTE_GAP_MS);
  /** How many lines were there before the question. */
  #known = 0;

  /** At a terminal Ctrl-C is a key: it clears the line if there is one, and else is passed on. */
  constructor(onInterrupt: () => void) {
    const echo = new Writable({
      write: (chunk, _encoding, done) => {
        if (this.#wake && this.#isTerminal) process.stderr.write(chunk);
        done();
      },
    });
    Object.defineProperty(echo, 'columns', { get: () => process.stderr.columns });
    // Piped lines stay bytes until they are taken, so that those before a bad one are still sent.
    if (!this.#isTerminal) process.stdin.setEncoding('latin1');
    this.#editor = createInterface({
      input: process.stdin,
      output: echo,
      terminal: this.#isTerminal,
    })
      .on('line', (line) => {
        this.#lines.push(line);
        if (this.#isTerminal) this.#pause.refresh();
        else this.#wake?.();
      })
      .on('SIGINT', () => (this.#wake && this.#editor.line ? this.#clearLine() : onInterrupt()))
      .on('close', () => {
        this.#ended.abort();
        this.#wake?.();
      });
  }

  /** Aborts at the end of input, when lines may still be unread. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** The next prompt, or undefined if input ends or the signal aborts. A paste is one prompt. */
  async prompt(signal: AbortSignal): Promise<string | undefined> {
    const typedAhead = this.#lines.length > 0;
    if (!typedAhead) await this.#awaitLine('> ', signal);
    if (this.#lines.length === 0) return undefined;
    if (!this.#isTerminal) return inputText(Buffer.from(this.#lines.shift() ?? '', 'latin1'));
    const text = this.#lines.splice(0).join('\n').trimEnd();
    if (typedAhead) process.stderr.write(`> ${text}\n`);
    return text;
  }

  /**
   * Asks until `parse` takes a line. What was typed before the question never answers it. A piped
   * line that is no answer is left to be the next prompt, and the question goes unanswered.
   */
  async ask<T>(
    question: string,
    parse: (line: string) => T | undefined,
    signal: AbortSignal,
  ): Promise<T | undefined> {
    const at = this.#isTerminal ? this.#lines.length : 0;
    for (;;) {
      if (this.#lines.length === at) await this.#awaitLine(question, signal);
      const line = this.#lines[at];
      if (line === undefined || signal.aborted) return undefined;
      const answer = parse(line);
      if (answer !== undefined || this.#isTerminal) this.#lines.splice(at, 1);
      if (answer !== undefined || !this.#isTerminal) return answer;
    }
  }

  /** Prints above the question that is on screen, if there is one. */
  above(print: () => void, endLine: () => void): void {
    const rows = this.#wake && this.#isTerminal ? this.#erase() : undefined;
    print();
    if (rows === undefined) return;
    endLine();
    // The editor moves up by as much before it draws.
    process.stderr.write('\n'.repeat(rows));
    this.#editor.prompt(true);
  }

  close(): void {
    clearTimeout(this.#pause);
    this.#editor.close();
    // A pipe that is only paused would keep the process alive.
    process.stdin.destroy();
  }

  #awaitLine(question: string, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.ended.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        signal.removeEventListener('abort', wake);
        if (this.#isTerminal && (signal.aborted || this.ended.aborted)) this.#erase();
        this.#wake = undefined;
        resolve();
      };
      this.#wake = wake;
      this.#known = this.#lines.length;
      signal.addEventListener('abort', wake);
      this.#editor.setPrompt(question);
      this.#editor.prompt(true);
    });
  }

  #erase(): number {
    const { rows } = this.#editor.getCursorPos();
    moveCursor(process.stderr, 0, -rows);
    cursorTo(process.stderr, 0);
    clearScreenDown(process.stderr);
    return rows;
  }

  #clearLine(): void {
    this.#lines.length = this.#known;
    this.#editor.write(null, { ctrl: true, name: 'e' });
    this.#editor.write(null, { ctrl: true, name: 'u' });
  }
}
