import type { AnyStateMachine, ContextFrom, EventFromLogic, InputFrom, SnapshotFrom } from 'xstate';
import type { Step } from './step.js';

/** Samples, either fixed or chosen for the snapshot that they will be offered to. */
export type Samples<M extends AnyStateMachine, T> =
  readonly T[] | ((snapshot: SnapshotFrom<M>) => readonly T[]);

/** What one piece of invoked work may do while its state is active. */
export interface WorkSamples<M extends AnyStateMachine> {
  /** Its outputs. By default `undefined`, if the state has an `onDone`. */
  done?: Samples<M, unknown>;
  /** What it throws. By default one plain error, if the state has an `onError`. */
  error?: Samples<M, unknown>;
  /** Events that it sends back. */
  sends?: Samples<M, EventFromLogic<M>>;
}

/** Rules, each named by a sentence. One is broken if it throws, or returns anything falsy but undefined. */
export type Invariants<M extends AnyStateMachine = AnyStateMachine> = Record<
  string,
  (step: Step<M>) => unknown
>;

/** The world that a machine lives in, and what must hold there, stated apart from the machine. */
export interface WalkOptions<M extends AnyStateMachine> {
  /** For the actor tree: what there is one of these for, and what or which machines own it. */
  actor: { per: string; owner: string | readonly string[] };
  inputs: readonly InputFrom<M>[];
  /** Offered in every state, whether or not the state listens. Timers need no samples. */
  events: Samples<M, EventFromLogic<M>>;
  /** Events of another chat, or that come too late. They must change nothing and do nothing. */
  stale?: Samples<M, EventFromLogic<M>>;
  /** By the name in `invoke.src`. */
  work?: Record<string, WorkSamples<M>>;
  /** Each delay in milliseconds, or its least and most, as the docs promise it. */
  waits?: Record<string, number | readonly [number, number]>;
  /** The walk goes no further from a context for which this is false. */
  within?(context: ContextFrom<M>): boolean;
  /** What tells two contexts apart. By default all of it. Use it to cap a counter. */
  identity?(context: ContextFrom<M>): unknown;
  /** Replay checks these on real traces too, so they must not depend on the samples. */
  invariants: Invariants<M>;
  /** States, as `a.b`, in which the machine may stay for good. Final states need no listing. */
  resting: readonly (string | ((snapshot: SnapshotFrom<M>) => boolean))[];
}

export interface Walk<M extends AnyStateMachine = AnyStateMachine> extends WalkOptions<M> {
  machine: M;
}

/** Declares how to walk a machine. The types are checked here, so that walks fit in one list. */
export function defineWalk<M extends AnyStateMachine>(machine: M, options: WalkOptions<M>): Walk {
  return { ...options, machine } as unknown as Walk;
}
