import { type Client, TRACE_STEPS, type Trace, type TraceStep } from '../../client.js';
import type { Readable } from '../ui/store.js';

/** The origin of this page's own steps. Those of the daemon have none. */
export const THIS_PAGE = 'page';

/** Clocks that differ by less than this are taken to be one, since a reply takes time too. */
const SKEW_MS = 1000;

const ownSteps = new WeakMap<TraceStep, TraceStep>();

/** Actors are numbered in each process alike, so the page's need a mark. */
function asOwn(step: TraceStep): TraceStep {
  const mark = (actor?: string): string | undefined => actor && `${THIS_PAGE}/${actor}`;
  const own = ownSteps.get(step) ?? {
    ...step,
    origin: THIS_PAGE,
    actor: `${THIS_PAGE}/${step.actor}`,
    parent: mark(step.parent),
    from: mark(step.from),
  };
  ownSteps.set(step, own);
  return own;
}

function shifted(steps: TraceStep[], byMs: number): TraceStep[] {
  if (Math.abs(byMs) < SKEW_MS) return steps;
  return steps.map((step) => ({
    ...step,
    at: step.at + byMs,
    since: step.since + byMs,
    timers: step.timers.map(({ name, dueAt }) => ({ name, dueAt: dueAt + byMs })),
  }));
}

/** By time, but never changing the order within either list. */
function interleaved(first: TraceStep[], second: TraceStep[]): TraceStep[] {
  const steps: TraceStep[] = [];
  let taken = 0;
  for (const step of first) {
    for (let other = second[taken]; other && other.at < step.at; other = second[++taken])
      steps.push(other);
    steps.push(step);
  }
  return steps.concat(second.slice(taken));
}

/** The daemon's trace and this page's as one. With no link, the page's part goes on by itself. */
export class LiveTrace implements Readable<Trace> {
  readonly #client: Client;
  #daemon: Pick<Trace, 'checkpoints' | 'steps'> = { checkpoints: [], steps: [] };
  #skewMs = 0;
  #trace: Trace | undefined;

  constructor(client: Client) {
    this.#client = client;
  }

  readonly getSnapshot = (): Trace => {
    if (this.#trace) return this.#trace;
    const own = this.#client.recorder.trace();
    this.#trace = {
      ...own,
      checkpoints: [...own.checkpoints.map(asOwn), ...this.#daemon.checkpoints],
      steps: interleaved(own.steps.map(asOwn), this.#daemon.steps),
    };
    return this.#trace;
  };

  /** The daemon sends its steps only while there is a subscriber, of which there is one at a time. */
  readonly subscribe = (listener: () => void): (() => void) => {
    const { connection, recorder } = this.#client;
    const changed = (): void => {
      this.#trace = undefined;
      listener();
    };
    // If it fails, the link has gone, and the next one is asked.
    const ask = (follow: boolean) =>
      connection.link?.request('_statechat/trace', { follow }).catch(() => {});
    const readAll = async (): Promise<void> => {
      const trace = await ask(true);
      if (!trace) return;
      this.#skewMs = Date.now() - trace.savedAt;
      const { checkpoints, steps } = trace;
      this.#daemon = {
        checkpoints: shifted(checkpoints, this.#skewMs),
        steps: shifted(steps, this.#skewMs),
      };
      changed();
    };

    const batches = connection.on('_statechat/traced').subscribe(({ steps }) => {
      const { checkpoints, steps: known } = this.#daemon;
      const follows = steps[0]?.seq === (known.at(-1)?.seq ?? -1) + 1;
      // Reading again also forgets what the daemon has.
      if (!follows || known.length > 2 * TRACE_STEPS) return void readAll();
      this.#daemon = { checkpoints, steps: known.concat(shifted(steps, this.#skewMs)) };
      changed();
    });
    const links = connection.states.subscribe(readAll);
    const stopOwn = recorder.subscribe(changed);
    changed();
    return () => {
      batches.unsubscribe();
      links.unsubscribe();
      stopOwn();
      void ask(false);
    };
  };
}
