import { type TabEvent, tabMachine } from '../../machines/tab.js';
import { notFound, StatechatError, toWireError } from '../../model/errors.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

type TabStep = Step<typeof tabMachine>;

const GONE = notFound('session.not_found', 'No such chat.');
const PEER_DOWN = new StatechatError('peer_unreachable', 'The peer is down.');
const BROKEN = new StatechatError('internal', 'The log cannot be read.');
const OUTCOMES = ['current', 'behind', 'reset'];

const drawn = (chat: string, unnumbered: boolean): TabEvent => ({
  type: 'chat.drawn',
  chat,
  id: chat,
  unnumbered,
  view: { running: true },
});

const newsOf = (chat: string): TabEvent[] => [
  { type: 'records.missed', chat },
  { type: 'chat.reset', chat },
  { type: 'chat.deleted', chat, error: toWireError(GONE) },
];

const is = ({ event }: TabStep, ...types: string[]): boolean => types.includes(event.type);
const wasOpen = ({ before }: TabStep): boolean => before.matches('open');
const outputOf = ({ event }: TabStep): unknown => 'output' in event && event.output;
const ended = (step: TabStep, work: string): boolean =>
  is(step, `xstate.done.actor.${work}`, `xstate.error.actor.${work}`);

const switches = ({ before, event }: TabStep): boolean =>
  event.type === 'select' && (event.chat !== before.context.chat || !before.matches('open'));

/** Traces leave the view out, so a rule about it is judged in walks alone. */
const hasView = ({ after }: TabStep): boolean => after.context.view?.status !== undefined;

const STATUS_IN = {
  empty: 'empty',
  'open.opening': 'opening',
  'open.attached.records.live': 'live',
  'open.offline': 'reconnecting',
  'open.retrying': 'reconnecting',
  failed: 'failed',
  closed: 'closed',
};

