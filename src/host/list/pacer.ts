import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { WORK_SLICE_BYTES } from '../../model/list/limits.js';

/** A job that yields whenever its pacer says that it is time to rest. */
export type Sliced<T> = Generator<void, T, void>;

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

  /** Runs jobs' slices in turn, so that a thousand replies due at once are not all made in one tick. */
  async run<T extends { bytes: number }>(job: Sliced<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      const { done, value } = await this.#oneAtATime(async () => {
        if (this.spend(0)) await this.rest();
        const step = signal.aborted ? job.throw(signal.reason) : job.next();
        if (step.done) this.spend(step.value.bytes);
        return step;
      });
      if (done) return value;
    }
  }
}
