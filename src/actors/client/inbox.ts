import { type ChatRecord, isRecord } from '../../model/record.js';
import { chatKey } from '../../model/summary.js';
import { chatsLagged } from '../../model/wire.js';
import type { Notification } from '../link.js';

/** News of one chat. `chat` is null where it may concern any. */
export type News =
  | { kind: 'records'; chat: string; records: readonly ChatRecord[]; epoch?: string }
  | { kind: 'missed' | 'deleted'; chat: string | null };

/** What is not a list of records counts as missed, and is read again from history. */
function recordsIn(chat: string, records: unknown, epoch?: string): News {
  const isSound = Array.isArray(records) && records.every(isRecord);
  return isSound ? { kind: 'records', chat, records, epoch } : { kind: 'missed', chat };
}

/** What a notification means to the readers of chats. */
export function newsOf({ method, params }: Notification): News[] {
  switch (method) {
    case '_statechat/events':
      return [recordsIn(chatKey(params), params.events, params.epoch)];
    case '_acpmux/event':
      return [recordsIn(chatKey(params), [params])];
    case '_acpmux/session_changed':
      return params.kind === 'purged' ? [{ kind: 'deleted', chat: chatKey(params) }] : [];
    case '_acpmux/lagged':
      return (chatsLagged(params) ?? [null]).map((chat) => ({ kind: 'missed', chat }));
    default:
      return [];
  }
}

/** Holds a reader's news, in order, while the reader is busy with history. */
export class Inbox {
  #held: News[] = [];
  #reader: ((news: News[]) => void) | undefined;

  put(news: News): void {
    if (this.#held.push(news) === 1) queueMicrotask(() => this.#deliver());
  }

  /** Drops all, which an attach that is about to begin will cover. */
  clear(): void {
    this.#held = [];
  }

  /** Drops what a plain read will cover. News of a miss stays: the attachment may be gone. */
  clearRecords(): void {
    this.#held = this.#held.filter(({ kind }) => kind !== 'records');
  }

  /** Hands over what is held, and then all that comes in one tick as one batch, until stopped. */
  read(reader: (news: News[]) => void): () => void {
    this.#reader = reader;
    this.#deliver();
    return () => {
      if (this.#reader === reader) this.#reader = undefined;
    };
  }

  #deliver(): void {
    if (this.#held.length > 0) this.#reader?.(this.#held.splice(0));
  }
}
