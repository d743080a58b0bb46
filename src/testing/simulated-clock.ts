import { setImmediate } from 'node:timers';
import type { Clock } from '../actors/runtime.js';

interface Timer {
  dueAt: number;
  callback(): void;
}

/** Resolves once every promise that can settle without time or I/O has, even under fake timers. */
export function settle(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/**
 * A clock that moves only when told to. XState's own fires a whole span's timers at once; this one
 * lets the work that each sets off finish first, as real time would.
 */
export class SimulatedClock implements Clock {
  readonly #timers = new Set<Timer>();
  #now: number;

  constructor(startAt: number = Date.UTC(2030, 0)) {
    this.#now = startAt;
  }

  /** How many timers are armed. Once everything is closed, any is a leak. */
  get pending(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.#now;
  }

  setTimeout(callback: () => void, delayMs: number): unknown {
    const timer = { dueAt: this.#now + Math.max(0, delayMs), callback };
    this.#timers.add(timer);
    return timer;
  }

  clearTimeout(timer: unknown): void {
    this.#timers.delete(timer as Timer);
  }

  /** Lets `ms` pass. With no time given, it runs what is due now. */
  async advance(ms = 0): Promise<void> {
    const until = this.#now + ms;
    await settle();
    for (let timer = this.#dueBy(until); timer; timer = this.#dueBy(until)) {
      this.#timers.delete(timer);
      this.#now = timer.dueAt;
      timer.callback();
      await settle();
    }
    this.#now = until;
  }

  /** The earliest timer; of several, the one armed first. */
  #dueBy(time: number): Timer | undefined {
    let first: Timer | undefined;
    for (const timer of this.#timers) {
      if (timer.dueAt <= time && (!first || timer.dueAt < first.dueAt)) first = timer;
    }
    return first;
  }
}
