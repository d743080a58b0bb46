import { once } from 'node:events';
import { styleText } from 'node:util';
import { safeJson, safeLine, safeText } from './terminal-text.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** One of the two output streams. Nothing gets to it without being made safe for a terminal. */
export class TextStream {
  readonly #stream: NodeJS.WriteStream;
  #midLine = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  write(text: string, style?: Style): void {
    const safe = safeText(text);
    if (safe === '') return;
    this.#midLine = !safe.endsWith('\n');
    const styled = style && this.#stream.isTTY && this.#stream.hasColors();
    this.#stream.write(styled ? styleText(style, safe, { validateStream: false }) : safe);
  }

  /** Writes text that starts and ends a line of its own. */
  line(text: string, style?: Style): void {
    this.endLine();
    this.write(`${text}\n`, style);
  }

  endLine(): void {
    if (this.#midLine) this.write('\n');
  }

  /** Resolves once a slow reader has caught up. */
  async drained(): Promise<void> {
    if (this.#stream.writableNeedDrain) await once(this.#stream, 'drain');
  }
}

/** Where a command prints: results to stdout, and whatever is only for a person to stderr. */
export class Output {
  readonly stdout = new TextStream(process.stdout);
  readonly stderr = new TextStream(process.stderr);
  readonly #wantsJson: () => boolean;

  constructor(wantsJson: () => boolean) {
    this.#wantsJson = wantsJson;
  }

  /** Whether `--json` was given. */
  get json(): boolean {
    return this.#wantsJson();
  }

  /** Prints a result: `value` under `--json`, and otherwise `text`, if there is any. */
  result(value: unknown, text = ''): void {
    if (this.json) this.stdout.line(safeJson(value));
    else if (text) this.stdout.line(text);
  }

  /** Tells a person something. Under `--json`, stderr holds errors alone. */
  note(text: string, style: Style = 'dim'): void {
    if (!this.json) this.stderr.line(text, style);
  }
}

/** Lines up rows of cells in columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => safeLine(cell)));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    }
  }
  const padded = (row: string[]): string[] => row.map((cell, at) => cell.padEnd(widths[at] ?? 0));
  return cells.map((row) => padded(row).join('  ').trimEnd()).join('\n');
}
