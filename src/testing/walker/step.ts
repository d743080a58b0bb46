import {
  type AnyActorScope,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyTransitionDefinition,
  createActor,
  type EventFromLogic,
  fromTransition,
  type InspectionEvent,
  type SnapshotFrom,
  type StateValue,
} from 'xstate';
import { nodesOf, pathOf } from '../../model/trace/chart.js';
import { type Effect, effectOf } from '../../model/trace/effect.js';

/** What XState itself sends: the start, a timer, or the end of invoked work. */
export interface SystemEvent extends AnyEventObject {
  type: `xstate.${string}`;
}

/** One event, run to completion. Invariants judge these. */
export interface Step<M extends AnyStateMachine = AnyStateMachine> {
  /** In the step that starts the machine, this is the same as `after`. */
  before: SnapshotFrom<M>;
  event: EventFromLogic<M> | SystemEvent;
  after: SnapshotFrom<M>;
  /** In the order in which they would run. Stepping performs none of them. */
  effects: Effect[];
  /** Every transition taken, eventless ones included. None means that the event was dropped. */
  transitions: AnyTransitionDefinition[];
  /** Whether the step runs the action, emits or sends the event, or starts the work so named. */
  did(name: string): boolean;
  /** Whether the step ends in the state, given as `a.b`, and did not begin in it. */
  entered(state: string): boolean;
  left(state: string): boolean;
}

const MAX_MICROSTEPS = 1000;
const IDLE_WORK = fromTransition((state) => state, undefined);

/** Steps a machine with its own guards and assignments, while its effects are only noted. */
export class Stepper {
  readonly machine: AnyStateMachine;
  /** Every name that a rule has put to `did`. */
  readonly asked = new Set<string>();
  readonly #scope: AnyActorScope;
  readonly #states: Set<string>;
  #effects: Effect[] = [];
  #transitions: AnyTransitionDefinition[] = [];

  /** Rules may name the states of any machine in `judged`. */
  constructor(machine: AnyStateMachine, judged: readonly AnyStateMachine[] = [machine]) {
    this.#states = new Set(judged.flatMap(({ root }) => nodesOf(root)).map(pathOf));
    const work = Object.keys(machine.implementations.actors).map((name) => [name, IDLE_WORK]);
    this.machine = machine.provide({ actors: Object.fromEntries(work) });
    // Eventless transitions that go round for ever must fail the step, not hang it.
    this.machine.options.maxIterations = MAX_MICROSTEPS;
    // Only inspection tells of eventless transitions.
    const inspect = (event: InspectionEvent): void => {
      if (event.type === '@xstate.microstep') this.#transitions.push(...event._transitions);
    };
    // A machine that is invoked by another sends events to its parent.
    const self = createActor(IDLE_WORK, { parent: createActor(IDLE_WORK, { inspect }) });
    const ignore = (): void => {};
    this.#scope = {
      self,
      id: self.id,
      sessionId: self.sessionId,
      system: self.system,
      logger: ignore,
      defer: ignore,
      emit: ignore,
      stopChild: ignore,
      actionExecutor: ({ type, params }) => {
        const effect = effectOf(type, params);
        if (effect) this.#effects.push(effect);
      },
    };
  }

  start(input: unknown): Step {
    const after = this.machine.getInitialSnapshot(this.#scope, input);
    return this.#finish(undefined, { type: 'xstate.init', input }, after);
  }

  /** A snapshot in mid-life, in which the work of the active states counts as running. */
  resume(value: StateValue, context: unknown): AnyMachineSnapshot {
    const resolved: AnyMachineSnapshot = this.machine.resolveState({ value, context } as never);
    const children = resolved._nodes
      .flatMap((node) => node.invoke)
      .map(({ id, src }) => [id, { src }]);
    const { status } = resolved;
    const persisted = { status, value, context, children: Object.fromEntries(children) };
    return this.machine.restoreSnapshot(persisted as never, this.#scope);
  }

  /** As in a running actor, a guard or an assignment that throws leaves the machine in error. */
  step(before: AnyMachineSnapshot, event: AnyEventObject): Step {
    try {
      return this.#finish(before, event, this.machine.transition(before, event, this.#scope));
    } catch (error) {
      return this.#finish(before, event, { ...before, status: 'error', error, output: undefined });
    }
  }

  #finish(
    before: AnyMachineSnapshot | undefined,
    event: AnyEventObject,
    after: AnyMachineSnapshot,
  ): Step {
    const effects = this.#effects.splice(0);
    const transitions = this.#transitions.splice(0);
    // A machine may pass through a state as it starts.
    const wasIn = (state: string): boolean =>
      before?.matches(state) ??
      transitions.some(({ source }) => `${pathOf(source)}.`.startsWith(`${state}.`));
    return {
      before: before ?? after,
      event,
      after,
      effects,
      transitions,
      did: (name) => {
        this.asked.add(name);
        return effects.some((one) => one.name === name && one.kind !== 'wait');
      },
      entered: (state) => after.matches(this.#known(state)) && !before?.matches(state),
      left: (state) => !after.matches(this.#known(state)) && wasIn(state),
    };
  }

  /** A rule about a state that is misspelt, or has been renamed, would hold for ever. */
  #known(state: string): string {
    if (!this.#states.has(state)) throw new Error(`there is no state "${state}"`);
    return state;
  }
}
