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

/** A whole number that a cursor can hold, whatever clock the chat was dated by. */
export const listedAt = ({ updatedAt }: Dated): number => Math.max(0, Math.floor(updatedAt));

/** Where a chat stands in each order. */
export interface Place extends Dated {
  hash: string;
}

/** Before every chat, in each order. */
export const START: Place = { updatedAt: Number.POSITIVE_INFINITY, sessionId: '', hash: '' };

export type ListOrder = 'recency' | 'hash' | 'id';

/** `id` orders only a daemon's own chats, because two hosts may use the same one. */
export const ORDERS: Record<ListOrder, (a: Place, b: Place) => number> = {
  recency: byRecency,
  hash: (a, b) => byText(a.hash, b.hash),
  id: (a, b) => byText(a.sessionId, b.sessionId),
};
