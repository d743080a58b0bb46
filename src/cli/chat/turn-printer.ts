import { Fold } from '../../model/fold/fold.js';
import { type ChatRecord, firstSeqOf, isMux, updateOf } from '../../model/record.js';
import type { PermissionRow, Row } from '../../model/row.js';
import type { Output } from '../output.js';
import { RowPrinter } from '../row-printer.js';

/** A request is shown by whoever asks it, and the prompt is known to whoever sent it. */
const isAside = (row: Row): boolean =>
  row.role !== 'user' && !(row.kind === 'permission' && row.status === 'pending');

const isFailure = (record: ChatRecord): boolean =>
  isMux(record) && record.kind === 'turn_result' && record.msg.status === 'failed';

/** Shows one turn: the reply on stdout as it streams, and what the agent does on stderr. */
export class TurnPrinter {
  readonly #out: Output;
  readonly #asides: RowPrinter;
  readonly #fold = new Fold();
  /** The text of each message so far, kept only for `--json`. */
  readonly #messages: string[] = [];
  /** The message that more text would continue. */
  #open: { messageId: unknown } | undefined;

  constructor(out: Output) {
    this.#out = out;
    this.#asides = new RowPrinter(out, { replyOnly: true });
  }

  get reply(): string {
    return this.#messages.join('\n');
  }

  get permissions(): PermissionRow[] {
    return this.#fold.rows.filter((row) => row.kind === 'permission');
  }

  print(records: readonly ChatRecord[]): void {
    for (const record of records) {
      const update = updateOf(record);
      // Text goes straight out: folding it would hold the whole reply, and copy it for each batch.
      if (update?.sessionUpdate === 'agent_message_chunk' && update.content?.type === 'text') {
        // The fold gets its start, or it would join the thoughts on either side into one row.
        if (!this.#open) this.#fold.add([record]);
        this.#say(String(update.content.text), update.messageId);
        continue;
      }
      const rows = this.#fold.add([record]).filter(isAside);
      if (rows.some((row) => row.position >= firstSeqOf(record))) this.#open = undefined;
      // The command itself ends by saying why its turn failed.
      const shown = isFailure(record) ? rows.filter((row) => row.kind !== 'status') : rows;
      if (!this.#out.json) this.#asides.print(shown);
    }
  }

  endLine(): void {
    this.#asides.endLine();
  }

  #say(text: string, messageId: unknown): void {
    if (!this.#open || this.#open.messageId !== messageId) {
      this.#open = { messageId };
      this.#messages.push('');
      this.endLine();
    }
    if (this.#out.json) this.#messages[this.#messages.length - 1] += text;
    else {
      this.#out.stderr.endLine();
      this.#out.stdout.write(text);
    }
  }
}
