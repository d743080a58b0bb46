import type { SessionNotification } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal/lite';
import {
  type ChatRecord,
  firstSeqOf,
  type UpdateMessage,
  updateMessage,
  updateOf,
} from './record.js';

/** One record, or consecutive text chunks that differ in nothing but their text, held as one. */
export interface Run {
  record: ChatRecord;
  /** Each chunk's length, if there are several. */
  cuts: number[] | null;
}

type TextChunk = SessionNotification & { update: { content: { type: 'text'; text: string } } };

export function isTextChunk(params: SessionNotification): params is TextChunk {
  const { update } = params;
  return (
    (update.sessionUpdate === 'agent_message_chunk' ||
      update.sessionUpdate === 'agent_thought_chunk') &&
    update.content?.type === 'text' &&
    typeof update.content.text === 'string'
  );
}

/** The record's notification, if it may be part of a run. A transcript's lines never are. */
function chunkOf(record: ChatRecord): TextChunk | undefined {
  if (!updateOf(record) || record._meta?.statechat?.line !== undefined) return undefined;
  const { params } = record.msg as UpdateMessage;
  return isTextChunk(params) ? params : undefined;
}

export function chunkTextOf(record: ChatRecord): string | undefined {
  return chunkOf(record)?.update.content.text;
}

function withText(chunk: TextChunk, text: string): TextChunk {
  const content = { ...chunk.update.content, text };
  return { ...chunk, update: { ...chunk.update, content } } as TextChunk;
}

/** Whether two records are chunks that differ only in their text, so that joining loses nothing. */
export function canJoin(older: ChatRecord, newer: ChatRecord): boolean {
  const [one, two] = [chunkOf(older), chunkOf(newer)];
  return !!one && !!two && dequal(withText(one, ''), withText(two, ''));
}

/** A chunk like `model` that holds `text` and covers the seqs from `fromSeq` to `seq`. */
function chunkLike(
  { _meta, ...model }: ChatRecord,
  text: string,
  fromSeq: number,
  seq: number,
): ChatRecord {
  const message = model.msg as UpdateMessage;
  const msg = { ...message, params: withText(message.params as TextChunk, text) };
  return fromSeq === seq
    ? { ...model, seq, msg }
    : { ...model, seq, msg, _meta: { statechat: { fromSeq } } };
}

export function join(older: ChatRecord, newer: ChatRecord): ChatRecord {
  const text = `${chunkTextOf(older)}${chunkTextOf(newer)}`;
  return chunkLike(older, text, firstSeqOf(older), newer.seq);
}

export function joinRuns(older: Run, newer: Run): Run {
  const cutsOf = (run: Run): number[] => run.cuts ?? [chunkTextOf(run.record)?.length ?? 0];
  return { record: join(older.record, newer.record), cuts: [...cutsOf(older), ...cutsOf(newer)] };
}

/** The part of a run between two exclusive bounds, as one record or as one for each chunk. */
export function recordsOf(
  { record, cuts }: Run,
  { afterSeq = 0, beforeSeq = Number.POSITIVE_INFINITY, joined = false } = {},
): ChatRecord[] {
  const first = firstSeqOf(record);
  const [from, to] = [Math.max(first, afterSeq + 1), Math.min(record.seq, beforeSeq - 1)];
  if (from > to) return [];
  if (!cuts || (joined && from === first && to === record.seq)) return [record];
  const text = chunkTextOf(record) ?? '';
  let offset = 0;
  const texts = cuts
    .map((length) => {
      offset += length;
      return text.slice(offset - length, offset);
    })
    .slice(from - first, to - first + 1);
  return joined
    ? [chunkLike(record, texts.join(''), from, to)]
    : texts.map((part, index) => chunkLike(record, part, from + index, from + index));
}

/** Gathers chunks as an agent streams them, at the cost of one comparison each. */
export class RunBuilder {
  readonly #shape: TextChunk;
  readonly #cuts: number[] = [];
  text = '';

  constructor(first: TextChunk) {
    this.#shape = withText(first, '');
    this.take(first);
  }

  /** Adds the chunk's text, unless the chunk differs from the run in something else. */
  take(chunk: TextChunk): boolean {
    const { text } = chunk.update.content;
    this.#shape.update.content.text = text;
    if (!dequal(this.#shape, chunk)) return false;
    this.#cuts.push(text.length);
    this.text += text;
    return true;
  }

  finish({ sessionId, seq, at }: Pick<ChatRecord, 'sessionId' | 'seq' | 'at'>): Run {
    const msg = updateMessage(this.#shape);
    const kind = this.#shape.update.sessionUpdate;
    const model: ChatRecord = { sessionId, seq, at, dir: 'in', kind, msg };
    const record = chunkLike(model, this.text, seq, seq + this.#cuts.length - 1);
    return { record, cuts: this.#cuts.length > 1 ? this.#cuts : null };
  }
}
