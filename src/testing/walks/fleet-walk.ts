import { type FleetWalkEvent, fleetWalkMachine } from '../../machines/fleet-walk.js';
import { invalidParams } from '../../model/errors.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

type WalkStep = Step<typeof fleetWalkMachine>;

const pageCame = ({ event }: WalkStep): boolean =>
  event.type === 'xstate.done.actor.readPage' || event.type === 'xstate.done.actor.subscribe';
const pageFailed = ({ event }: WalkStep): boolean => event.type === 'xstate.error.actor.readPage';
const cursorOf = ({ event }: WalkStep): unknown =>
  'output' in event ? event.output?.cursor : null;

/** Whether a watch learns in this step that it has missed changes. */
const missed = ({ before, event }: WalkStep): boolean =>
  before.context.live &&
  before.matches('linked') &&
  (event.type === 'link.lost' || event.type === 'watch.lagged');

const pageAskedFor = ({ effects }: WalkStep) =>
  effects.find(({ kind, name }) => kind === 'start' && name === 'readPage')?.detail as
    | { cursor?: string }
    | undefined;

export const fleetWalkWalk = defineWalk(fleetWalkMachine, {
  actor: { per: 'list read', owner: ['client', 'peerLink'] },
  inputs: [
    { live: false, limited: false },
    { live: false, limited: true },
    { live: true, limited: false },
    { live: true, limited: true },
  ],
  events: [{ type: 'cancel' }],
  work: {
    follow: {
      sends: ({ context }): FleetWalkEvent[] =>
        context.live ? [{ type: 'link.lost' }, { type: 'watch.lagged' }] : [{ type: 'link.lost' }],
    },
    subscribe: { done: [{ cursor: null }, { cursor: 'a' }] },
    readPage: {
      done: [{ cursor: null }, { cursor: 'a' }, { cursor: 'b' }],
      error: [invalidParams('list.bad_cursor', 'Bad cursor.'), new Error('Out of order.')],
    },
  },
  invariants: {
    'a pass begins at the start, and whenever a watch has missed changes': (step) =>
      step.did('beginPass') === (step.event.type === 'xstate.init' || missed(step)),
    'a watch that missed changes reads from the first page': (step) =>
      !missed(step) || step.after.context.cursorIds.length === 0,
    'a pass ends exactly when the list has been read through': (step) =>
      step.did('endPass') === (step.entered('linked.watching') || step.entered('done')),
    'a page without a cursor, or any page of a limited read, is the last': (step) =>
      !pageCame(step) ||
      step.did('endPass') === (cursorOf(step) === null || step.before.context.limited),
    'the next page is asked for by the cursor that the last one gave': (step) =>
      !(pageCame(step) && step.did('readPage')) || pageAskedFor(step)?.cursor === cursorOf(step),
    'no cursor is followed twice in a pass': ({ after }) =>
      new Set(after.context.cursorIds).size === after.context.cursorIds.length,
    'a read that is not a watch keeps its place across a drop, and counts the drop': (step) =>
      step.before.context.live ||
      !(step.event.type === 'link.lost' && step.entered('connecting')) ||
      (step.after.context.cursorIds === step.before.context.cursorIds &&
        step.after.context.drops === step.before.context.drops + 1),
    'a watch never gives up for a dropped link, and no other read watches': (step) =>
      step.before.context.live
        ? !(step.event.type === 'link.lost' && step.entered('failed'))
        : !step.did('subscribe') && !step.entered('linked.watching'),
    'a refused cursor starts the pass again, once': (step) =>
      !(pageFailed(step) && step.did('readPage')) ||
      (!step.before.context.restarted &&
        step.after.context.restarted &&
        pageAskedFor(step)?.cursor === undefined),
    'a walk has an error exactly when it has failed': ({ after }) =>
      after.matches('failed') === (after.context.error !== null),
  },
  resting: ['linked.watching'],
});
