import { parseParams } from '../../model/params.js';
import { TRACE_CLIENT_ACTORS, TRACE_STEP_CHARS } from '../../model/trace/limits.js';
import { redact } from '../../model/trace/redact.js';
import type { TraceStep } from '../../model/trace/trace.js';
import { TRACE_PARAMS } from '../../model/trace/wire.js';
import type { Caller, MethodTable } from '../hub/source.js';
import type { TraceLog } from './trace-log.js';

/** Serves a hub's flight recorder, and takes in its clients' steps. */
export function traceMethods(log: TraceLog): MethodTable {
  const followers = new WeakMap<Caller, () => void>();
  const reporters = new WeakMap<Caller, Reporter>();
  let reportersSoFar = 0;

  function follow(caller: Caller): () => void {
    const stop = log.follow((steps) => {
      if (!caller.congested) caller.notify('_statechat/traced', { steps });
    });
    caller.signal.addEventListener('abort', stop);
    return () => {
      caller.signal.removeEventListener('abort', stop);
      stop();
    };
  }

  return {
    '_statechat/trace': (params, caller) => {
      const asked = parseParams(TRACE_PARAMS['_statechat/trace'], params);
      return caller.bulky(() => {
        if (asked.follow !== undefined) followers.get(caller)?.();
        if (asked.follow && !caller.signal.aborted) followers.set(caller, follow(caller));
        return log.trace();
      });
    },
    '_statechat/trace_report': (params, caller) => {
      const { steps } = parseParams(TRACE_PARAMS['_statechat/trace_report'], params);
      const reporter = reporters.get(caller) ?? new Reporter(log, caller, ++reportersSoFar);
      reporters.set(caller, reporter);
      for (const step of steps) reporter.add(step);
    },
  };
}

/** One connection's actors, which leave the trace when it closes. */
class Reporter {
  readonly #log: TraceLog;
  readonly #origin: string;
  readonly #alive = new Map<string, TraceStep>();

  constructor(log: TraceLog, caller: Caller, serial: number) {
    this.#log = log;
    this.#origin = `${caller.name}#${serial}`;
    caller.signal.addEventListener('abort', () => this.#leave());
  }

  add(reported: TraceStep): void {
    const own = (actor?: string): string | undefined => actor && `${this.#origin}/${actor}`;
    const actor = `${this.#origin}/${reported.actor}`;
    if (JSON.stringify(reported).length > TRACE_STEP_CHARS) return;
    if (!this.#alive.has(actor) && this.#alive.size >= TRACE_CLIENT_ACTORS) return;
    this.#keep({
      ...reported,
      actor,
      origin: this.#origin,
      parent: own(reported.parent),
      from: own(reported.from),
      // The promise that a trace holds no text is ours to keep, whoever the client is.
      event: { ...redact(reported.event).value, type: reported.event.type },
      context: redact(reported.context).value,
    });
  }

  #keep(step: TraceStep): void {
    if (step.status === 'active') this.#alive.set(step.actor, step);
    else this.#alive.delete(step.actor);
    this.#log.add(step, JSON.stringify(step).length);
  }

  #leave(): void {
    const nothing = {
      transitions: [],
      effects: [],
      timers: [],
      from: undefined,
      dropped: undefined,
    };
    for (const last of this.#alive.values()) {
      this.#keep({ ...last, ...nothing, event: { type: 'xstate.stop' }, status: 'stopped' });
    }
  }
}
