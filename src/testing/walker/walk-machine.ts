import type {
  AnyActorLogic,
  AnyMachineSnapshot,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';
import { getAdjacencyMap } from 'xstate/graph';
import { leavesOf, nodesOf, pathOf, transitionId, transitionsOf } from '../../model/trace/chart.js';
import { effectLabel } from '../../model/trace/effect.js';
import { brokenRule } from './judge.js';
import { type Offer, offersTo } from './offers.js';
import { type Step, Stepper } from './step.js';
import { textOf } from './text-of.js';
import { unknownNames } from './unknown-names.js';
import type { Walk } from './walk.js';

const MAX_SITUATIONS = 20_000;

export interface WalkReport {
  machine: string;
  states: { reached: number; all: number };
  transitions: { taken: number; all: number };
  /** Distinct pairs of state and context. */
  situations: number;
  /** One for each event in each situation, less those that begin a longer path. */
  paths: number;
  /** Empty if all is well. A broken rule comes with the shortest path that breaks it. */
  problems: string[];
}

/** A state with its context, and the shortest way to it. */
interface Situation {
  key: string;
  step?: Step;
  previous?: Situation;
  sources: Set<Situation>;
}

class Halt extends Error {}

/** Takes a machine through all that its walk allows, and judges every step. */
export function walkMachine(walk: Walk): WalkReport {
  const stepper = new Stepper(walk.machine);
  const situations = new Map<string, Situation>();
  const taken = new Set<AnyTransitionDefinition>();
  const open = new Set<Situation>();
  const armed = new Set<string>();
  const met = { asked: stepper.asked, done: new Set<string>(), stale: new Set<string>() };
  let steps = 0;

  const keyOf = ({ value, context }: AnyMachineSnapshot): string =>
    textOf([value, walk.identity?.(context) ?? context]);

  function transition(previous: Situation, { event, kind }: Offer): Situation {
    const before = previous.step?.after;
    const step = before ? stepper.step(before, event) : stepper.start(event.input);
    const key = step.after === before ? previous.key : keyOf(step.after);
    const arrival: Situation = { key, step, previous, sources: new Set() };
    const broken = brokenRule(walk, step) ?? (kind && RULES[kind](step));
    if (broken) throw new Halt(`Broken: ${broken}\n${describePath(arrival)}`);
    if (situations.size > MAX_SITUATIONS) {
      throw new Halt(`The walk has no end. Give it "within" or "identity". It came to ${key}`);
    }
    steps++;
    for (const one of step.transitions) taken.add(one);
    for (const effect of step.effects) (effect.kind === 'wait' ? armed : met.done).add(effect.name);
    if (kind === 'stale') met.stale.add(event.type);
    const situation = situations.get(key) ?? arrival;
    situations.set(key, situation);
    situation.sources.add(previous);
    return situation;
  }

  function offers(situation: Situation): Offer[] {
    const snapshot = situation.step?.after;
    const type = 'xstate.init';
    if (!snapshot) return walk.inputs.map((input) => ({ type, event: { type, input } }));
    if (snapshot.status !== 'active' || walk.within?.(snapshot.context) === false) return [];
    open.add(situation);
    return offersTo(walk, snapshot);
  }

  let halt: string | undefined;
  try {
    getAdjacencyMap({ transition } as unknown as AnyActorLogic, {
      fromState: { key: '', sources: new Set() },
      events: offers,
      serializeState: ({ key }: Situation) => key,
      serializeEvent: ({ type }: Offer) => type,
    });
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
    halt = error.message;
  }

  const nodes = nodesOf(stepper.machine.root);
  const states = nodes.filter((node) => node.parent && node.type !== 'history');
  const transitions = nodes.flatMap(transitionsOf);
  const reached = reachedStates([...situations.values()], taken);
  const unreached = states.filter((node) => !reached.has(node));
  const untaken = transitions.filter((one) => !taken.has(one));
  return {
    machine: walk.machine.id,
    states: { reached: states.length - unreached.length, all: states.length },
    transitions: { taken: taken.size, all: transitions.length },
    situations: situations.size,
    paths: steps - open.size,
    problems: halt
      ? [halt]
      : [
          ...unknownNames(walk, met),
          ...unreached.map((node) => `Never reached: ${pathOf(node)}`),
          ...untaken.map((one) => `Never taken: ${transitionId(one)}`),
          ...Object.keys(walk.waits ?? {})
            .filter((name) => !armed.has(name))
            .map((name) => `Never waited for: ${name}`),
          ...trapped(walk, [...situations.values()], open),
        ],
  };
}

const RULES = {
  stale: staleRule,
  result: ({ transitions }: Step) =>
    transitions.length === 0 ? 'a result that a state waits for is never ignored' : undefined,
};

function staleRule({ before, after, effects }: Step): string | undefined {
  const text = ({ value, context }: AnyMachineSnapshot): string => textOf([value, context]);
  const unchanged = effects.length === 0 && (before === after || text(before) === text(after));
  return unchanged ? undefined : 'a stale event changes nothing and does nothing';
}

/** A state that an eventless transition leaves at once is in no snapshot, but was reached. */
function reachedStates(
  situations: Situation[],
  taken: Set<AnyTransitionDefinition>,
): Set<AnyStateNode> {
  const reached = new Set<AnyStateNode>([
    ...situations.flatMap(({ step }) => step?.after._nodes ?? []),
    ...[...taken].flatMap(({ source, target = [] }) => [source, ...target]),
  ]);
  for (const { parent } of reached) if (parent) reached.add(parent);
  return reached;
}

function trapped(walk: Walk, situations: Situation[], open: Set<Situation>): string[] {
  const rests = (snapshot: AnyMachineSnapshot): boolean =>
    snapshot.status === 'done' ||
    walk.resting.some((rest) =>
      typeof rest === 'string' ? snapshot.matches(rest) : rest(snapshot),
    );
  const free = new Set(situations.filter(({ step }) => step && rests(step.after)));
  for (const { sources } of free) for (const source of sources) free.add(source);
  const trap = [...open].find((situation) => !free.has(situation));
  return trap ? [`No resting or final state can be reached after:\n${describePath(trap)}`] : [];
}

function describePath({ step, previous }: Situation): string {
  if (!step || !previous) return '';
  const { type, ...payload } = step.event;
  const effects = step.effects.map(effectLabel).join(', ');
  const state = leavesOf(step.after.value).join(' + ');
  const line = `  ${type} ${textOf(payload).slice(0, 200)} -> ${state}${effects && ` / ${effects}`}\n`;
  return describePath(previous) + line;
}
