import { turnReaderMachine } from '../../machines/turn-reader.js';
import { StatechatError, wireRefusal } from '../../model/errors.js';
import { reasonOf } from '../../model/machine-parts.js';
import { defineWalk } from '../walker/walk.js';

const FOLLOWING = { reading: { source: 'following' } } as const;
const LIVE = { reading: { touch: 'live' } } as const;

export const turnReaderWalk = defineWalk(turnReaderMachine, {
  actor: { per: 'turn read apart from its tab', owner: 'client' },
  inputs: [null, 7].map((afterSeq) => ({ chat: 'a', promptId: 'p', afterSeq })),
  events: [{ type: 'close' }],
  work: {
    findStart: {
      done: [3],
      error: ['peer_unreachable', 'internal'].map((reason) => new StatechatError(reason, reason)),
    },
    tab: {
      sends: [
        { type: 'tab.live' },
        { type: 'tab.behind' },
        { type: 'tab.failed', error: wireRefusal('session.not_found', 'The chat was deleted.') },
      ],
    },
  },
  waits: { retry: 2000, giveUp: 120_000 },
  invariants: {
    'it looks for the start only until it knows it, and follows only from there': (step) =>
      !step.did(step.after.context.afterSeq === null ? 'tab' : 'findStart'),
    'the start that was found is the one that it follows from': ({ event, after }) =>
      event.type !== 'xstate.done.actor.findStart' ||
      (after.matches(FOLLOWING) && after.context.afterSeq === event.output),
    'a peer that is away is asked again, and a refusal is not': ({ event, after }) =>
      event.type !== 'xstate.error.actor.findStart' ||
      (reasonOf(event) === 'peer_unreachable'
        ? !after.matches('failed')
        : reasonOf(event) !== 'internal' || after.matches('failed')),
    'it is live exactly when its tab last said so': ({ event, after }) =>
      (event.type !== 'tab.live' && event.type !== 'tab.behind') ||
      after.matches(LIVE) === (event.type === 'tab.live'),
    'the wait to give up starts only at the start, and on falling behind': (step) =>
      step.effects.some(({ name }) => name === 'giveUp') ===
      (step.event.type === 'xstate.init' || step.entered('reading.touch.behind')),
    'that wait ends it, and so does a tab that fails': ({ event, after }) =>
      !(event.type.startsWith('xstate.after.giveUp') || event.type === 'tab.failed') ||
      after.matches('failed'),
    'it has an error exactly if it has failed': ({ after }) =>
      after.matches('failed') === (after.context.error !== null),
    'it can always be closed': ({ event, after }) =>
      event.type !== 'close' || after.matches('closed'),
  },
  resting: ['reading.touch.live'],
});
