import { dequal } from 'dequal';
import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from 'xstate';
import { messageOf } from '../../model/errors.js';
import { leavesOf } from '../../model/trace/chart.js';
import { effectLabel } from '../../model/trace/effect.js';
import { parseTrace } from '../../model/trace/parse-trace.js';
import { redact, revive } from '../../model/trace/redact.js';
import type { TraceStep } from '../../model/trace/trace.js';
import { brokenInvariant, brokenRule } from '../walker/judge.js';
import { type Step, Stepper } from '../walker/step.js';
import type { Walk } from '../walker/walk.js';
import { walks as productionWalks } from '../walks/index.js';

/** A step as today's machine takes it, beside what was recorded. */
export interface ReplayedStep extends Step {
  recorded: TraceStep;
}

export interface ReplayOptions {
  /** Your own rules, each named by a sentence. They are judged as a walk's invariants are. */
  assertions?: Record<string, (step: ReplayedStep) => unknown>;
  /** The machines to replay on, with their invariants. By default statechat's own. */
  walks?: readonly Walk[];
}

export interface Finding {
  /** Names the step, the actor, the event and what is wrong. */
  message: string;
  step: TraceStep;
}

export interface ReplayResult {
  steps: number;
  actors: number;
  /** The first step that breaks an invariant or an assertion. */
  broken?: Finding;
  /** The first step that today's machine takes otherwise than the recorded one did. */
  differs?: Finding;
}

/**
 * Feeds a trace's events, timers and invoked results to today's machines, each from its start or
 * its checkpoint. After a difference it goes on with today's state, so a fixed machine differs
 * from the trace of its bug and breaks nothing.
 */
export function replayTrace(json: unknown, options: ReplayOptions = {}): ReplayResult {
  const { assertions = {}, walks = productionWalks } = options;
  const trace = parseTrace(json);
  const players = playersOf(walks);
  const snapshots = new Map<string, AnyMachineSnapshot>();
  const result: ReplayResult = { steps: 0, actors: 0 };

  const find = (kind: 'broken' | 'differs', step: TraceStep, problem?: string): void => {
    if (!problem) return;
    const message = `step ${step.seq}, ${step.name} on ${step.event.type}: ${problem}`;
    result[kind] ??= { message, step };
  };

  for (const recorded of [...trace.checkpoints, ...trace.steps]) {
    const player = players.get(recorded.machine);
    const before = snapshots.get(recorded.actor);
    if (!player) {
      find('differs', recorded, `there is no ${recorded.machine} machine today`);
    } else if (!before && recorded.event.type !== 'xstate.init') {
      try {
        snapshots.set(recorded.actor, player.resume(recorded));
      } catch (error) {
        find('differs', recorded, `its checkpoint does not fit: ${messageOf(error)}`);
      }
    } else if (!before || awaits(before, recorded.event)) {
      const step = player.play(before, recorded);
      snapshots.set(recorded.actor, step.after);
      result.steps++;
      const broken = brokenRule(player.walk, step) ?? brokenInvariant(assertions, step);
      find('broken', recorded, broken);
      find('differs', recorded, differenceOf(step));
    }
  }
  return { ...result, actors: snapshots.size };
}

const casts = new WeakMap<readonly Walk[], Map<string, Player>>();

/** Kept between replays, because building the machines costs more than a short trace does. */
function playersOf(walks: readonly Walk[]): Map<string, Player> {
  const machines = walks.map(({ machine }) => machine);
  const players =
    casts.get(walks) ?? new Map(walks.map((walk) => [walk.machine.id, new Player(walk, machines)]));
  casts.set(walks, players);
  return players;
}

class Player {
  readonly #stepper: Stepper;

  constructor(
    readonly walk: Walk,
    all: readonly AnyStateMachine[],
  ) {
    this.#stepper = new Stepper(walk.machine, all);
  }

  resume({ state, context }: TraceStep): AnyMachineSnapshot {
    return this.#stepper.resume(state, revive(context));
  }

  play(before: AnyMachineSnapshot | undefined, recorded: TraceStep): ReplayedStep {
    const event = revive(recorded.event) as AnyEventObject;
    const step = before ? this.#stepper.step(before, event) : this.#stepper.start(event.input);
    return { ...step, recorded };
  }
}

/** Once today's machine has gone another way, it may have ended, or not have started some work. */
function awaits(snapshot: AnyMachineSnapshot, { type }: AnyEventObject): boolean {
  const work = /^xstate\.(?:done|error)\.actor\.(.*)/.exec(type)?.[1];
  if (snapshot.status !== 'active' || type === 'xstate.stop') return false;
  return work === undefined || work in snapshot.children;
}

function differenceOf({ after, effects, recorded }: ReplayedStep): string | undefined {
  const aspects: [string, unknown, unknown][] = [
    ['state', leavesOf(recorded.state).sort(), leavesOf(after.value).sort()],
    ['status', recorded.status, after.status],
    ['effects', recorded.effects, effects.map(effectLabel)],
  ];
  const context = redact(after.context).value;
  for (const field of new Set([...Object.keys(context), ...Object.keys(recorded.context)])) {
    aspects.push([`context.${field}`, recorded.context[field], context[field]]);
  }
  const [name, then, now] = aspects.find(([, then, now]) => !dequal(then, now)) ?? [];
  return name && `${name} was ${JSON.stringify(then)}, and today is ${JSON.stringify(now)}`;
}
