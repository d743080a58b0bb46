import { dequal } from 'dequal/lite';
import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot, StateValue } from 'xstate';
import { effectLabel, effectOf } from '../../model/trace/effect.js';
import { type Redacted, redact } from '../../model/trace/redact.js';
import type { TraceStep, TraceTimer } from '../../model/trace/trace.js';

/** About what a step's own fields take as JSON, and what each transition or effect adds. */
const STEP_CHARS = 256;
const LABEL_CHARS = 32;

/** What the recorder knows of one machine actor, from which it makes that actor's steps. */
export class TrackedActor {
  /** Sent and not yet handled, oldest first. */
  readonly mailbox: { event: AnyEventObject; from: string | undefined }[] = [];
  /** Of the step under way. */
  transitions: string[] = [];
  #effects: string[] = [];
  #timers = new Map<string, TraceTimer>();
  #context: (Redacted & { source: unknown }) | undefined;
  #last: { state: StateValue; since: number } | undefined;

  constructor(
    readonly ref: AnyActorRef,
    readonly machine: string,
    readonly parent: TrackedActor | undefined,
  ) {}

  get chat(): string | undefined {
    const { chat, chatId, sessionId } = this.ref.getSnapshot().context ?? {};
    const own: unknown = chat ?? chatId ?? sessionId;
    return typeof own === 'string' ? own : this.parent?.chat;
  }

  noteAction(type: string, params: unknown, now: number): void {
    if (type === 'xstate.cancel') this.#timers.delete((params as { sendId: string }).sendId);
    const effect = effectOf(type, params);
    if (!effect) return;
    this.#effects.push(effectLabel(effect));
    if (effect.kind !== 'wait') return;
    const timer = { name: effect.name, dueAt: now + (effect.detail as number) };
    this.#timers.set((params as { id: string }).id, timer);
  }

  /** Ends the step under way. */
  finish(
    event: AnyEventObject,
    snapshot: AnyMachineSnapshot,
    at: number,
  ): { step: TraceStep; chars: number } {
    const { value: state, status } = snapshot;
    const letter = this.mailbox.findIndex(
      (sent) => sent.event === event || sent.event.type === event.type,
    );
    const from = letter < 0 ? undefined : this.mailbox.splice(letter, 1)[0]?.from;
    this.#timers.delete(event.type);
    if (status !== 'active') this.#timers.clear();

    if (!this.#context || this.#context.source !== snapshot.context) {
      this.#context = { ...redact(snapshot.context), source: snapshot.context };
    }
    const context = this.#context.value;
    const since = this.#last && dequal(this.#last.state, state) ? this.#last.since : at;
    const dropped = this.#last && status === 'active' && this.transitions.length === 0;
    this.#last = { state, since };

    const redacted = redact(event);
    // An invoked result's type holds a state's id, which redaction need not judge.
    redacted.value.type = event.type;
    const step: TraceStep = {
      seq: 0,
      at,
      actor: this.ref.sessionId,
      name: this.ref.id,
      machine: this.machine,
      parent: this.parent?.ref.sessionId,
      chat: this.chat,
      event: redacted.value as TraceStep['event'],
      from,
      transitions: this.transitions,
      dropped: dropped || undefined,
      effects: this.#effects,
      state: state ?? {},
      since,
      context,
      timers: [...this.#timers.values()],
      status,
    };
    const labels = this.transitions.length + this.#effects.length;
    this.transitions = [];
    this.#effects = [];
    return {
      step,
      chars: STEP_CHARS + LABEL_CHARS * labels + redacted.chars + this.#context.chars,
    };
  }
}