export const tabWalk = defineWalk(tabMachine, {
  actor: { per: 'chat tab', owner: ['client', 'turnReader'] },
  inputs: [{ linked: true }, { linked: false }],
  events: ({ context: { chat, linked } }): TabEvent[] => [
    { type: 'select', chat: 'a' },
    { type: 'select', chat: 'b' },
    { type: 'select', chat: null },
    { type: linked ? 'connection.lost' : 'connection.opened' },
    { type: 'connection.refused', error: toWireError(PEER_DOWN) },
    { type: 'composer.changed', chat, view: { draft: 'typed' } },
    { type: 'older.wanted' },
    { type: 'opened.elsewhere' },
    { type: 'page.hidden' },
    { type: 'page.closed' },
    { type: 'close' },
  ],
  stale: [
    drawn('left', true),
    ...newsOf('left'),
    { type: 'composer.changed', chat: 'left', view: { draft: 'typed' } },
  ],
  work: {
    visit: { sends: ({ context }) => [true, false].map((it) => drawn(`${context.chat}`, it)) },
    follow: { sends: ({ context }) => newsOf(`${context.chat}`) },
    attach: { done: OUTCOMES, error: [GONE, PEER_DOWN, BROKEN] },
    readOn: { done: OUTCOMES, error: [GONE, PEER_DOWN] },
  },
  waits: { hostTailWait: 250, retry: 2000 },
  identity: ({ view, error, ...rest }) => ({ ...rest, failed: error !== null }),
  invariants: {
    'a visit begins exactly when another chat is selected': (step) =>
      step.did('visit') === (switches(step) && step.after.context.chat !== null),
    'a switch keeps nothing of the chat that was left': (step) => {
      if (!switches(step) || step.event.type !== 'select') return true;
      const { chat, olderWanted, unnumbered, error, view } = step.after.context;
      const isClean = chat === step.event.chat && !olderWanted && !unnumbered && !error;
      return isClean && (!hasView(step) || (view.chat === chat && !view.running && !view.draft));
    },
    'the tail is kept on a switch, on a close and for another tab': (step) =>
      step.did('keepTail') ===
      (wasOpen(step) && (switches(step) || is(step, 'close', 'opened.elsewhere'))),
    'a page that is going writes to its host alone': (step) =>
      step.did('handTailToHost') === (wasOpen(step) && is(step, 'page.hidden', 'page.closed')),
    'the tail is dropped exactly when the chat cannot be read': (step) =>
      step.did('dropTail') === (step.entered('failed') && !is(step, 'connection.refused')),
    'the host is asked for a tail at once, link or no link': (step) =>
      step.did('readHostTail') === step.did('visit'),
    'the attach never waits for the host, and nothing is read without a link': ({ after }) =>
      !after.matches('open') ||
      after.context.linked !==
        (after.matches({ open: 'offline' }) ||
          after.matches({ open: { opening: { link: 'awaited' } } })),
    'the link is noted in every state': (step) =>
      !is(step, 'connection.opened', 'connection.lost') ||
      step.after.context.linked === is(step, 'connection.opened'),
    'the cursor is forgotten exactly on a reset, and the chat attached anew': (step) =>
      step.did('forgetCursor')
        ? step.did('attach') && (outputOf(step) === 'reset' || is(step, 'chat.reset'))
        : outputOf(step) !== 'reset',
    'a tab that is behind reads on': (step) => step.did('readOn') === (outputOf(step) === 'behind'),
    'a tab that has missed records attaches again': (step) =>
      !(is(step, 'records.missed') && step.transitions.length > 0) || step.did('attach'),
    'a chat that is gone fails the tab, and one out of reach is tried again': (step) =>
      !is(step, 'xstate.error.actor.attach', 'xstate.error.actor.readOn') ||
      step.after.matches('failed') ===
        (step.before.matches({ open: 'opening' })
          ? !['peer_unreachable', 'peer_disconnected', 'hub.closing'].includes(
              `${step.after.context.error?.data?.reason}`,
            )
          : step.after.context.error?.code === -32002),
    'every failure is said, and an attach or a new read of older clears it': (step) =>
      step.entered('open.attached') || step.did('readOlder')
        ? step.after.context.error === null
        : !(
            step.entered('failed') ||
            step.entered('open.retrying') ||
            is(step, 'xstate.error.actor.readOlder')
          ) || step.after.context.error !== null,
    'a wish for older rows outlasts a reconnect, until they are read': (step) =>
      !step.after.matches('open') ||
      step.after.context.olderWanted ===
        (is(step, 'older.wanted') ||
          (step.before.context.olderWanted && !switches(step) && !ended(step, 'readOlder'))),
    'older rows are read whenever they are wanted and can be': ({ after }) =>
      after.matches({ open: { attached: { older: 'loading' } } }) ===
      (after.matches({ open: 'attached' }) && after.context.olderWanted),
    'a failed count is not asked for again': (step) =>
      !is(step, 'xstate.error.actor.readLines') || !step.did('readLines'),
    'what a visit draws is shown': (step) =>
      step.event.type !== 'chat.drawn' ||
      step.transitions.length === 0 ||
      (step.after.context.unnumbered === step.event.unnumbered &&
        step.after.context.chat === step.event.id),
    'the view shows the composer, the state and a failed chat’s emptiness': (step) => {
      if (!hasView(step)) return true;
      const { view } = step.after.context;
      const statusIsTrue = Object.entries(STATUS_IN).every(
        ([state, status]) => !step.after.matches(state as never) || view.status === status,
      );
      const { event, transitions } = step;
      const typed = event.type === 'composer.changed' && transitions.length > 0 && event.view;
      return (
        statusIsTrue &&
        (!typed || view.draft === typed.draft) &&
        !(view.status === 'failed' && (view.running || view.loadingOlder))
      );
    },
  },
  resting: ['empty', 'failed', 'open.attached.records.live'],
});
