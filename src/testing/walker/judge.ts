import { messageOf } from '../../model/errors.js';
import type { Step } from './step.js';
import type { Walk } from './walk.js';

/** The first rule that a step breaks, if any: those of every machine, then the walk's own. */
export function brokenRule(walk: Walk, step: Step): string | undefined {
  if (step.after.status === 'error') return `the machine failed: ${messageOf(step.after.error)}`;
  for (const { kind, name, detail } of step.effects) {
    if (kind !== 'wait') continue;
    const promised = walk.waits?.[name];
    if (promised === undefined) return `the walk's waits do not say how long ${name} is`;
    const [least, most] = typeof promised === 'number' ? [promised, promised] : promised;
    const ms = detail as number;
    if (ms < least || ms > most) return `${name} lasts ${promised} ms (it was set to ${ms})`;
  }
  return brokenInvariant(walk.invariants, step);
}

export function brokenInvariant<S>(
  invariants: Record<string, (step: S) => unknown>,
  step: S,
): string | undefined {
  for (const [rule, holds] of Object.entries(invariants)) {
    try {
      const verdict = holds(step);
      // A rule that only asserts returns nothing.
      if (!verdict && verdict !== undefined) return rule;
      if (!(verdict instanceof Promise)) continue;
      verdict.catch(() => {});
      return `${rule} (a rule cannot be async)`;
    } catch (error) {
      return `${rule} (${messageOf(error)})`;
    }
  }
  return undefined;
}
