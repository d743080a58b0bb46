import type { Observable } from 'rxjs';
import type { RawJson } from '../../io/rpc.js';
import type { ChatRecord } from '../../model/record.js';
import type { ChatDetail, ChatRef, ChatSummary, SummaryChange } from '../../model/summary.js';
import type { WireNotifications } from '../../model/wire.js';

/** Whoever sent a request. */
export interface Caller {
  /** The name from its `initialize`. */
  readonly name: string;
  /** `remote` is any WebSocket; `local` is a unix socket, a MessagePort or memory. */
  readonly origin: 'local' | 'remote';
  /** Aborts when its connection closes. */
  readonly signal: AbortSignal;
  /** Sends whatever the backlog. An oversized notification becomes `_acpmux/lagged`. */
  notify<N extends keyof WireNotifications>(
    method: N,
    params: WireNotifications[N] | RawJson,
  ): void;
  /** Whether it is too far behind to be sent anything that it can read again later. */
  readonly congested: boolean;
  /** Resolves once it has taken all that was sent to it. */
  drained(): Promise<void>;
  /** Runs a read whose reply may be large: a few at a time, and only while the caller keeps up. */
  bulky<T>(read: () => T | Promise<T>): Promise<T>;
}

export interface ReadRange {
  /** Both bounds are exclusive. */
  afterSeq: number;
  beforeSeq: number;
  /** Whether to read the newest records of the range, rather than the oldest. */
  backwards: boolean;
  kinds: readonly string[] | undefined;
  /** Whether runs of chunks may come as one record. */
  joined: boolean;
  /** How much the page still has room for. A source may return more, or less. */
  limit: number;
  maxBytes: number;
}

export interface Slice {
  /** Oldest first, and only of the kinds asked for. Empty only if `hasMore` is false. */
  records: ChatRecord[];
  hasMore: boolean;
  /** The read was costly, so the page ends here even if it has room. */
  endsPage?: true;
  lastSeq: number;
  epoch: string;
}

/** Records that have just been committed. A batch of another epoch means the log was replaced. */
export interface LiveBatch {
  epoch: string;
  /** Runs of chunks may be joined. */
  records: readonly ChatRecord[];
  /** The same records with every chunk apart, if any were joined. */
  apart?(): readonly ChatRecord[];
  /** Records before these were missed, and must be read from history. */
  afterGap?: true;
}

/** One chat of any source. Holding it costs nothing; `follow` is what keeps resources open. */
export interface Chat {
  readonly ref: ChatRef;
  detail(signal: AbortSignal): ChatDetail | Promise<ChatDetail>;
  read(range: ReadRange, signal: AbortSignal): Slice | Promise<Slice>;
  /**
   * Together with any `read` begun after subscribing, this misses no record. `visible` says that
   * a person is looking. It completes if the chat is deleted.
   */
  follow(visible: boolean): Observable<LiveBatch>;
  /** Serves any other method that names this chat, such as a prompt. `params` are as they came. */
  call(method: string, params: unknown, caller: Caller, signal: AbortSignal): unknown;
}

/** Where chats are looked up: among the hub's own, in transcripts on disk, or at peers. */
export interface ChatFinder {
  /** The chats whose id or name is `key`; or, with `prefix`, the first few that start with it. */
  find(key: string, match: 'exact' | 'prefix'): Chat[] | Promise<Chat[]>;
  close(): void | Promise<void>;
}

/** A finder whose chats are listed from their summaries. */
export interface ChatSource extends ChatFinder {
  /** Every chat. Subscribe to `changes` first, and nothing is missed. */
  summaries(): Iterable<ChatSummary> | Promise<Iterable<ChatSummary>>;
  readonly changes: Observable<SummaryChange>;
}

/**
 * Serves one wire method. `params` are as they came, so it parses them first. `signal` aborts when
 * the caller goes, or gives up a request that can be cancelled.
 */
export type MethodHandler = (params: unknown, caller: Caller, signal: AbortSignal) => unknown;
export type MethodTable = Record<string, MethodHandler>;
