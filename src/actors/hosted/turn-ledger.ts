import type { ChatLog } from '../../io/store/chat-log.js';
import type { Store } from '../../io/store/store.js';
import { attachmentsOf, textOf } from '../../model/content.js';
import type { Outcome, Prompt, TurnEnd } from '../../model/hosted-chat.js';
import { PREVIEW_CHARS } from '../../model/limits.js';
import type { MuxMessages } from '../../model/record.js';
import { head } from '../../model/text.js';

function describe({ promptId, turnId, client, blocks }: Prompt): MuxMessages['user_message'] {
  const attachments = attachmentsOf(blocks);
  const message = { text: textOf(blocks), client, promptId, turnId };
  return attachments.length > 0 ? { ...message, attachments } : message;
}

/** Writes each step in a prompt's life to the log and to the ledger, in one commit. */
export class TurnLedger {
  readonly #log: ChatLog;
  readonly #store: Store;
  readonly #isWatched: () => boolean;
  /** Prompts that the store does not have yet. Queued ones are otherwise not held in memory. */
  readonly #uncommitted = new Map<string, Prompt>();
  readonly #waiters = new Map<string, ((outcome: Promise<Outcome>) => void)[]>();

  constructor(log: ChatLog, store: Store, isWatched: () => boolean) {
    this.#log = log;
    this.#store = store;
    this.#isWatched = isWatched;
  }

  accept(prompt: Prompt, digest: string): void {
    this.#uncommitted.set(prompt.promptId, prompt);
    this.#log.write((store) => {
      store.prompts.insert(this.#log.id, prompt, digest);
      this.#uncommitted.delete(prompt.promptId);
    });
  }

  /** For a prompt that has not ended. Resolves once its outcome is on disk. */
  outcomeOf(promptId: string): Promise<Outcome> {
    return new Promise((resolve) => {
      this.#waiters.set(promptId, [...(this.#waiters.get(promptId) ?? []), resolve]);
    });
  }

  failWaiters(error: unknown): void {
    for (const waiter of [...this.#waiters.values()].flat()) waiter(Promise.reject(error));
    this.#waiters.clear();
  }

  queued(promptId: string): void {
    const position = this.#log.detail.queued + 1;
    this.#log.append('queued', { ...describe(this.#prompt(promptId)), position });
  }

  withdrawn(promptId: string): void {
    this.#leaveQueue('queue_removed', promptId);
    this.#end(promptId, { status: 'withdrawn', stopReason: 'cancelled' });
  }

  started(promptId: string): void {
    const message = describe(this.#prompt(promptId));
    const { text, client, turnId } = message;
    this.#leaveQueue('dequeued', promptId);
    this.#log.append('user_message', message);
    this.#log.append('turn_started', {
      prompt: head(text, PREVIEW_CHARS),
      client,
      promptId,
      turnId,
    });
  }

  /** The open turn's prompt. */
  get current(): Prompt {
    return this.#prompt(this.#log.detail.turn?.promptId ?? '');
  }

  /** Resolves once it is on disk that the agent may have the open turn's prompt. */
  sending(): Promise<void> {
    const promptId = this.#log.detail.turn?.promptId ?? '';
    this.#log.write((store) => store.prompts.markSent(this.#log.id, promptId));
    if (!this.#log.setup.hasContext) this.#log.configure({ hasContext: true });
    return this.#log.committed();
  }

  /** Ends the open turn, if there is one. */
  ended(end: TurnEnd): void {
    const log = this.#log;
    if (!log.detail.turn) return;
    const { promptId, turnId, turnSeq } = log.detail.turn;
    if ('error' in end) {
      const { message, code, data } = end.error;
      const failure = { errorText: message, code, detail: data?.reason };
      log.append('turn_error', { error: message, code, turnId, turnSeq });
      log.append('turn_result', { status: 'failed', promptId, turnId, turnSeq, ...failure });
      this.#end(promptId, { status: 'failed', turnSeq, error: end.error });
    } else {
      const { stopReason } = end;
      const status = stopReason === 'cancelled' ? 'cancelled' : 'completed';
      log.append('turn_end', { stopReason, turnId, turnSeq });
      log.append('turn_result', { status, stopReason, promptId, turnId, turnSeq });
      this.#end(promptId, { status, turnSeq, stopReason });
    }
    if (!this.#isWatched()) log.patch('unread', { unread: true });
  }

  #prompt(promptId: string): Prompt {
    const prompt =
      this.#uncommitted.get(promptId) ?? this.#store.prompts.prompt(this.#log.id, promptId);
    if (!prompt) throw new Error(`The ledger has lost the prompt ${promptId}`);
    return prompt;
  }

  #leaveQueue(kind: 'dequeued' | 'queue_removed', promptId: string): void {
    const { queue } = this.#log.detail;
    const turnId = queue.find((it) => it.promptId === promptId)?.turnId;
    if (turnId) this.#log.append(kind, { promptId, turnId, queued: queue.length - 1 });
  }

  #end(promptId: string, outcome: Outcome): void {
    this.#log.write((store) => store.prompts.end(this.#log.id, promptId, outcome));
    for (const waiter of this.#waiters.get(promptId) ?? []) {
      waiter(this.#log.committed().then(() => outcome));
    }
    this.#waiters.delete(promptId);
  }
}
