import type { ChatRef } from '../summary.js';

/** Which chats to list. A chat must pass every field that is given. */
export interface ListFilter {
  status?: string;
  excludeStatus?: string[];
  /** Only this host's chats. */
  peer?: string;
  /** Only the daemon's own chats, none of its peers'. */
  localOnly?: boolean;
}

export function passes(filter: ListFilter, chat: ChatRef & { status: string }): boolean {
  return (
    (!filter.status || chat.status === filter.status) &&
    !filter.excludeStatus?.includes(chat.status) &&
    (!filter.peer || chat.peer === filter.peer) &&
    !(filter.localOnly && chat.peer)
  );
}

/** Orders by UTF-16 code units, which no locale changes. */
export function byText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

export interface Dated extends ChatRef {
  updatedAt: number;
}

/** Newest first; then by id; then by peer, with the daemon's own chat first. */
export function byRecency(a: Dated, b: Dated): number {
  return (
    b.updatedAt - a.updatedAt ||
    byText(a.sessionId, b.sessionId) ||
    byText(a.peer ?? '', b.peer ?? '')
  );
}
