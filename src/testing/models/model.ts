import { createTestModel } from '@xstate/test';
import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, SnapshotFrom } from 'xstate';
import { messageOf } from '../../model/errors.js';
import type { Trace } from '../../model/trace/trace.js';
import { textOf } from '../walker/text-of.js';
import { World, type WorldOptions } from '../world/world.js';
import { Stage } from './stage.js';
import { bareUi, type StartUi } from './ui-driver.js';

/** How one path of a model is played against the real system, and judged. */
export interface Play<M extends AnyStateMachine> {
  /** What each of the model's events does. It is given the model's state after the event. */
  events: Record<string, (after: SnapshotFrom<M>) => unknown>;
  /** Throws unless the system is as the model says. It runs at the start and after each event. */
  check(now: SnapshotFrom<M>): unknown;
}

/** A small statechart of what a person does and sees, which knows nothing of our machines. */
export interface Model<M extends AnyStateMachine = AnyStateMachine> {
  name: string;
  /** Its events carry no data, and its actions are all `assign`. */
  machine: M;
  /** Sets the scene in a fresh world. */
  begin(stage: Stage): Promise<Play<M>>;
}

export function defineModel<M extends AnyStateMachine>(model: Model<M>): Model {
  return model as unknown as Model;
}

export interface RunOptions extends WorldOptions {
  /** The UI to play on. By default, the client's own views. */
  ui?: StartUi;
  /**
   * For a UI that follows in real time, such as a browser: how long a check may take to pass. Each
   * call to the driver gets this long too, and 4 s more.
   */
  patienceMs?: number;
}

export interface ModelPath {
  /** Its events, in order. */
  name: string;
  /** Rejects with a `ModelFailure`. */
  run(options?: RunOptions): Promise<void>;
}

/** Says which path or schedule failed and how, and carries the trace of all the actors in it. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';
  readonly #trace: Trace;

  constructor(where: string, cause: unknown, trace: Trace) {
    super(`${where}\n${messageOf(cause)}`, { cause });
    this.#trace = trace;
  }

  /** `JSON.stringify` makes a file of it for `statechat replay`. */
  get trace(): Trace {
    return this.#trace;
  }
}

const situationOf = ({ value, context }: AnyMachineSnapshot): string => textOf([value, context]);

/** Paths that between them take every event in every state of a model; or an even sample of those. */
export function pathsOf(model: Model, { atMost = Number.POSITIVE_INFINITY } = {}): ModelPath[] {
  const events = model.machine.events.map((type: string) => ({ type }));
  const paths = createTestModel(model.machine).getShortestPaths({
    events: (now: AnyMachineSnapshot) =>
      now.status === 'active' ? events.filter((event: AnyEventObject) => now.can(event)) : [],
    // Each way into a state counts as a state, or only the shortest would be taken.
    serializeState: (
      now: AnyMachineSnapshot,
      event?: AnyEventObject,
      before?: AnyMachineSnapshot,
    ) => `${before && situationOf(before)} ${event?.type} ${situationOf(now)}`,
  });
  const stride = Math.max(1, paths.length / atMost);
  return paths
    .filter((_, index) => index % stride < 1)
    .map(({ steps }) => ({
      name: steps
        .slice(1)
        .map(({ event }) => event.type)
        .join(', '),
      run: (options = {}) => play(model, steps, options),
    }));
}

async function play(
  model: Model,
  steps: { event: AnyEventObject; state: AnyMachineSnapshot }[],
  { ui = bareUi, patienceMs = 0, onStep }: RunOptions,
): Promise<void> {
  const world = new World({ onStep });
  const stage = new Stage(world, await world.startDaemon(), ui, patienceMs);
  const done: string[] = [];
  try {
    const { events, check } = await model.begin(stage);
    for (const { event, state } of steps) {
      if (event.type !== 'xstate.init') {
        done.push(event.type);
        const act = events[event.type];
        if (!act) throw new Error(`The model has no play for the event ${event.type}.`);
        await act(state);
      }
      await stage.eventually(() => check(state));
    }
    await stage.close();
    await stage.eventually(() => world.checkNothingLeft());
    world.checkTrace();
  } catch (error) {
    // A UI that has gone wrong may fail to close too, and the first fault is the one to tell.
    await stage.close().catch(() => {});
    const where = `The model "${model.name}" failed after: ${done.join(', ') || 'its start'}`;
    throw new ModelFailure(where, error, world.recorder.trace());
  }
}
