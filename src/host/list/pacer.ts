import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { WORK_SLICE_BYTES } from '../../model/list/limits.js';

/** Cuts work on lists into slices, between which the daemon answers everything else. */
export class Pacer {
  readonly #oneAtATime = pLimit(1);
  #spentBytes = 0;

  /** Counts work done, and says whether it is time to `rest`. */
  spend(bytes: number): boolean {
    this.#spentBytes += bytes;
    return this.#spentBytes >= WORK_SLICE_BYTES;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.#spentBytes = 0;
  }

  /** Runs jobs in turn, so that a thousand replies due at once are not all made in one tick. */
  inTurn<T extends { bytes: number }>(job: () => T): Promise<T> {
    return this.#oneAtATime(async () => {
      if (this.spend(0)) await this.rest();
      const made = job();
      this.spend(made.bytes);
      return made;
    });
  }
}
