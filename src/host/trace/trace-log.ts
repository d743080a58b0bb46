import type { Runtime } from '../../actors/runtime.js';
import { guarded } from '../../model/guarded.js';
import { TRACE_BATCH_MS, TRACE_CHARS, TRACE_STEPS } from '../../model/trace/limits.js';
import type { Trace, TraceStep } from '../../model/trace/trace.js';
import { VERSION } from '../../model/version.js';

/** The newest steps, within bounds. A step that falls out becomes its actor's checkpoint. */
export class TraceLog {
  readonly #runtime: Pick<Runtime, 'clock' | 'onError'>;
  /** A ring: the step numbered `seq` is at `seq % TRACE_STEPS`. */
  readonly #ring: ({ step: TraceStep; chars: number } | undefined)[] = [];
  readonly #checkpoints = new Map<string, TraceStep>();
  readonly #listeners = new Set<(step: TraceStep) => void>();
  #oldest = 0;
  #next = 0;
  #chars = 0;

  constructor(runtime: Pick<Runtime, 'clock' | 'onError'>) {
    this.#runtime = runtime;
  }

  /** Numbers a step, whose size as JSON is about `chars`, and keeps it. */
  add(step: TraceStep, chars: number): void {
    this.#chars += chars;
    while (this.#oldest < this.#next && this.#isFull()) this.#evict();
    step.seq = this.#next++;
    this.#ring[step.seq % TRACE_STEPS] = { step, chars };
    for (const listener of this.#listeners) listener(step);
  }

  /** Hears each step from now on. It runs inside the actor's work, so it should only take note. */
  subscribe(listener: (step: TraceStep) => void): () => void {
    const hear = guarded(listener, this.#runtime.onError);
    this.#listeners.add(hear);
    return () => void this.#listeners.delete(hear);
  }

  /** Hears the steps from now on in batches, at most one each `TRACE_BATCH_MS`. */
  follow(listener: (steps: TraceStep[]) => void): () => void {
    const { clock } = this.#runtime;
    let timer: unknown;
    const unsubscribe = this.subscribe(({ seq }) => {
      timer ??= clock.setTimeout(() => {
        timer = undefined;
        listener(this.#stepsFrom(seq));
      }, TRACE_BATCH_MS);
    });
    return () => {
      unsubscribe();
      clock.clearTimeout(timer);
    };
  }

  /** All that the log holds. `JSON.stringify` makes a file of it that `statechat replay` reads. */
  trace(): Trace {
    return {
      format: 'statechat-trace/1',
      version: VERSION,
      savedAt: this.#runtime.clock.now(),
      checkpoints: [...this.#checkpoints.values()].sort((a, b) => a.seq - b.seq),
      steps: this.#stepsFrom(0),
    };
  }

  #stepsFrom(first: number): TraceStep[] {
    const steps: TraceStep[] = [];
    for (let seq = Math.max(first, this.#oldest); seq < this.#next; seq++) {
      const kept = this.#ring[seq % TRACE_STEPS];
      if (kept) steps.push(kept.step);
    }
    return steps;
  }

  #isFull(): boolean {
    return this.#next - this.#oldest === TRACE_STEPS || this.#chars > TRACE_CHARS;
  }

  #evict(): void {
    const slot = this.#oldest++ % TRACE_STEPS;
    const evicted = this.#ring[slot];
    if (!evicted) return;
    const { step, chars } = evicted;
    this.#ring[slot] = undefined;
    this.#chars -= chars;
    if (step.status === 'active') this.#checkpoints.set(step.actor, step);
    else this.#checkpoints.delete(step.actor);
  }
}
