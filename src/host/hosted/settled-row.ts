import type { SettledChat } from '../../io/store/settled-chats.js';
import { fromColumns } from '../../io/store/summary-columns.js';
import type { ChatStatus, ChatSummary } from '../../model/summary.js';
import { type ListRow, maskedWording, type Wording } from '../list/list-row.js';

/** A row straight from the store. Most lists only pass its text on, so that is parsed on demand. */
export class SettledRow implements ListRow {
  readonly key: string;
  readonly sessionId: string;
  readonly hash: string;
  readonly status: ChatStatus;
  readonly updatedAt: number;
  readonly json: Buffer;
  readonly toolsAt: number;
  readonly working = false;
  readonly asking = false;
  readonly #stored: SettledChat;
  readonly #attached: number;
  #parsed: ChatSummary | undefined;

  constructor(stored: SettledChat, attached: number) {
    this.key = stored.sessionId;
    this.sessionId = stored.sessionId;
    this.hash = stored.hash;
    this.status = stored.status;
    this.updatedAt = stored.updatedAt;
    this.json = Buffer.from(`${stored.summary.slice(0, -1)},"attached":${attached}`);
    this.toolsAt = this.json.length;
    this.#stored = stored;
    this.#attached = attached;
  }

  get name(): string {
    return this.#summary.name;
  }

  get title(): string | null {
    return this.#summary.title;
  }

  get cwd(): string {
    return this.#summary.cwd;
  }

  get stateSeq(): number {
    return this.#summary.stateSeq;
  }

  get unread(): boolean {
    return this.#summary.unread;
  }

  get masked(): Wording | undefined {
    return maskedWording(this.#summary, Buffer.allocUnsafe);
  }

  get #summary(): ChatSummary {
    this.#parsed ??= fromColumns(this.#stored, this.#attached);
    return this.#parsed;
  }
}
