import type { MessageRow, PlanRow, Row, ToolRow } from '../model/row.js';
import type { Output, Style, TextStream } from './output.js';
import { safeLine } from './terminal-text.js';

const TITLE_CHARS = 200;
const TOOL_MARKS = { running: '•', completed: '✓', failed: '✗' } as const;
const PLAN_MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' } as const;

export interface RowPrinterOptions {
  /** Only the agent's messages go to stdout, so that a script can capture the reply. */
  replyOnly?: boolean;
}

/** Prints a chat's rows as they appear and change, and never the same text twice. */
export class RowPrinter {
  readonly #out: Output;
  readonly #asides: TextStream;
  readonly #printed = new Map<string, Row>();
  /** The row that was written to last. Its text may go on without a new line. */
  #lastId: string | undefined;

  constructor(out: Output, { replyOnly = false }: RowPrinterOptions = {}) {
    this.#out = out;
    this.#asides = replyOnly ? out.stderr : out.stdout;
  }

  /**
   * Prints what is new in these rows. Under `--json` each is one line, and a row that has changed
   * is printed again with the same `id`.
   */
  print(rows: Iterable<Row>): void {
    for (const row of rows) {
      const before = this.#printed.get(row.id);
      if (before === row) continue;
      this.#printed.set(row.id, row);
      if (this.#out.json) this.#out.result(row);
      else if (isMessage(row)) this.#stream(row, before);
      else this.#announce(row, before);
    }
  }

  /** Whether a row has come or changed since it was last printed. */
  isNew(row: Row): boolean {
    return this.#printed.get(row.id) !== row;
  }

  /** Takes these rows as printed, so that only their later changes are. */
  skip(rows: Iterable<Row>): void {
    for (const row of rows) this.#printed.set(row.id, row);
  }

  /** Ends the line that a message left open. */
  endLine(): void {
    this.#out.stdout.endLine();
    this.#asides.endLine();
    this.#lastId = undefined;
  }

  #stream(row: MessageRow, before: Row | undefined): void {
    const isReply = row.role === 'agent' && row.kind === 'message';
    const stream = isReply ? this.#out.stdout : this.#asides;
    const shown = before && isMessage(before) ? before : undefined;
    const attached = (row.attachments ?? []).slice(shown?.attachments?.length ?? 0);
    const text =
      row.text.slice(shown?.text.length ?? 0) +
      attached.map(({ type, uri, mimeType }) => ` [${uri ?? mimeType ?? type}]`).join('');
    if (text === '') return;
    if (this.#lastId !== row.id) this.endLine();
    this.#lastId = row.id;
    const lead = shown?.text || row.role !== 'user' ? '' : '> ';
    stream.write(lead + text, isReply ? undefined : row.role === 'user' ? 'bold' : 'dim');
  }

  #announce(row: Exclude<Row, MessageRow>, before: Row | undefined): void {
    const [text, style] = describe(row);
    if (before && !isMessage(before) && describe(before)[0] === text) return;
    this.endLine();
    this.#asides.line(text, style);
  }
}

function isMessage(row: Row): row is MessageRow {
  return row.kind === 'message' || row.kind === 'thought' || row.kind === 'command';
}

function describe(row: Exclude<Row, MessageRow>): [string, Style] {
  switch (row.kind) {
    case 'tool':
      return [describeTool(row), row.status === 'failed' ? 'red' : 'dim'];
    case 'plan':
      return [describePlan(row), 'dim'];
    case 'permission':
      return [`Permission ${row.status}: ${safeLine(row.text, TITLE_CHARS)}`, 'yellow'];
    default:
      return [`! ${row.text}`, 'yellow'];
  }
}

function describeTool({ status, text, toolKind }: ToolRow): string {
  return `${TOOL_MARKS[status]} ${safeLine(text, TITLE_CHARS) || toolKind}`;
}

function describePlan({ entries }: PlanRow): string {
  return entries
    .map(({ status, content }) => `${PLAN_MARKS[status] ?? '[ ]'} ${safeLine(String(content))}`)
    .join('\n');
}
