import {
  type Actor,
  type ActorOptions,
  type AnyActorLogic,
  createActor,
  type EventFromLogic,
  type InputFrom,
  type InspectionEvent,
  type Observer,
  type SnapshotFrom,
  toObserver,
} from 'xstate';

/** Time as actors see it. Tests pass a simulated one. */
export interface Clock {
  now(): number;
  setTimeout(callback: () => void, delayMs: number): unknown;
  clearTimeout(timer: unknown): void;
}

/** What every actor of one hub or client shares. */
export interface Runtime {
  clock: Clock;
  inspect?(event: InspectionEvent): void;
  /** Told of a failure that has no caller to go to, such as a subscriber that threw. */
  onError(error: unknown): void;
}

/** A runtime as an embedder gives it. */
export interface RuntimeOptions extends Partial<Omit<Runtime, 'inspect'>> {
  /** XState's own option: a function, or an observer such as @statelyai/inspect gives. */
  inspect?: Runtime['inspect'] | Observer<InspectionEvent>;
}

export function runtimeOf({
  clock = systemClock,
  inspect,
  onError = console.error,
}: RuntimeOptions): Runtime {
  return { clock, onError, inspect: inspect && toObserver(inspect).next };
}

export const systemClock: Clock = {
  now: () => Date.now(),
  setTimeout: (callback, delayMs) => setTimeout(callback, delayMs),
  clearTimeout: (timer) => clearTimeout(timer as ReturnType<typeof setTimeout>),
};

export interface RootActorOptions<L extends AnyActorLogic> {
  /** `<machine id>:<what it is for>`, which is how the inspector and traces name it. */
  id: string;
  input: InputFrom<L>;
  /** Called once when the actor ends in any way. An errored actor runs no cleanup of its own. */
  onEnd?(error?: unknown): void;
}

/** Creates an actor, not yet started, whose failure reaches its owner and nothing else. */
export function rootActor<L extends AnyActorLogic>(
  runtime: Runtime,
  logic: L,
  { id, input, onEnd }: RootActorOptions<L>,
): Actor<L> {
  const options = { id, input, clock: runtime.clock, inspect: runtime.inspect };
  const actor = createActor<AnyActorLogic>(logic, options as ActorOptions<AnyActorLogic>);
  actor.subscribe({
    complete: () => onEnd?.(),
    error: (error) => {
      runtime.onError(error);
      onEnd?.(error);
    },
  });
  return actor as Actor<L>;
}

/** Follows a root actor's snapshots. Its failure has gone to its owner, and is not raised again. */
export function observe<L extends AnyActorLogic>(
  actor: Actor<L>,
  next: (snapshot: SnapshotFrom<L>) => void,
): void {
  actor.subscribe({ next, error: () => {} });
}

/** Sends an event that may come after the actor has ended, which XState would warn of. */
export function sendIfActive<L extends AnyActorLogic>(
  actor: Actor<L>,
  event: EventFromLogic<L>,
): void {
  if ((actor as Actor<AnyActorLogic>).getSnapshot().status === 'active') actor.send(event);
}
