import { COUNT_BLOCK_BYTES } from '../../model/transcript/limits.js';
import { MemoryFiles } from '../memory-files.js';
import { Gate } from './gate.js';

let padding: Buffer | undefined;

/** Blank lines, enough of them that the file's lines are counted apart from its first read. */
function blankLines(): Buffer {
  padding ??= Buffer.alloc(4 * COUNT_BLOCK_BYTES, `${' '.repeat(4095)}\n`);
  return padding;
}

/** One Claude Code transcript in memory, each of whose reads can be held back or failed. */
export class SimulatedTranscript {
  readonly chat = 'transcript';
  readonly path = `/transcripts/${this.chat}.jsonl`;
  readonly files = new MemoryFiles();
  /** Every read passes this, and one that counts lines then passes `counts`. */
  readonly reads = new Gate();
  readonly counts = new Gate();
  /** The messages in the file, or undefined while there is no file. */
  messages: string[] | undefined;

  constructor() {
    this.files.beforeJob = async ({ job, signal }) => {
      await this.reads.pass(signal);
      if (job === 'count') await this.counts.pass(signal);
    };
  }

  /** Puts a new file in its place. A `long` one has 16 MiB of blank lines after its first message. */
  rotate(messages: string[], { long = false } = {}): void {
    this.messages = messages;
    const [first = '', ...rest] = messages.map(lineOf);
    const parts = [Buffer.from(first), ...(long ? [blankLines()] : []), Buffer.from(rest.join(''))];
    this.files.replace(this.path, Buffer.concat(parts));
  }

  /** Truncates the file and writes it again. */
  rewrite(messages: string[]): void {
    this.messages = messages;
    this.files.rewrite(this.path, messages.map(lineOf).join(''));
  }

  append(...messages: string[]): void {
    this.messages = [...(this.messages ?? []), ...messages];
    this.files.append(this.path, messages.map(lineOf).join(''));
  }

  /** Appends 16 MiB of blank lines. */
  pad(): void {
    this.files.append(this.path, blankLines());
  }

  remove(): void {
    this.messages = undefined;
    this.files.remove(this.path);
  }

  heal(): void {
    this.reads.open();
    this.counts.open();
  }
}

/** A finished reply, so that the chat can be adopted at any moment. */
function lineOf(text: string): string {
  const id = crypto.randomUUID();
  const message = {
    id,
    role: 'assistant',
    content: [{ type: 'text', text }],
    stop_reason: 'end_turn',
  };
  const line = { type: 'assistant', uuid: id, sessionId: 'transcript', cwd: '/work', message };
  return `${JSON.stringify({ ...line, isSidechain: false })}\n`;
}
