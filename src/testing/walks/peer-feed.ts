import { dequal } from 'dequal';
import { type PeerFeedEvent, peerFeedMachine } from '../../machines/peer-feed.js';
import { StatechatError } from '../../model/errors.js';
import { reasonOf } from '../../model/machine-parts.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

const INTERESTS = ['none', 'hidden', 'visible'] as const;
const ATTACHED = 'xstate.done.actor.attach';

const LINKED = { open: { attachment: 'linked' } } as const;
const SETTLED = { open: { attachment: { linked: 'settled' } } } as const;
const FLOWING = { open: { records: 'flowing' } } as const;
const AFTER_GAP = { open: { records: 'heldAfterGap' } } as const;

const isAnswer = ({ event }: Step<typeof peerFeedMachine>): boolean =>
  event.type.startsWith('xstate.done.actor.');

const beginsFlowing = ({ before, event }: Step<typeof peerFeedMachine>): boolean =>
  event.type === ATTACHED && !before.matches(FLOWING);

/** Records that an answered attach lets flow may be held again within the same step. */
const stopsFlowing = ({ before, event, after }: Step<typeof peerFeedMachine>): boolean =>
  (before.matches(FLOWING) || event.type === ATTACHED) && !after.matches(FLOWING);

export const peerFeedWalk = defineWalk(peerFeedMachine, {
  actor: { per: 'followed chat of a peer', owner: 'hub' },
  inputs: INTERESTS.flatMap((interest) =>
    [true, false].map((beginsLinked) => ({ chat: 'lab/a', interest, beginsLinked })),
  ),
  events: (snapshot): PeerFeedEvent[] => [
    ...INTERESTS.map((interest) => ({ type: 'interest.changed', interest }) as const),
    { type: snapshot.matches(LINKED) ? 'link.lost' : 'link.opened' },
    { type: 'records.missed' },
    { type: 'chat.gone' },
  ],
  work: {
    attach: {
      error: ['session.not_found', 'internal'].map((reason) => new StatechatError(reason, reason)),
    },
  },
  invariants: {
    'the peer is asked only over a link, and never while a request is unanswered': (step) =>
      !(step.did('attach') || step.did('detach')) ||
      (step.event.type === 'xstate.init'
        ? step.after.context.beginsLinked
        : step.event.type === 'link.opened' || isAnswer(step) || step.before.matches(SETTLED)),
    'interest is noted': ({ event, after }) =>
      event.type !== 'interest.changed' || after.context.interest === event.interest,
    'it attaches only for followers, and detaches only without': (step) =>
      !step.did(step.after.context.interest === 'none' ? 'attach' : 'detach'),
    'an attach says that a person is looking exactly if one is': ({ effects, after }) =>
      effects.every(
        ({ name, detail }) =>
          name !== 'attach' || dequal(detail, { visible: after.context.interest === 'visible' }),
      ),
    'with no request open, the peer knows what the followers need and their records flow': ({
      after,
    }) =>
      !after.matches(SETTLED) ||
      (after.context.told === after.context.interest && after.matches(FLOWING)),
    'a new link knows nothing, and is attached to at once': (step) =>
      (step.after.matches(LINKED) ||
        step.after.status === 'done' ||
        step.after.context.told === null) &&
      (step.event.type !== 'link.opened' || step.did('attach')),
    'records flow only while the peer is known to be sending all of them': ({ after }) =>
      !after.matches(FLOWING) || (after.context.told !== null && after.context.told !== 'none'),
    'only an answered attach lets records flow': (step) =>
      !step.entered('open.records.flowing') || step.event.type === ATTACHED,
    'what has arrived is passed on as records begin to flow and as they stop, and at no other time':
      (step) =>
        step.effects.filter(({ name }) => name === 'passOn').length ===
        [beginsFlowing(step), stopsFlowing(step)].filter(Boolean).length,
    'a lost link, or a miss while records flow, leaves a gap': ({ event, before, after }) =>
      !(
        event.type === 'link.lost' ||
        (event.type === 'records.missed' && before.matches(FLOWING))
      ) ||
      after.status === 'done' ||
      after.matches(AFTER_GAP),
    'a miss during an attach is a gap too, and takes another attach': (step) =>
      step.event.type !== ATTACHED ||
      step.before.context.told !== null ||
      (step.after.matches(AFTER_GAP) && (step.did('attach') || step.did('detach'))),
    'a gap is announced when the link goes, and when the attach after a gap is answered': (step) =>
      step.did('announceGap') ===
      ((step.event.type === 'link.lost' && step.before.matches(FLOWING)) ||
        (step.event.type === ATTACHED && step.before.matches(AFTER_GAP))),
    'it is released only with no follower, and no attach left at the peer': (step) =>
      !step.entered('released') ||
      (step.after.context.interest === 'none' &&
        (step.event.type === 'xstate.done.actor.detach' ||
          step.event.type === 'link.lost' ||
          !step.before.matches(LINKED))),
    'without a link or a follower it does not stay': ({ after }) =>
      after.status === 'done' || after.matches(LINKED) || after.context.interest !== 'none',
    'it is gone exactly when told so, or when an attach finds no such chat': ({ event, after }) =>
      after.matches('gone') ===
      (event.type === 'chat.gone' ||
        (event.type === 'xstate.error.actor.attach' && reasonOf(event) === 'session.not_found')),
    'any other refusal fails it, with that reason': ({ event, after }) =>
      !event.type.startsWith('xstate.error.actor.') ||
      after.matches('gone') ||
      (after.matches('failed') && (after.context.error?.data?.reason ?? '') === reasonOf(event)),
    'a failure has its reason, and a chat that is gone is no failure': ({ after }) =>
      after.matches('failed') === (after.context.error !== null) &&
      after.context.error?.data?.reason !== 'session.not_found',
  },
  resting: ['open.attachment.linked.settled'],
});
