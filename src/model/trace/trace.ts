import type { StateValue } from 'xstate';
import type { JsonObject } from '../json.js';

/** A timer that is running. */
export interface TraceTimer {
  /** The delay's name in the machine. */
  name: string;
  dueAt: number;
}

/** One event that one actor handled, with all that the actor was afterwards. */
export interface TraceStep {
  /** Rises through a trace, with causes before their effects. */
  seq: number;
  at: number;
  /** Unique in its trace, as `name` need not be. */
  actor: string;
  name: string;
  /** The machine's id. */
  machine: string;
  /** The actor that invoked this one. */
  parent?: string;
  /** The client that the actor runs in, if that is not the trace's own process. */
  origin?: string;
  chat?: string;
  /** Redacted. `xstate.init` starts an actor, with its input, and `xstate.stop` stops one. */
  event: JsonObject & { type: string };
  /** The actor that sent the event, if it was another machine. */
  from?: string;
  /** The ids of the transitions taken, as in `chartOf`. */
  transitions: string[];
  /** Set if the actor had no use for the event, as with a stale one. */
  dropped?: true;
  effects: string[];
  state: StateValue;
  /** When the actor came to this state. */
  since: number;
  /** Redacted. */
  context: JsonObject;
  timers: readonly TraceTimer[];
  status: 'active' | 'done' | 'error' | 'stopped';
}

/** What a flight recorder holds. It is plain JSON, with no chat text, file content or token. */
export interface Trace {
  format: 'statechat-trace/1';
  /** The version of statechat that recorded it. */
  version: string;
  savedAt: number;
  /** For each actor that was alive when `steps` begins, the last step before that. */
  checkpoints: TraceStep[];
  steps: TraceStep[];
}

/** Keeps the actors that had to do with a chat, and those that serve all chats. */
export function traceOfChat(trace: Trace, chat: string): Trace {
  const all = [...trace.checkpoints, ...trace.steps];
  const ours = new Set(all.filter((step) => step.chat === chat).map(({ actor }) => actor));
  const others = new Set(all.filter((step) => step.chat !== undefined).map(({ actor }) => actor));
  const keep = ({ actor }: TraceStep): boolean => ours.has(actor) || !others.has(actor);
  return { ...trace, checkpoints: trace.checkpoints.filter(keep), steps: trace.steps.filter(keep) };
}
