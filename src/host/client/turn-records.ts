import type { Observable, Subscription } from 'rxjs';
import { isOfPrompt } from '../../actors/client/chat-requests.js';
import { TurnReader } from '../../actors/client/turn-reader.js';
import type { ChatRecord } from '../../model/record.js';
import type { Page } from './page.js';

const ENDS = ['turn_result', 'queue_removed'];

export interface Turn {
  promptId: string;
  accepted: Promise<{ chat: string; duplicate: boolean }>;
  /** The records that the prompt's tab reads from now on, if none of the turn's came before. */
  fromTab: Observable<readonly ChatRecord[]> | undefined;
  /** Whether it is known to be over with no record of its end, as acpmux's log may leave one. */
  isCutOff(): boolean;
}

/**
 * The records of a prompt's turn, in batches, from its start to its result. They come from the
 * prompt's tab while that stays live on the chat, and after that from a turnReader.
 */
export class TurnRecords implements AsyncIterable<readonly ChatRecord[]> {
  readonly #page: Page;
  readonly #turn: Turn;
  readonly #signal: AbortSignal;
  readonly #unread: (readonly ChatRecord[])[] = [];
  #borrowed: Subscription | undefined;
  #reader: TurnReader | undefined;
  /** The seq of the last record given out, once the turn has begun. */
  #givenUpTo: number | null = null;
  #wakeWaiter = (): void => {};

  constructor(page: Page, turn: Turn, signal: AbortSignal) {
    this.#page = page;
    this.#turn = turn;
    this.#signal = signal;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<readonly ChatRecord[]> {
    const { promptId, accepted, fromTab } = this.#turn;
    const begins = (it: ChatRecord) => it.kind === 'turn_started' && isOfPrompt(it, promptId);
    const ends = (it: ChatRecord) => ENDS.includes(it.kind) && isOfPrompt(it, promptId);
    this.#signal.addEventListener('abort', this.#wake);
    this.#borrowed = fromTab?.subscribe({ next: this.#take, complete: this.#wake });
    try {
      const { chat, duplicate } = await accepted;
      if (duplicate) this.#borrowed?.unsubscribe();
      while (await this.#hasMore(chat)) {
        const records = this.#unread.splice(0).flat();
        const start = this.#givenUpTo === null ? records.findIndex(begins) : 0;
        const end = records.findIndex(ends);
        if (start >= 0) {
          this.#givenUpTo = records.at(-1)?.seq ?? null;
          yield records.slice(start, end < 0 ? undefined : end + 1);
        }
        if (end >= 0) return;
      }
    } finally {
      this.#signal.removeEventListener('abort', this.#wake);
      this.#borrowed?.unsubscribe();
      this.#reader?.close();
    }
  }

  readonly #wake = (): void => this.#wakeWaiter();

  readonly #take = (records: readonly ChatRecord[]): void => {
    this.#unread.push(records);
    this.#wake();
  };

  /** Waits for records. */
  async #hasMore(chat: string): Promise<boolean> {
    for (;;) {
      this.#signal.throwIfAborted();
      if (this.#unread.length > 0) return true;
      if (this.#borrowed?.closed !== false) {
        this.#reader ??= this.#startReader(chat);
        this.#reader.throwIfFailed();
        if (this.#reader.isLive && this.#turn.isCutOff()) return false;
      }
      await this.#woken();
    }
  }

  #startReader(chat: string): TurnReader {
    return new TurnReader({
      page: this.#page,
      chat,
      promptId: this.#turn.promptId,
      afterSeq: this.#givenUpTo,
      take: this.#take,
      changed: this.#wake,
    });
  }

  #woken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wakeWaiter = resolve;
    });
  }
}
