/** Counts who holds each key. */
export class Holds<K> {
  readonly #holders = new Map<K, number>();

  has(key: K): boolean {
    return this.#holders.has(key);
  }

  /** Holds the key until the function returned is called, which then calls `released`. */
  take(key: K, released: () => void): () => void {
    this.#holders.set(key, (this.#holders.get(key) ?? 0) + 1);
    return () => {
      const others = (this.#holders.get(key) ?? 1) - 1;
      if (others > 0) this.#holders.set(key, others);
      else this.#holders.delete(key);
      released();
    };
  }
}
