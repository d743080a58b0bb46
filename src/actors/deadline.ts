import type { Clock } from './runtime.js';

/** Runs work with a signal that aborts, with the given reason, once the time is up. */
export async function withDeadline<T>(
  clock: Clock,
  afterMs: number,
  reason: () => unknown,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = clock.setTimeout(() => deadline.abort(reason()), afterMs);
  try {
    return await work(deadline.signal);
  } finally {
    clock.clearTimeout(timer);
  }
}
