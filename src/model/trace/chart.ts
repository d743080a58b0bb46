import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';

export interface ChartState {
  /** Its keys from the root, joined by dots. The root's is empty. */
  path: string;
  key: string;
  type: 'atomic' | 'compound' | 'parallel' | 'final' | 'history';
  /** The path of the child that is entered first. */
  initial?: string;
  entry: string[];
  exit: string[];
  /** The names of the work that runs for as long as the state is active. */
  invokes: string[];
  children: ChartState[];
}

export interface ChartTransition {
  /** Unique in its machine, and how traces and coverage name it. */
  id: string;
  source: string;
  /** Empty if the machine stays where it is. */
  targets: string[];
  /** An event's type, `after <delay>`, `<work> done`, `<work> failed`, `done` or `always`. */
  trigger: string;
  guard?: string;
  actions: string[];
}

/** A machine's structure as plain data, from which diagrams are drawn and coverage is counted. */
export interface Chart {
  id: string;
  root: ChartState;
  transitions: ChartTransition[];
}

export function chartOf(machine: AnyStateMachine): Chart {
  const transitions = nodesOf(machine.root).flatMap(transitionsOf).map(describeTransition);
  return { id: machine.id, root: describeState(machine.root), transitions };
}

/** A state node and all that are below it, parents first. */
export function nodesOf(node: AnyStateNode): AnyStateNode[] {
  return [node, ...Object.values(node.states).flatMap(nodesOf)];
}

/** The same for a chart. */
export function statesOf(state: ChartState): ChartState[] {
  return [state, ...state.children.flatMap(statesOf)];
}

export function transitionsOf(node: AnyStateNode): AnyTransitionDefinition[] {
  return [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
}

export function pathOf(node: AnyStateNode): string {
  return node.path.join('.');
}

/** The paths of the innermost active states: one for each parallel region. */
export function leavesOf(value: StateValue | undefined): string[] {
  if (typeof value !== 'object') return value ? [value] : [];
  return Object.entries(value).flatMap(([key, child]) => {
    const below = leavesOf(child);
    return below.length === 0 ? [key] : below.map((leaf) => `${key}.${leaf}`);
  });
}

const transitionIds = new WeakMap<AnyTransitionDefinition, string>();

/** Such as `waiting.forEcho: after showWait`, with `#2` added for a trigger's second branch. */
export function transitionId(transition: AnyTransitionDefinition): string {
  const id = transitionIds.get(transition) ?? nameTransition(transition);
  transitionIds.set(transition, id);
  return id;
}

function nameTransition(transition: AnyTransitionDefinition): string {
  const { source, eventType } = transition;
  const branches = eventType === '' ? source.always : source.transitions.get(eventType);
  const branch = branches?.indexOf(transition) ?? 0;
  const name = `${pathOf(source) || '*'}: ${triggerOf(transition)}`;
  return branch > 0 ? `${name} #${branch + 1}` : name;
}

const OUTCOMES: Record<string, string> = { done: 'done', error: 'failed', snapshot: 'reports' };

function triggerOf(transition: AnyTransitionDefinition): string {
  const { source, eventType } = transition;
  if (eventType === '') return 'always';
  if (!eventType.startsWith('xstate.')) return eventType;
  if ('delay' in transition) return `after ${transition.delay}`;
  if (eventType.startsWith('xstate.done.state.')) return 'done';
  const work = workAround(source).find(({ id }) => eventType.endsWith(`.${id}`));
  return work ? `${work.src} ${OUTCOMES[eventType.split('.')[1]]}` : eventType;
}

/** A state's own work and its ancestors' come first. It may also listen to a parallel region's. */
function workAround(node: AnyStateNode): AnyStateNode['invoke'] {
  if (node.parent) return [...node.invoke, ...workAround(node.parent)];
  return nodesOf(node).flatMap(({ invoke }) => invoke);
}

function describeTransition(transition: AnyTransitionDefinition): ChartTransition {
  return {
    id: transitionId(transition),
    source: pathOf(transition.source),
    targets: transition.target?.map(pathOf) ?? [],
    trigger: triggerOf(transition),
    ...(transition.guard && { guard: guardName(transition.guard) }),
    actions: transition.actions.map(actionName),
  };
}

function describeState(node: AnyStateNode): ChartState {
  const [initial] = node.type === 'compound' ? node.initial.target : [];
  // The node's own lists also hold the actions that XState adds for timers.
  const names = (actions: unknown): string[] => [actions ?? []].flat().map(actionName);
  return {
    path: pathOf(node),
    key: node.key,
    type: node.type,
    ...(initial && { initial: pathOf(initial) }),
    entry: names(node.config.entry),
    exit: names(node.config.exit),
    invokes: node.invoke.map(({ src }) => String(src)),
    children: Object.values(node.states).map(describeState),
  };
}

/** What XState's actions and guards carry, whether they are objects or its own functions. */
interface Named {
  type?: string;
  name?: string;
  event?: { type?: string };
  guards?: unknown[];
  stateValue?: StateValue;
}

export function actionName(action: unknown): string {
  if (typeof action === 'string') return action;
  const { type, name, event } = action as Named;
  const verb = type?.replace('xstate.', '') ?? name ?? 'inline';
  return event?.type ? `${verb} ${event.type}` : verb;
}

function guardName(guard: unknown): string {
  if (typeof guard === 'string') return guard;
  const { type, name, guards, stateValue } = guard as Named;
  if (stateValue) return `in ${leavesOf(stateValue).join(', ').replaceAll('#', '')}`;
  if (!guards) return type ?? 'inline';
  // Bundlers number the names of functions that would clash.
  const operator = name?.replace(/\d+$/, '');
  const operands = guards.map(guardName);
  return operator === 'not' ? `not ${operands[0]}` : operands.join(` ${operator} `);
}
