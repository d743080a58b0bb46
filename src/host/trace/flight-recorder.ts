import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot, InspectionEvent } from 'xstate';
import type { Runtime } from '../../actors/runtime.js';
import { transitionId } from '../../model/trace/chart.js';
import type { TraceStep } from '../../model/trace/trace.js';
import { TraceLog } from './trace-log.js';
import { TrackedActor } from './tracked-actor.js';

/** A step's place in the log, taken when it begins. */
interface Place {
  actor: TrackedActor;
  finished?: { step: TraceStep; chars: number };
}

const STOP = { type: 'xstate.stop' };

/** Turns what XState's inspection tells of machine actors into a bounded log of steps. */
export class FlightRecorder extends TraceLog {
  readonly #runtime: Runtime;
  readonly #actors = new Map<unknown, TrackedActor>();
  readonly #unstarted = new WeakMap<object, TrackedActor>();
  /** A step ends after the steps that its effects set off, but is logged before them. */
  readonly #places: Place[] = [];

  /** `runtime.inspect`, if there is one, is told all that the recorder is. */
  constructor(runtime: Runtime) {
    super(runtime);
    this.#runtime = runtime;
  }

  /** An XState `inspect` observer. It never throws into the actor that it observes. */
  readonly inspect = (event: InspectionEvent): void => {
    try {
      this.#observe(event);
      this.#runtime.inspect?.(event);
    } catch (error) {
      this.#runtime.onError(error);
    }
  };

  #observe(event: InspectionEvent): void {
    const ref = event.actorRef as AnyActorRef;
    if (event.type === '@xstate.actor') this.#meet(ref);
    if (event.type === '@xstate.event' && event.event.type === 'xstate.init') this.#start(ref);
    const actor = this.#actors.get(ref);
    if (event.type === '@xstate.microstep') {
      // An actor takes its first eventless transitions while it is being created.
      const stepping = actor ?? this.#unstarted.get(ref);
      for (const transition of event._transitions) {
        stepping?.transitions.push(transitionId(transition));
      }
    }
    if (!actor) return;
    if (event.type === '@xstate.event') {
      const sender = event.sourceRef === ref ? undefined : this.#actors.get(event.sourceRef);
      actor.mailbox.push({ event: event.event, from: sender?.ref.sessionId });
    } else if (event.type === '@xstate.snapshot') {
      this.#finish(actor, event.event, event.snapshot as AnyMachineSnapshot);
    } else {
      this.#placeOf(actor);
      if (event.type !== '@xstate.action') return;
      actor.noteAction(event.action.type, event.action.params, this.#runtime.clock.now());
    }
  }

  #meet(ref: AnyActorRef): void {
    const { logic } = ref as { logic?: { id: string; root?: unknown } };
    if (!logic?.root) return;
    const parent =
      ref._parent && (this.#actors.get(ref._parent) ?? this.#unstarted.get(ref._parent));
    this.#unstarted.set(ref, new TrackedActor(ref, logic.id, parent));
  }

  #start(ref: AnyActorRef): void {
    const actor = this.#unstarted.get(ref);
    if (!actor) return;
    this.#unstarted.delete(ref);
    this.#actors.set(ref, actor);
    this.#placeOf(actor);
    // Inspection says nothing of a step that throws.
    ref.subscribe({ error: () => this.#fail(actor) });
  }

  #fail(actor: TrackedActor): void {
    const event = actor.mailbox[0]?.event ?? STOP;
    this.#finish(actor, event, actor.ref.getSnapshot());
    // XState leaves the children of a failed actor as they are, and they will never say more.
    for (const child of this.#actors.values()) {
      if (child.parent !== actor) continue;
      this.#finish(child, STOP, { ...child.ref.getSnapshot(), status: 'stopped' });
    }
  }

  #placeOf(actor: TrackedActor): Place {
    let place = this.#places.findLast((one) => one.actor === actor && !one.finished);
    if (!place) {
      place = { actor };
      this.#places.push(place);
    }
    return place;
  }

  #finish(actor: TrackedActor, event: AnyEventObject, snapshot: AnyMachineSnapshot): void {
    if (snapshot.status !== 'active') this.#actors.delete(actor.ref);
    this.#placeOf(actor).finished = actor.finish(event, snapshot, this.#runtime.clock.now());
    for (let next = this.#places[0]?.finished; next; next = this.#places[0]?.finished) {
      this.#places.shift();
      this.add(next.step, next.chars);
    }
  }
}
