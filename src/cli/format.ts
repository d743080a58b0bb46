import type { ChatSummary } from '../model/summary.js';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const;

/** How long ago, in the one largest unit: `3s`, `12m`, `2d`. */
export function age(at: number): string {
  const ms = Math.max(0, Date.now() - at);
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['s', 1000];
  return `${Math.floor(ms / size)}${unit}`;
}

/** A chat's status, with what else waits in it. */
export function statusOf({ status, queued, unread }: ChatSummary): string {
  return [status, queued > 0 && `${queued} queued`, unread && 'unread'].filter(Boolean).join(', ');
}
