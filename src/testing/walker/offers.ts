import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, AnyStateNode } from 'xstate';
import type { Samples, Walk } from './walk.js';

/** An event that the world may send now. */
export interface Offer {
  type: string;
  event: AnyEventObject;
  /** A stale event must be dropped, and the result of invoked work must not be. */
  kind?: 'stale' | 'result';
}

const SAMPLE_ERROR = new Error('a sample failure');

/** Every sample, and every timer and result that the active states are waiting for. */
export function offersTo(walk: Walk, snapshot: AnyMachineSnapshot): Offer[] {
  const draw = <T>(samples: Samples<AnyStateMachine, T> = []): readonly T[] =>
    typeof samples === 'function' ? samples(snapshot) : samples;

  const offer =
    (kind?: Offer['kind']) =>
    (event: AnyEventObject): Offer => ({ type: event.type, event, kind });

  const offersOf = ({ id, src, onDone, onError }: AnyStateNode['invoke'][number]): Offer[] => {
    const { done, error, sends } = walk.work?.[String(src)] ?? {};
    const outputs = draw(done ?? (onDone ? [undefined] : []));
    const errors = draw(error ?? (onError ? [SAMPLE_ERROR] : []));
    const results = [
      ...outputs.map((output) => ({ type: `xstate.done.actor.${id}`, output })),
      ...errors.map((thrown) => ({ type: `xstate.error.actor.${id}`, error: thrown })),
    ];
    return [
      ...results.map(offer(onDone ? 'result' : undefined)),
      ...draw<AnyEventObject>(sends).map(offer()),
    ];
  };

  const nodes: AnyStateNode[] = snapshot._nodes;
  const timers = new Set(nodes.flatMap((node) => node.after).map(({ eventType }) => eventType));
  return [
    ...draw<AnyEventObject>(walk.events).map(offer()),
    ...[...timers].map((type) => offer()({ type })),
    ...nodes.flatMap((node) => node.invoke).flatMap(offersOf),
    ...draw<AnyEventObject>(walk.stale).map(offer('stale')),
  ];
}
