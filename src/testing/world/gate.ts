interface Waiter {
  resolve(): void;
  reject(error: unknown): void;
}

/** A point at which a test can hold work back, let it go a piece at a time, or fail it. */
export class Gate {
  readonly #waiters = new Set<Waiter>();
  #failures: unknown[] = [];
  #isShut = false;

  get waiting(): number {
    return this.#waiters.size;
  }

  /** What the work awaits. Work that is cancelled stops waiting. */
  async pass(signal?: AbortSignal): Promise<void> {
    if (this.#failures.length > 0) throw this.#failures.shift();
    if (!this.#isShut) return;
    await new Promise<void>((resolve, reject) => {
      const waiter = { resolve, reject };
      this.#waiters.add(waiter);
      signal?.addEventListener('abort', () => this.#waiters.delete(waiter) && resolve());
    });
  }

  shut(): void {
    this.#isShut = true;
  }

  /** Lets all through, and forgets any failure that was in store. */
  open(): void {
    this.#isShut = false;
    this.#failures = [];
    while (this.#waiters.size > 0) this.letOne();
  }

  letOne(): void {
    this.#takeFirst()?.resolve();
  }

  /** Fails the work that has waited longest or, if none is waiting, the next to come. */
  failOne(error: unknown): void {
    const waiter = this.#takeFirst();
    if (waiter) waiter.reject(error);
    else this.#failures.push(error);
  }

  #takeFirst(): Waiter | undefined {
    const [first] = this.#waiters;
    if (first) this.#waiters.delete(first);
    return first;
  }
}
