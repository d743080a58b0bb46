import { Observable } from 'rxjs';
import type { Clock } from './runtime.js';

/** Runs work with a signal that aborts, with the given reason, once the time is up, or with `also`. */
export async function withDeadline<T>(
  clock: Clock,
  afterMs: number,
  reason: () => unknown,
  work: (signal: AbortSignal) => Promise<T>,
  also?: AbortSignal,
): Promise<T> {
  const deadline = new AbortController();
  const timer = clock.setTimeout(() => deadline.abort(reason()), afterMs);
  try {
    return await work(also ? AbortSignal.any([also, deadline.signal]) : deadline.signal);
  } finally {
    clock.clearTimeout(timer);
  }
}

/** Whether a request was answered in time. A refusal is an answer too. */
export function answeredWithin(
  clock: Clock,
  afterMs: number,
  ask: (signal: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  const noReason = (): void => {};
  return withDeadline(clock, afterMs, noReason, async (signal) => {
    await ask(signal).catch(() => {});
    return !signal.aborted;
  });
}

/** Emits once, when the time is up. */
export function timerOn(clock: Clock, afterMs: number): Observable<void> {
  return new Observable((subscriber) => {
    const timer = clock.setTimeout(() => subscriber.next(), afterMs);
    return () => clock.clearTimeout(timer);
  });
}
