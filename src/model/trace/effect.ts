import type { AnyEventObject } from 'xstate';

/** Something that a step asks of the world. */
export interface Effect {
  /** `action`: a named action. `start`: invoked work begins. `wait`: a timer is armed. */
  kind: 'action' | 'emit' | 'send' | 'start' | 'wait';
  /** The action's, work's or delay's name, or the event's type. */
  name: string;
  /** The action's params, the event, the work's input, or the wait in milliseconds. */
  detail: unknown;
}

/** The params of XState's own actions, once resolved. */
interface BuiltIn {
  event: AnyEventObject;
  src: string;
  input: unknown;
  delay?: number;
}

/** Reads an action as XState executes it. Its own bookkeeping is no effect. */
export function effectOf(type: string, params: unknown): Effect | undefined {
  const builtIn = params as BuiltIn;
  switch (type) {
    case 'xstate.emit':
      return { kind: 'emit', name: builtIn.event.type, detail: builtIn.event };
    case 'xstate.sendTo':
      return { kind: 'send', name: builtIn.event.type, detail: builtIn.event };
    case 'xstate.spawnChild':
      return { kind: 'start', name: builtIn.src, detail: builtIn.input };
    case 'xstate.raise': {
      if (builtIn.delay === undefined) return undefined;
      // A timer's event is `xstate.after.<delay>.<state>`.
      const name = builtIn.event.type.split('.')[2] ?? builtIn.event.type;
      return { kind: 'wait', name, detail: builtIn.delay };
    }
    default:
      return type.startsWith('xstate.')
        ? undefined
        : { kind: 'action', name: type, detail: params };
  }
}

/** An effect in a few words, with none of its data. */
export function effectLabel({ kind, name, detail }: Effect): string {
  if (kind === 'action') return name;
  return kind === 'wait' ? `wait ${name} ${detail} ms` : `${kind} ${name}`;
}
