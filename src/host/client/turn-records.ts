import type { Observable, Subscription } from 'rxjs';
import { isOfPrompt, seqBeforeTurn } from '../../actors/client/chat-requests.js';
import { RunningTab, UNSEEN } from '../../actors/client/running-tab.js';
import type { Link } from '../../actors/link.js';
import { PEER_RETRY_MS } from '../../model/client/limits.js';
import { OUT_OF_REACH, OUTCOME_UNSEEN } from '../../model/client/send-errors.js';
import { fromWireError, hasReason } from '../../model/errors.js';
import { GIVE_UP_MS } from '../../model/limits.js';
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
 * prompt's tab while that stays live on the chat, and after that from a tab that nobody sees.
 */
export class TurnRecords implements AsyncIterable<readonly ChatRecord[]> {
  readonly #page: Page;
  readonly #turn: Turn;
  readonly #signal: AbortSignal;
  readonly #unread: (readonly ChatRecord[])[] = [];
  #borrowed: Subscription | undefined;
  #reader: RunningTab | undefined;
  /** The seq of the last record given out, once the turn has begun. */
  #givenUpTo: number | undefined;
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
        const start = this.#givenUpTo === undefined ? records.findIndex(begins) : 0;
        const end = records.findIndex(ends);
        if (start >= 0) {
          this.#givenUpTo = records.at(-1)?.seq;
          yield records.slice(start, end < 0 ? undefined : end + 1);
        }
        if (end >= 0) return;
      }
    } finally {
      this.#signal.removeEventListener('abort', this.#wake);
      this.#borrowed?.unsubscribe();
      this.#reader?.send({ type: 'close' });
    }
  }

  readonly #wake = (): void => this.#wakeWaiter();

  readonly #take = (records: readonly ChatRecord[]): void => {
    this.#unread.push(records);
    this.#wake();
  };

  /** Waits for records, but not for ever on a chat that is out of reach. */
  async #hasMore(chat: string): Promise<boolean> {
    const { clock } = this.#page.runtime;
    for (let liveAt = clock.now(); ; ) {
      this.#signal.throwIfAborted();
      if (this.#unread.length > 0) return true;
      const isReaderLive = this.#reader?.actor.getSnapshot().context.view.status === 'live';
      if (isReaderLive && this.#turn.isCutOff()) return false;
      if (isReaderLive || this.#borrowed?.closed === false) {
        await this.#woken();
        liveAt = clock.now();
      } else if (clock.now() - liveAt > GIVE_UP_MS) {
        throw fromWireError(OUTCOME_UNSEEN.outOfTouch);
      } else {
        await this.#bringReaderOn(chat).catch((error: unknown) => this.#waitForPeer(error));
      }
    }
  }

  async #bringReaderOn(chat: string): Promise<void> {
    const { connection } = this.#page;
    const { promptId } = this.#turn;
    const signal = this.#signal;
    const snapshot = this.#reader?.actor.getSnapshot();
    if (snapshot?.status === 'error') throw snapshot.error;
    if (snapshot?.matches('failed') && snapshot.context.error) {
      throw fromWireError(snapshot.context.error);
    }
    if (snapshot) {
      await (connection.link ? this.#woken() : connection.ready({ signal }));
      return;
    }

    const find = (link: Link): Promise<number> => seqBeforeTurn(link, chat, promptId, signal);
    const afterSeq = this.#givenUpTo ?? (await connection.untilAnswered(find, { signal }));
    const taken = (_chat: string, records: readonly ChatRecord[]): void => this.#take(records);
    this.#reader = new RunningTab({ ...this.#page, ...UNSEEN, id: `turn-${promptId}`, taken });
    this.#reader.actor.subscribe({ next: this.#wake, error: this.#wake });
    this.#reader.select(chat, afterSeq);
  }

  /** Pauses if the error is of a daemon or peer that may come back, and throws any other. */
  async #waitForPeer(error: unknown): Promise<void> {
    if (!hasReason(error, ...OUT_OF_REACH)) throw error;
    const { clock } = this.#page.runtime;
    const timer = clock.setTimeout(this.#wake, PEER_RETRY_MS);
    if (!this.#signal.aborted) await this.#woken();
    clock.clearTimeout(timer);
  }

  #woken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wakeWaiter = resolve;
    });
  }
}
