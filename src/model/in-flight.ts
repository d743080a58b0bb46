/** Work that has begun and not yet ended, for whoever must outlast it. */
export class InFlight {
  readonly #work = new Set<Promise<unknown>>();

  get isIdle(): boolean {
    return this.#work.size === 0;
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.#work.add(work);
    return work.finally(() => this.#work.delete(work));
  }

  /** Resolves once none is left, counting any that begins meanwhile. Never rejects. */
  async idle(): Promise<void> {
    while (!this.isIdle) await Promise.allSettled(this.#work);
  }
}
