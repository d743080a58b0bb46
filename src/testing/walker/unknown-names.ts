import { nodesOf, pathOf } from '../../model/trace/chart.js';
import type { Walk } from './walk.js';

/** The names that came up in the course of a walk. */
export interface NamesMet {
  /** What its rules asked `step.did` about. */
  asked: ReadonlySet<string>;
  /** What the machine did. An event that it emits may be computed, so only a walk can tell. */
  done: ReadonlySet<string>;
  /** The types of the stale events that were offered. */
  stale: ReadonlySet<string>;
}

/** Names in a walk that mean nothing to its machine. Whatever they stand for is not being tested. */
export function unknownNames({ machine, work = {}, resting }: Walk, met: NamesMet): string[] {
  const nodes = nodesOf(machine.root);
  const states = nodes.map(pathOf);
  const invoked = nodes.flatMap(({ invoke }) => invoke.map(({ src }) => String(src)));
  const handled = nodes.flatMap(({ transitions }) => [...transitions.keys()]);
  const { actions, actors } = machine.implementations;
  const deeds = [...met.done, ...invoked, ...Object.keys({ ...actions, ...actors })];
  return [
    ...[...met.asked]
      .filter((name) => !deeds.includes(name))
      .map((name) => `A rule asks whether it did "${name}", which it never does`),
    ...Object.keys(work)
      .filter((name) => !invoked.includes(name))
      .map((name) => `"work" names "${name}", which no state invokes`),
    ...resting
      .filter((rest) => typeof rest === 'string' && !states.includes(rest))
      .map((name) => `"resting" names "${name}", which is no state`),
    ...[...met.stale]
      .filter((type) => !handled.some((descriptor) => covers(descriptor, type)))
      .map((type) => `"stale" offers "${type}", which no state handles`),
  ];
}

/** A descriptor is an event's type, `*`, or a prefix such as `chat.*`. */
function covers(descriptor: string, type: string): boolean {
  if (!descriptor.endsWith('*')) return descriptor === type;
  return `${type}.`.startsWith(descriptor.slice(0, -1));
}
