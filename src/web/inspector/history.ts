import type { Trace, TraceStep } from '../../client.js';
import { leavesOf } from '../../machines/index.js';

/** A step, with what its actor was before it. */
export interface Entry {
  step: TraceStep;
  before: TraceStep | undefined;
}

export function entriesOf({ checkpoints, steps }: Trace): Entry[] {
  const last = new Map(checkpoints.map((step) => [step.actor, step]));
  return steps.map((step) => {
    const before = last.get(step.actor);
    last.set(step.actor, step);
    return { step, before };
  });
}

/** What every actor was once the given steps had been taken, in the order that they first appear. */
export function actorsAfter(steps: readonly TraceStep[]): Map<string, TraceStep> {
  return new Map(steps.map((step) => [step.actor, step]));
}

/** How long one actor, whose steps these are, has spent in each innermost state. */
export function timeInStates(steps: readonly TraceStep[], now: number): Map<string, number> {
  const spent = new Map<string, number>();
  for (const [index, { state, at, since, status }] of steps.entries()) {
    if (status !== 'active') continue;
    const ms = (steps[index + 1]?.at ?? now) - (index === 0 ? since : at);
    for (const leaf of leavesOf(state)) spent.set(leaf, (spent.get(leaf) ?? 0) + Math.max(0, ms));
  }
  return spent;
}

/** The last key of each innermost state, which is mostly enough to know it by. */
export function stateWords({ state }: TraceStep): string {
  return leavesOf(state)
    .map((leaf) => leaf.slice(leaf.lastIndexOf('.') + 1))
    .join(', ');
}

export function isIn({ state }: TraceStep, path: string): boolean {
  return path === '' || leavesOf(state).some((leaf) => `${leaf}.`.startsWith(`${path}.`));
}

const LIFE_EVENTS: Record<string, string> = { 'xstate.init': 'started', 'xstate.stop': 'stopped' };

/** XState's own events go by the name of the transition that they set off, such as `after retry`. */
export function eventWords({ event: { type }, transitions: [first] }: TraceStep): string {
  if (!type.startsWith('xstate.')) return type;
  return LIFE_EVENTS[type] ?? first?.replace(/^.*?: | #\d+$/g, '') ?? type;
}

/** Such as `chat 3f9a1c`: enough of a long id to tell actors apart. */
export function actorWords({ name, machine }: TraceStep): string {
  const which = name
    .replace(`${machine}:`, '')
    .replace(/(^|\/)([\da-z]{6})[\da-z-]{14,}$/i, '$1$2');
  return which === machine ? machine : `${machine} ${which}`;
}

/** Numbers the steps afresh, since they come from two recorders. */
export function asFile(trace: Trace, savedAt: number): string {
  let seq = 0;
  const numbered = (steps: TraceStep[]): TraceStep[] =>
    steps.map((step) => ({ ...step, seq: seq++ }));
  return JSON.stringify({
    ...trace,
    savedAt,
    checkpoints: numbered(trace.checkpoints),
    steps: numbered(trace.steps),
  });
}
