import { dequal } from 'dequal/lite';
import { advance } from '../advance.js';
import { canJoin, chunkTextOf, join } from '../chunk-run.js';
import { Fold } from '../fold/fold.js';
import { GROWING_RUN_CHARS, KEPT_TAIL_RECORDS } from '../limits.js';
import { type ChatRecord, firstSeqOf, isMux } from '../record.js';
import type { Row } from '../row.js';
import { type ChatDetail, NO_OFFER } from '../summary.js';
import { type AttachResult, epochOf } from '../wire.js';
import { headingOf, type KeptTail } from './kept-tail.js';
import { type ChatHeading, type ChatView, NO_CHAT } from './view.js';

/** The id of the prompt that a record shows, as a bubble or in the queue. */
export function promptShownBy(record: ChatRecord): string | undefined {
  if (record.kind !== 'user_message' && record.kind !== 'queued') return undefined;
  return isMux(record) && 'promptId' in record.msg ? record.msg.promptId : undefined;
}

/** An attach's detail, with what a daemon that is not statechat may leave out. */
function detailOf({ session, peer }: AttachResult): ChatDetail {
  const absent = { ...NO_OFFER, queue: [], pending: [], turn: null, ...(peer && { peer }) };
  return { ...absent, ...(session as Partial<ChatDetail>) } as ChatDetail;
}

const isNoOpenRequest = (row: Row): boolean =>
  row.kind !== 'permission' || row.status !== 'pending';

/** An unbroken stretch of one epoch of a chat's log, up to `cursor`, and its rows. */
export class LoadedLog {
  readonly epoch: string | undefined;
  /** The last seq taken in. */
  cursor: number;
  /** Where to page older from; null once the chat's first record is in. */
  olderBefore: number | null;
  /** Null while the log is only a kept tail. */
  detail: ChatDetail | null = null;
  readonly #fold = new Fold();
  readonly #prompts = new Set<string>();
  readonly #kept: Pick<KeptTail, 'summary' | 'queue'>;
  #heading: ChatHeading;
  /** The newest records, from which to make a tail. */
  #recent: ChatRecord[] = [];
  #firstSeq = Number.POSITIVE_INFINITY;

  /** `cursor` is where an empty log stands. */
  constructor({ events, epoch, historyExhausted, summary, queue }: KeptTail, cursor = 0) {
    this.epoch = epoch;
    this.#kept = { summary, queue };
    this.#heading = summary;
    this.cursor = events[0] ? firstSeqOf(events[0]) - 1 : cursor;
    this.olderBefore = historyExhausted ? null : this.cursor + 1;
    this.append(events);
  }

  /** An empty log that stands at `cursor`, for the chat that an attach describes. */
  static at(cursor: number, page: AttachResult, historyExhausted: boolean): LoadedLog {
    const summary = headingOf(detailOf(page));
    const empty = { summary, epoch: epochOf(page), events: [], queue: [], historyExhausted };
    return new LoadedLog(empty, cursor);
  }

  get rowCount(): number {
    return this.#fold.rows.length;
  }

  /** Whether the attach is of the log that this is a part of, and not of one that replaced it. */
  isPartOf(page: AttachResult): boolean {
    return (
      epochOf(page) === this.epoch &&
      page.session.createdAt === this.#heading.createdAt &&
      page.lastSeq >= this.cursor
    );
  }

  /** Takes the daemon's word for the chat's state. */
  confirm(page: AttachResult): void {
    this.detail = detailOf(page);
    const { queue, turn } = this.detail;
    for (const { promptId } of turn ? [turn, ...queue] : queue) this.#prompts.add(promptId);
  }

  /**
   * Takes in what is past the cursor, and gives that. A run of chunks that began before the cursor
   * cannot be split here, so it stops short at one, and says so.
   */
  append(records: readonly ChatRecord[]): { taken: ChatRecord[]; stoppedShort: boolean } {
    const taken: ChatRecord[] = [];
    let stoppedShort = false;
    for (const record of records) {
      if (record.seq <= this.cursor) continue;
      stoppedShort = firstSeqOf(record) <= this.cursor;
      if (stoppedShort) break;
      this.cursor = record.seq;
      this.detail &&= advance(this.detail, record);
      this.#note(record);
      this.#keepRecent(record);
      taken.push(record);
    }
    this.#fold.add(taken);
    this.#recent.splice(0, this.#recent.length - KEPT_TAIL_RECORDS);
    return { taken, stoppedShort };
  }

  /** Takes in the records before `olderBefore`, and where to page from next. */
  prepend(records: readonly ChatRecord[], olderBefore: number | null): void {
    this.#fold.prepend(records);
    for (const record of records) this.#note(record);
    this.olderBefore = olderBefore;
  }

  /** Whether the prompt has been seen: among the rows, in the queue, or as the open turn's. */
  shows(promptId: string): boolean {
    return this.#prompts.has(promptId);
  }

  unnumbered(): number[] {
    return this.#fold.unnumbered();
  }

  number(lines: ReadonlyMap<number, number | null>): void {
    this.#fold.number(lines);
  }

  view(): ChatView {
    const { detail } = this;
    const { rows } = this.#fold;
    const heading = this.#currentHeading();
    const epoch = this.epoch ?? null;
    const canLoadOlder = this.olderBefore !== null;
    if (!detail) {
      const { queue } = this.#kept;
      return {
        ...NO_CHAT,
        heading,
        epoch,
        canLoadOlder,
        queue,
        rows: rows.filter(isNoOpenRequest),
      };
    }
    const { queue, pending: permissions, turn, status } = detail;
    const running = turn !== null || status === 'running';
    return { heading, detail, rows, epoch, canLoadOlder, running, queue, permissions };
  }

  /** The log's end, once the daemon has confirmed it. */
  tail(): KeptTail | undefined {
    const [oldest] = this.#recent;
    if (!this.detail || !oldest) return undefined;
    return {
      summary: this.#currentHeading(),
      epoch: this.epoch,
      events: [...this.#recent],
      queue: this.detail.queue,
      historyExhausted: this.olderBefore === null && firstSeqOf(oldest) === this.#firstSeq,
    };
  }

  #currentHeading(): ChatHeading {
    const now = this.detail && headingOf(this.detail);
    if (now && !dequal(now, this.#heading)) this.#heading = now;
    return this.#heading;
  }

  #note(record: ChatRecord): void {
    const promptId = promptShownBy(record);
    if (promptId) this.#prompts.add(promptId);
    this.#firstSeq = Math.min(this.#firstSeq, firstSeqOf(record));
  }

  /** A slow stream's chunks are joined, or a tail's 400 records would hold half of one reply. */
  #keepRecent(record: ChatRecord): void {
    const last = this.#recent.at(-1);
    const lastText = last?.kind === record.kind && chunkTextOf(last);
    if (last && lastText && lastText.length < GROWING_RUN_CHARS && canJoin(last, record)) {
      this.#recent[this.#recent.length - 1] = join(last, record);
    } else {
      this.#recent.push(record);
    }
  }
}
