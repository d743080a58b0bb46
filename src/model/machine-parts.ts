import { fromPromise } from 'xstate';
import { toWireError, type WireError } from './errors.js';

/** Stands for an action or callback that a machine names and src/actors provides. */
export const provided = (): void => {};

/** The same for invoked work. Until it is provided, it never ends. */
export const work = <Output = void, Input = unknown>() =>
  fromPromise<Output, Input>(() => new Promise(provided));

/** As an action's or a guard's params: what invoked work threw, as plain data. */
export function thrown({ event }: { event: { error: unknown } }): { error: WireError } {
  return { error: toWireError(event.error) };
}

/** The error in an event, whether it was sent to the machine or thrown by invoked work. */
export function errorOf(event: object): WireError {
  const { type, error } = event as { type: string; error: unknown };
  return type.startsWith('xstate.') ? toWireError(error) : (error as WireError);
}

/** The reason of that error. */
export const reasonOf = (event: object): string => errorOf(event).data?.reason ?? '';
