import type { SessionNotification } from '@agentclientprotocol/sdk';
import { advance } from '../../model/advance.js';
import {
  canJoin,
  chunkTextOf,
  isTextChunk,
  joinRuns,
  type Run,
  RunBuilder,
} from '../../model/chunk-run.js';
import type { ChatSetup } from '../../model/hosted-chat.js';
import { GROWING_RUN_CHARS, STAGED_CHARS, STORED_RUN_CHARS } from '../../model/limits.js';
import type { ChatRecord, MuxMessages } from '../../model/record.js';
import { updateMessage } from '../../model/record.js';
import type { ChatDetail } from '../../model/summary.js';
import type { StoredChat } from './chat-table.js';
import type { Store } from './store.js';

/** A chat's detail just after something that its row in the list should show. */
export interface DetailChange {
  kind: string;
  detail: ChatDetail;
}

/** What one commit added to one chat. */
export interface Committed {
  sessionId: string;
  runs: Run[];
  changes: DetailChange[];
}

interface Staged extends Committed {
  chars: number;
  savedRuns: number;
  writes: ((store: Store) => void)[];
  waiters: { resolve(): void; reject(error: unknown): void }[];
}

/** Watchers hear of these records, and of any other that changes one of the fields below. */
const ANNOUNCED = new Set(['created', 'user_message']);
const LISTED = ['stateSeq', 'title', 'model', 'currentModeId'] as const;

/**
 * The writing end of one chat. Writes are staged and show in `detail` at once, so that decisions
 * can build on them; nobody else sees them until ChatLogs has committed them.
 */
export class ChatLog {
  readonly id: number;
  readonly sessionId: string;
  readonly #now: () => number;
  readonly #onStaged: (log: ChatLog) => void;
  readonly #ended = new AbortController();
  #detail: ChatDetail;
  #setup: ChatSetup;
  #stored: StoredChat;
  #staged: Staged | undefined;
  #streaming: RunBuilder | undefined;
  #newestRow: Run | undefined;

  constructor(stored: StoredChat, now: () => number, onStaged: (log: ChatLog) => void) {
    this.id = stored.id;
    this.sessionId = stored.detail.sessionId;
    this.#stored = stored;
    this.#detail = stored.detail;
    this.#setup = stored.setup;
    this.#now = now;
    this.#onStaged = onStaged;
  }

  get detail(): ChatDetail {
    this.#endRun();
    return this.#detail;
  }

  get setup(): ChatSetup {
    return this.#setup;
  }

  /** Aborts if the chat is deleted or a commit fails. Later writes are dropped. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get isHeavy(): boolean {
    return (this.#staged?.chars ?? 0) >= STAGED_CHARS;
  }

  append<K extends keyof MuxMessages>(kind: K, msg: MuxMessages[K]): void {
    this.#appendRecord('mux', kind, msg);
  }

  appendUpdate(params: SessionNotification): void {
    if (!isTextChunk(params)) {
      this.#appendRecord('in', params.update.sessionUpdate, updateMessage(params));
      return;
    }
    const run = this.#streaming;
    if (run && run.text.length < STORED_RUN_CHARS && run.take(params)) return;
    this.#endRun();
    this.#stage();
    this.#streaming = new RunBuilder(params);
  }

  /** Changes the detail in a way that no record describes. `kind` is what watchers are told. */
  patch(kind: string, change: Partial<ChatDetail>): void {
    this.#detail = { ...this.detail, ...change };
    this.#stage().changes.push({ kind, detail: this.#detail });
  }

  configure(change: Partial<ChatSetup>): void {
    this.#setup = { ...this.#setup, ...change };
    this.#stage();
  }

  /** Stages any other write, to be committed together with the records around it. */
  write(write: (store: Store) => void): void {
    this.#stage().writes.push(write);
  }

  /** Resolves once all that is staged is on disk and has been published. */
  committed(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.ended.throwIfAborted();
      if (this.#staged) this.#staged.waiters.push({ resolve, reject });
      else resolve();
    });
  }

  /** Writes what is staged and not yet written. If its transaction fails, the log must be discarded. */
  save(store: Store): void {
    const stored = { id: this.id, detail: this.detail, setup: this.#setup };
    const staged = this.#stage();
    for (const run of staged.runs.slice(staged.savedRuns)) this.#saveRun(store, run);
    staged.savedRuns = staged.runs.length;
    for (const write of staged.writes.splice(0)) write(store);
    store.chats.update(stored, this.#stored);
    this.#stored = stored;
  }

  /** Called by ChatLogs after its transaction. */
  release(): Committed {
    const staged = this.#stage();
    this.#staged = undefined;
    for (const waiter of staged.waiters) waiter.resolve();
    return staged;
  }

  end(reason: unknown): void {
    for (const waiter of this.#staged?.waiters ?? []) waiter.reject(reason);
    this.#ended.abort(reason);
  }

  #saveRun(store: Store, run: Run): void {
    const newest = this.#newestRow;
    if (newest && canJoin(newest.record, run.record)) {
      this.#newestRow = joinRuns(newest, run);
      store.records.grow(this.id, newest.record.seq, this.#newestRow);
    } else {
      this.#newestRow = run;
      store.records.insert(this.id, run);
    }
    const { record, cuts } = this.#newestRow;
    const chars = Math.max(chunkTextOf(record)?.length ?? GROWING_RUN_CHARS, cuts?.length ?? 0);
    if (chars >= GROWING_RUN_CHARS) this.#newestRow = undefined;
  }

  #stage(): Staged {
    if (this.#staged) return this.#staged;
    this.#staged = {
      sessionId: this.sessionId,
      chars: 0,
      savedRuns: 0,
      runs: [],
      changes: [],
      writes: [],
      waiters: [],
    };
    if (!this.ended.aborted) this.#onStaged(this);
    return this.#staged;
  }

  #next(): Pick<ChatRecord, 'sessionId' | 'seq' | 'at'> {
    return { sessionId: this.sessionId, seq: this.#detail.lastSeq + 1, at: this.#now() };
  }

  #endRun(): void {
    const run = this.#streaming?.finish(this.#next());
    this.#streaming = undefined;
    if (!run) return;
    this.#add(run);
    this.#stage().chars += chunkTextOf(run.record)?.length ?? 0;
  }

  #appendRecord(dir: ChatRecord['dir'], kind: string, msg: unknown): void {
    this.#endRun();
    this.#add({ record: { ...this.#next(), dir, kind, msg }, cuts: null });
  }

  #add(run: Run): void {
    const before = this.#detail;
    const detail = advance(before, run.record);
    const { runs, changes } = this.#stage();
    const { kind } = run.record;
    runs.push(run);
    if (ANNOUNCED.has(kind) || LISTED.some((key) => detail[key] !== before[key])) {
      changes.push({ kind, detail });
    }
    this.#detail = detail;
  }
}
