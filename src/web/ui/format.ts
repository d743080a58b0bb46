import type { ChatHeading } from '../../client.js';

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

const { floor } = Math;

/** Such as `40 ms`, `2.5 s` or `3m 07s`. */
export function duration(ms: number): string {
  const pad = (count: number): string => `${floor(count % 60)}`.padStart(2, '0');
  if (ms < SECOND_MS) return `${Math.max(0, floor(ms))} ms`;
  if (ms < MINUTE_MS) return `${(floor(ms / 100) / 10).toFixed(1)} s`;
  if (ms < HOUR_MS) return `${floor(ms / MINUTE_MS)}m ${pad(ms / SECOND_MS)}s`;
  return `${floor(ms / HOUR_MS)}h ${pad(ms / MINUTE_MS)}m`;
}

/** Such as `now`, `5m` or `3d`. */
export function age(ms: number): string {
  if (ms < MINUTE_MS) return 'now';
  if (ms < HOUR_MS) return `${floor(ms / MINUTE_MS)}m`;
  if (ms < DAY_MS) return `${floor(ms / HOUR_MS)}h`;
  return ms < 365 * DAY_MS ? `${floor(ms / DAY_MS)}d` : `${floor(ms / (365 * DAY_MS))}y`;
}

export function size(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function baseName(path: string): string {
  return /[^/\\]+(?=[/\\]*$)/.exec(path.slice(-256))?.[0] ?? path;
}

/** A name that a person gave a chat comes before its title, and one that was made up, after. */
export function titleOf({ name, title, harness, sessionId, peer }: ChatHeading): string {
  const own = peer && name.startsWith(`${peer}/`) ? name.slice(peer.length + 1) : name;
  const ending = own.startsWith(`${harness}-`) && own.slice(harness.length + 1);
  const isMadeUp = ending ? /^\d+$/.test(ending) || sessionId.includes(ending) : own === sessionId;
  return (isMadeUp && title) || name;
}
