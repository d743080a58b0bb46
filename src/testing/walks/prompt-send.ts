import { isInDoubt, type PromptSendEvent, promptSendMachine } from '../../machines/prompt-send.js';
import { StatechatError, toWireError } from '../../model/errors.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

type SendStep = Step<typeof promptSendMachine>;

const REASONS = ['queue.full', 'peer_unreachable', 'peer_disconnected', 'session.view_only'];
const ERRORS = REASONS.map((reason) => new StatechatError(reason, reason));

const is = ({ event }: SendStep, ...types: string[]): boolean => types.includes(event.type);
const waitedFor = ({ event }: SendStep, delay: string): boolean =>
  event.type.startsWith(`xstate.after.${delay}.`);

function reasonOf({ event }: SendStep): unknown {
  const error = 'error' in event ? event.error : undefined;
  return error?.reason ?? error?.data?.reason;
}

const resendFlag = ({ effects }: SendStep): unknown =>
  (effects.find(({ name }) => name === 'transmit')?.detail as { resend?: boolean })?.resend;

const isRefusal = (step: SendStep): boolean =>
  is(step, 'xstate.error.actor.prepare', 'xstate.error.actor.adopt') ||
  (is(step, 'reply.failed') && step.left('undelivered.linked.sent'));

export const promptSendWalk = defineWalk(promptSendMachine, {
  actor: { per: 'prompt', owner: 'client' },
  inputs: [
    { promptId: 'p', chat: 'a', linked: true, replayable: true, resend: false },
    { promptId: 'p', chat: 'a', linked: true, replayable: false, resend: false },
    { promptId: 'p', chat: null, linked: false, replayable: true, resend: false },
  ],
  events: ({ context }): PromptSendEvent[] => [
    { type: context.linked ? 'connection.lost' : 'connection.opened' },
    { type: 'prompt.shown', promptId: 'p' },
    { type: 'reply.succeeded' },
    ...ERRORS.map(
      (it): PromptSendEvent => ({ type: 'reply.failed', error: toWireError(it) }),
    ).filter(() => context.linked),
    { type: 'withdraw', error: toWireError(new Error('Withdrawn.')) },
    { type: 'dismiss' },
    { type: 'client.closed' },
  ],
  stale: [{ type: 'prompt.shown', promptId: 'another' }],
  work: { prepare: { done: [{ chat: 'a' }], error: ERRORS }, adopt: { error: ERRORS } },
  waits: {
    journalWait: 2000,
    reconnectWait: 30_000,
    showWait: 10_000,
    giveUp: 120_000,
    peerRetry: 2000,
  },
  // A resend is in doubt however many ways out it has taken.
  identity: ({ error, waysOut, ...rest }) => ({
    ...rest,
    failed: error !== null,
    waysOut: rest.resend || waysOut,
  }),
  invariants: {
    'the journal lets go in the step that delivers, ends or gives up on the prompt': (step) =>
      step.did('eraseFromJournal') === (step.left('undelivered') && !is(step, 'client.closed')),
    'a prompt is transmitted exactly as an attempt begins, over a link, to a chat’s id': (step) =>
      step.did('transmit')
        ? step.after.context.linked &&
          (step.after.context.chat !== null || step.after.matches('delivered'))
        : !step.entered('undelivered.linked.sent') && !step.entered('delivered.outOfTouch.asking'),
    'a chat that has just been found is journalled before anything is sent to it': (step) =>
      !is(step, 'xstate.done.actor.prepare') ||
      (step.after.context.chat !== null &&
        step.did('transmit') === (step.before.context.chat !== null)),
    'the journal is written exactly if it takes the prompt': (step) =>
      !step.did('writeJournal') ||
      step.after.matches({ undelivered: 'journalling' }) === step.after.context.replayable,
    'a prompt that the journal did not take is not replayable': (step) =>
      !(is(step, 'xstate.error.actor.writeJournal') || waitedFor(step, 'journalWait')) ||
      !step.after.context.replayable,
    'only a journalled prompt waits, and it is then marked as a resend': ({ after }) =>
      !(
        after.matches({ undelivered: 'waitingForConnection' }) ||
        after.matches({ undelivered: { linked: 'waitingForPeer' } })
      ) ||
      (after.context.replayable && after.context.resend),
    'a repeat says that it is one': (step) =>
      !step.did('transmit') ||
      resendFlag(step) === (step.after.context.resend || step.after.matches('delivered')),
    'a loss hands back exactly the prompt that has no journal': (step) =>
      !(is(step, 'connection.lost') && step.left('undelivered.linked')) ||
      step.entered('returned') === !step.before.context.replayable,
    'the link is noted in every state': (step) =>
      !is(step, 'connection.opened', 'connection.lost') ||
      step.after.context.linked === is(step, 'connection.opened'),
    'nothing waits for a connection that is there': ({ after }) =>
      !after.context.linked ||
      !(
        after.matches({ undelivered: 'waitingForConnection' }) ||
        after.matches({ delivered: { outOfTouch: 'waitingForConnection' } })
      ),
    'only a resend has as little as 10 s to show': (step) =>
      !waitedFor(step, 'showWait') || step.entered('returned') === step.before.context.resend,
    'a view-only chat is adopted once': (step) =>
      is(step, 'xstate.done.actor.adopt')
        ? step.after.context.adopted
        : step.did('adopt') ===
          (is(step, 'reply.failed') &&
            isRefusal(step) &&
            reasonOf(step) === 'session.view_only' &&
            !step.before.context.adopted),
    'a refusal hands the prompt back at once, unless it may have run': (step) => {
      if (!isRefusal(step) || step.did('adopt')) return true;
      const { replayable, resend } = step.before.context;
      const inDoubt = ['peer_disconnected', 'hub.closing', ...(resend ? ['peer_unreachable'] : [])];
      return step.entered('returned') !== (replayable && inDoubt.includes(`${reasonOf(step)}`));
    },
    'a prompt is in doubt while it is being saved, or is on its way': ({ after }) =>
      !(
        after.matches({ undelivered: 'journalling' }) ||
        after.matches({ undelivered: { linked: 'sent' } })
      ) || isInDoubt(after.context),
    'only a confirmed save or a certain refusal lifts a doubt': (step) =>
      isInDoubt(step.after.context) ||
      !isInDoubt(step.before.context) ||
      is(step, 'xstate.done.actor.writeJournal') ||
      (isRefusal(step) && !['peer_disconnected', 'hub.closing'].includes(`${reasonOf(step)}`)),
    'a journalled first try that is not on its way is in no doubt': (step) => {
      const { replayable, resend } = step.after.context;
      const isHome =
        step.after.matches({ undelivered: { linked: 'preparing' } }) ||
        step.after.matches({ undelivered: { linked: 'adopting' } }) ||
        (isRefusal(step) && step.entered('returned'));
      return !(replayable && !resend && isHome && isInDoubt(step.after.context));
    },
    'a delivered prompt never comes back': (step) =>
      !(step.before.matches('delivered') && step.after.matches('returned')),
    'a lost peer does not end a delivered prompt, and any other failure does': (step) =>
      !(is(step, 'reply.failed') && step.before.matches('delivered')) ||
      step.entered('ended') !==
        ['peer_disconnected', 'peer_unreachable', 'hub.closing'].includes(`${reasonOf(step)}`),
    'whatever is returned, abandoned or failed says why': (step) =>
      !(
        step.entered('returned') ||
        step.entered('abandoned') ||
        (step.entered('ended') && is(step, 'reply.failed'))
      ) || step.after.context.error !== null,
  },
  resting: ['returned'],
});
