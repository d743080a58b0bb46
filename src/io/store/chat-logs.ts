import { Subject } from 'rxjs';
import { unknownChat } from '../../model/errors.js';
import { Holds } from '../../model/holds.js';
import { ChatLog, type Committed } from './chat-log.js';
import type { Store } from './store.js';

export interface ChatLogsOptions {
  now(): number;
  /** Runs a commit once the writes that should share it have been staged. */
  defer(commit: () => void): void;
  onError(error: unknown): void;
}

/**
 * The logs that are being written. All that any of them stages in one turn of the event loop goes
 * to disk in one transaction, so a busy hub syncs no more often than a quiet one.
 */
export class ChatLogs {
  /** Emits only what is on disk. */
  readonly committed = new Subject<Committed>();
  readonly #store: Store;
  readonly #options: ChatLogsOptions;
  readonly #open = new Map<string, ChatLog>();
  readonly #held = new Holds<ChatLog>();
  readonly #dirty = new Set<ChatLog>();

  constructor(store: Store, options: ChatLogsOptions) {
    this.#store = store;
    this.#options = options;
  }

  /** The chat's one log. Unless it is held, write to it only in this tick. */
  open(sessionId: string): ChatLog {
    const known = this.#open.get(sessionId);
    if (known) return known;
    const stored = this.#store.chats.load(sessionId);
    if (!stored) throw unknownChat(sessionId);
    return new ChatLog(stored, this.#options.now, (log) => this.#onStaged(log));
  }

  /** Keeps a log open until the function returned is called. */
  hold(log: ChatLog): () => void {
    this.#open.set(log.sessionId, log);
    return this.#held.take(log, () => this.#closeIfIdle(log));
  }

  /** Commits now if this log has staged anything, so that the store can answer for it. */
  flush(log: ChatLog): void {
    if (this.#dirty.has(log)) this.commit();
    log.ended.throwIfAborted();
  }

  commit(): void {
    const logs = [...this.#dirty];
    if (logs.length === 0) return;
    this.#dirty.clear();
    try {
      this.#store.commit(() => {
        for (const log of logs) log.save(this.#store);
      });
    } catch (error) {
      this.#options.onError(error);
      for (const log of logs) this.discard(log, error);
      return;
    }
    // All are released before any is published, since a subscriber may write to another.
    for (const committed of logs.map((log) => log.release())) this.committed.next(committed);
    for (const log of logs) this.#closeIfIdle(log);
  }

  /** Ends a log whose memory no longer matches the store. The next `open` reads it afresh. */
  discard(log: ChatLog, reason: unknown): void {
    this.#dirty.delete(log);
    this.#open.delete(log.sessionId);
    log.end(reason);
  }

  #onStaged(log: ChatLog): void {
    this.#open.set(log.sessionId, log);
    if (this.#dirty.size === 0) this.#options.defer(() => this.commit());
    this.#dirty.add(log);
  }

  #closeIfIdle(log: ChatLog): void {
    const isIdle = !this.#held.has(log) && !this.#dirty.has(log);
    if (isIdle && this.#open.get(log.sessionId) === log) this.#open.delete(log.sessionId);
  }
}
