import type { SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { stopPrompt } from '../../actors/client/chat-requests.js';
import { isUndelivered, type PromptSend } from '../../actors/client/prompt-send.js';
import type { RunningTab } from '../../actors/client/running-tab.js';
import { until } from '../../actors/until.js';
import { NOT_SENT } from '../../model/client/send-errors.js';
import { fromWireError, StatechatError } from '../../model/errors.js';
import { Fold } from '../../model/fold/fold.js';
import { type ChatRecord, updateOf } from '../../model/record.js';
import { replyOf } from '../../model/reply.js';
import type { Page } from './page.js';
import { TurnRecords } from './turn-records.js';

/** The daemon has the prompt on disk. */
export interface Acceptance {
  chat: string;
  promptId: string;
  turnId: string | null;
  /** Whether it waits behind another turn. */
  queued: boolean;
  /** Whether the daemon had it already, so that this sending runs nothing. */
  duplicate: boolean;
}

/** How a turn ended, if it did not fail. */
export interface TurnOutcome {
  /** `withdrawn`: it was taken out of the queue, and never ran. */
  status: 'completed' | 'cancelled' | 'withdrawn';
  stopReason: StopReason | null;
  promptId: string;
  turnId: string | null;
  duplicate: boolean;
}

const ignore = (): void => {};

/** One prompt: its acceptance, its turn's updates and its result. Using any of them is optional. */
export class PromptHandle implements AsyncIterable<SessionUpdate> {
  readonly promptId: string;
  /** Rejects if the prompt was not sent. */
  readonly accepted: Promise<Acceptance>;
  /** Rejects if the prompt was not sent, or its turn failed. */
  readonly result: Promise<TurnOutcome>;
  readonly #page: Page;
  readonly #send: PromptSend;
  readonly #tab: RunningTab;
  /** Aborts, with the reason, when there is no more to wait for but the turn has not ended. */
  readonly #waiting = new AbortController();

  /** @internal */
  constructor(page: Page, send: PromptSend, tab: RunningTab, signal?: AbortSignal) {
    this.#page = page;
    this.#send = send;
    this.#tab = tab;
    this.promptId = send.entry.promptId;
    const stop = (): void => this.abandon(signal?.reason);
    signal?.addEventListener('abort', stop);
    send.phases.subscribe({
      next: (phase) => {
        if (phase !== 'returned' && phase !== 'abandoned') return;
        this.#waiting.abort(fromWireError(send.error ?? NOT_SENT.withdrawn));
      },
      complete: () => signal?.removeEventListener('abort', stop),
    });
    this.accepted = this.#acceptance();
    this.result = this.#outcome();
    this.accepted.catch(ignore);
    this.result.catch(ignore);
  }

  /** The turn's ACP updates, from its start, however late this is called. Throws as `result` does. */
  async *[Symbol.asyncIterator](): AsyncGenerator<SessionUpdate> {
    for await (const records of this.records()) {
      for (const record of records) {
        const update = updateOf(record);
        if (update) yield update;
      }
    }
  }

  /** The turn's records in batches, permissions and all. Throws as `result` does. */
  async *records(): AsyncGenerator<readonly ChatRecord[]> {
    const { promptId, accepted } = this;
    const { chat, phase, actor } = this.#send;
    const isFirstAttempt = phase === 'sending' && !actor.getSnapshot().context.resend;
    const fromTab = isFirstAttempt ? this.#tab.recordsAhead(chat, promptId) : undefined;
    const isCutOff = (): boolean => this.#status() === 'interrupted';
    const { signal } = this.#waiting;
    yield* new TurnRecords(this.#page, { promptId, accepted, fromTab, isCutOff }, signal);
    await this.result;
  }

  /** The agent's whole reply, with each message on a new line, once the turn has ended. */
  async text(): Promise<string> {
    const fold = new Fold();
    for await (const records of this.records()) fold.add(records);
    return replyOf(fold.rows);
  }

  /** Withdraws the prompt, takes it out of the queue or cancels its turn, whichever it needs. */
  async cancel(): Promise<void> {
    const send = this.#send;
    const { connection, runtime } = this.#page;
    // Bytes on their way cannot be recalled, so it is best to see what comes of them.
    if (send.actor.getSnapshot().matches({ undelivered: { linked: 'sent' } })) {
      await until(send.phases, (phase) => phase !== 'sending');
    }
    if (isUndelivered(send.phase)) send.send({ type: 'withdraw', error: NOT_SENT.withdrawn });
    const stop = (): Promise<void> =>
      connection.untilAnswered((link) => stopPrompt(link, `${send.chat}`, this.promptId));
    if (send.phase === 'returned') {
      // One that lands after all is stopped then.
      send.phases.subscribe((phase) => phase === 'landedLate' && stop().catch(runtime.onError));
    } else if (send.phase !== 'ended' && send.acceptance) {
      await stop();
    }
  }

  /** @internal Stops waiting, and withdraws the prompt if the daemon has not taken it. */
  abandon(reason: unknown): void {
    if (this.#send.phase === 'ended') return;
    this.#waiting.abort(reason);
    this.#send.send({ type: 'withdraw', error: NOT_SENT.withdrawn });
  }

  #status(): string | undefined {
    return this.#send.reply?._meta?.acpmux?.status;
  }

  async #acceptance(): Promise<Acceptance> {
    const send = this.#send;
    const { signal } = this.#waiting;
    await until(send.phases, (phase) => phase === 'delivered' || phase === 'ended', signal);
    const { turnId = null, duplicate = false } = send.acceptance ?? send.reply?._meta?.acpmux ?? {};
    const queued = send.acceptance?.queued ?? false;
    return { chat: `${send.chat}`, promptId: this.promptId, turnId, queued, duplicate };
  }

  async #outcome(): Promise<TurnOutcome> {
    const send = this.#send;
    await until(send.phases, (phase) => phase === 'ended', this.#waiting.signal);
    await this.#tab.caughtUp(send.chat);
    if (send.error) throw fromWireError(send.error);
    const status = this.#status();
    // Other daemons repeat a failed turn as a success that says so.
    if (status === 'failed' || status === 'interrupted') {
      const reason = status === 'failed' ? 'turn.failed' : 'outcome_unknown';
      throw new StatechatError(
        reason,
        `The prompt had been sent before, and its turn ${status === 'failed' ? 'failed' : 'was cut off'}.`,
      );
    }
    const stopReason = send.reply?.stopReason ?? null;
    const { promptId, turnId, duplicate } = await this.accepted;
    const ending = stopReason === 'cancelled' ? 'cancelled' : 'completed';
    return {
      status: status === 'withdrawn' || status === 'cancelled' ? status : ending,
      stopReason,
      promptId,
      turnId: send.reply?._meta?.acpmux?.turnId ?? turnId,
      duplicate,
    };
  }
}
