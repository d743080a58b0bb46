/** Counts those who want something, and tells of the first to come and the last to go. */
export class Demand {
  readonly #changed: (isWanted: boolean) => void;
  #holders = 0;

  constructor(changed: (isWanted: boolean) => void) {
    this.#changed = changed;
  }

  /** Lasts until the function that it returns is called, once. */
  hold(): () => void {
    if (++this.#holders === 1) this.#changed(true);
    return () => {
      if (--this.#holders === 0) this.#changed(false);
    };
  }
}
