import {
  type AnyStateMachine,
  type AnyStateNode,
  type AnyTransitionDefinition,
  not,
  StateMachine,
} from 'xstate';
import {
  actionName,
  nodesOf,
  pathOf,
  transitionId,
  transitionsOf,
} from '../../src/model/trace/chart.js';

export interface Mutant {
  /** Such as `tab | live: link.lost | drop handOver`. The list of equivalents goes by this. */
  name: string;
  /** The transitions or states of which a run must touch one to notice the change. */
  sites: string[];
  build(): AnyStateMachine;
}

type Path = (string | number)[];

/** Every machine that differs from this one by one transition, guard, action or delay. */
export function mutantsOf(machine: AnyStateMachine): Mutant[] {
  const mutants: Mutant[] = [];
  const add = (what: string, sites: string[], config = machine.config, delays = {}): void => {
    const implementations = {
      ...machine.implementations,
      delays: { ...machine.implementations.delays, ...delays },
    };
    const name = `${machine.id} | ${what}`;
    mutants.push({ name, sites, build: () => new StateMachine(config, implementations) });
  };
  const without = (path: Path, index: number) =>
    edit(machine.config, path, (list) => [list].flat().toSpliced(index, 1));

  const nodes = nodesOf(machine.root);
  for (const node of nodes) {
    const home = node.path.flatMap((key) => ['states', key]);
    for (const when of ['entry', 'exit'] as const) {
      for (const [index, action] of [node.config[when] ?? []].flat().entries()) {
        const what = `${pathOf(node) || '*'}: ${when} | drop ${actionName(action)}`;
        add(what, [pathOf(node)], without([...home, when], index));
      }
    }
    for (const transition of transitionsOf(node)) {
      const id = transitionId(transition);
      const slot = [...home, ...slotOf(node, transition)];
      const { eventType, guard, actions } = transition;
      const siblings = node.transitions.get(eventType) ?? node.always!;
      const branch = siblings.indexOf(transition);
      const isOnlyBranch = siblings.length === 1;
      const dropped = isOnlyBranch
        ? edit(machine.config, slot.slice(0, -1), omit(slot.at(-1)))
        : without(slot, branch);
      add(`${id} | drop the transition`, [id], dropped);
      if (guard) {
        const flipped = edit(machine.config, [...slot, branch, 'guard'], () => not(guard));
        add(`${id} | flip the guard`, [id, pathOf(node)], flipped);
      }
      for (const [index, action] of actions.entries()) {
        add(
          `${id} | drop ${actionName(action)}`,
          [id],
          without([...slot, branch, 'actions'], index),
        );
      }
    }
  }

  for (const [name, delay] of Object.entries(machine.implementations.delays)) {
    const sites = nodes.filter(({ config }) => name in (config.after ?? {})).map(pathOf);
    for (const [verb, factor] of Object.entries({ shorten: 0.9, lengthen: 1.1 })) {
      const shifted = (...args) => factor * (typeof delay === 'function' ? delay(...args) : delay);
      add(`${name} | ${verb} by a tenth`, sites, machine.config, { [name]: shifted });
    }
  }
  return mutants;
}

/** Where in its state's config a transition and its sibling branches are written. */
function slotOf(node: AnyStateNode, transition: AnyTransitionDefinition): Path {
  const { eventType } = transition;
  if (eventType === '') return ['always'];
  if ('delay' in transition) return ['after', String(transition.delay)];
  if (eventType.startsWith('xstate.done.state.')) return ['onDone'];
  if (eventType in (node.config.on ?? {})) return ['on', eventType];
  const work = node.invoke.findIndex(({ id }) => eventType.endsWith(`.${id}`));
  const outcome = { done: 'onDone', error: 'onError', snapshot: 'onSnapshot' };
  return ['invoke', work, outcome[eventType.split('.')[1]]];
}

/** A copy with one value changed. XState lets a list of one be written bare, and so does this. */
function edit(value, [key, ...rest]: Path, change: (old: unknown) => unknown) {
  if (key === undefined) return change(value);
  if (typeof key === 'string') return { ...value, [key]: edit(value[key], rest, change) };
  const list = [value].flat();
  return list.with(key, edit(list[key], rest, change));
}

const omit =
  (key) =>
  ({ [key]: _, ...rest }) =>
    rest;
