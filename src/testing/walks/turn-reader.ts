import { dequal } from 'dequal';
import { turnReaderMachine } from '../../machines/turn-reader.js';
import { StatechatError, wireRefusal } from '../../model/errors.js';
import { reasonOf } from '../../model/machine-parts.js';
import { defineWalk } from '../walker/walk.js';

const FOLLOWING = { reading: { source: 'following' } } as const;
const WAITING = { reading: { source: 'waitingForPeer' } } as const;
const LIVE = { reading: { touch: 'live' } } as const;

const PEER_IS_AWAY = ['peer_unreachable', 'peer_disconnected', 'hub.closing'];

export const turnReaderWalk = defineWalk(turnReaderMachine, {
  actor: { per: 'turn read apart from its tab', owner: 'client' },
  inputs: [null, 7].map((afterSeq) => ({ chat: 'a', promptId: 'p', afterSeq })),
  events: [{ type: 'close' }],
  work: {
    findStart: {
      done: [3],
      error: [...PEER_IS_AWAY, 'internal'].map((reason) => new StatechatError(reason, reason)),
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
    'its tab reads on from exactly that start': ({ effects, after: { context } }) =>
      effects.every(
        ({ name, detail }) => name !== 'tab' || dequal(detail, { afterSeq: context.afterSeq }),
      ),
    'a peer that is away is asked again, and a refusal is not': ({ event, after }) =>
      event.type !== 'xstate.error.actor.findStart' ||
      after.matches(PEER_IS_AWAY.includes(reasonOf(event)) ? WAITING : 'failed'),
    'the wait for a peer ends in another search': (step) =>
      !step.event.type.startsWith('xstate.after.retry') || step.did('findStart'),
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
    'it fails with the reason that it was given, or else because it is out of touch': (step) =>
      !step.entered('failed') ||
      (step.after.context.error?.data?.reason ?? '') ===
        ('error' in step.event ? reasonOf(step.event) : 'prompt.outcome_unseen'),
    'it is closed exactly when it is told to close': ({ event, after }) =>
      after.matches('closed') === (event.type === 'close'),
  },
  resting: ['reading.touch.live'],
});
