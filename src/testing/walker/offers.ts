import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, AnyStateNode } from 'xstate';
import type { Samples, Walk } from './walk.js';

/** An event that the world may send now. */
export interface Offer {
  type: string;
  event: AnyEventObject;
  stale?: true;
}

const SAMPLE_ERROR = new Error('a sample failure');

/** Every sample, and every timer and result that the active states are waiting for. */
export function offersTo(walk: Walk, snapshot: AnyMachineSnapshot): Offer[] {
  const draw = <T>(samples: Samples<AnyStateMachine, T> = []): readonly T[] =>
    typeof samples === 'function' ? samples(snapshot) : samples;

  const resultsOf = ({ id, src, onDone, onError }: AnyStateNode['invoke'][number]) => {
    const { done, error, sends } = walk.work?.[String(src)] ?? {};
    return [
      ...draw(done ?? (onDone ? [undefined] : [])).map((output) => ({
        type: `xstate.done.actor.${id}`,
        output,
      })),
      ...draw(error ?? (onError ? [SAMPLE_ERROR] : [])).map((thrown) => ({
        type: `xstate.error.actor.${id}`,
        error: thrown,
      })),
      ...draw<AnyEventObject>(sends),
    ];
  };

  const nodes: AnyStateNode[] = snapshot._nodes;
  const timers = new Set(nodes.flatMap((node) => node.after).map(({ eventType }) => eventType));
  const events = [
    ...draw<AnyEventObject>(walk.events),
    ...[...timers].map((type) => ({ type })),
    ...nodes.flatMap((node) => node.invoke).flatMap(resultsOf),
  ];
  return [
    ...events.map((event) => ({ type: event.type, event })),
    ...draw<AnyEventObject>(walk.stale).map(
      (event): Offer => ({ type: event.type, event, stale: true }),
    ),
  ];
}
