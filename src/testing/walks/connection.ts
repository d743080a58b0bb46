import { type ConnectionEvent, connectionMachine } from '../../machines/connection.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

type ConnectionStep = Step<typeof connectionMachine>;

const lost = (reason: string): ConnectionEvent => ({
  type: 'link.lost',
  error: { code: -32000, message: reason, data: { reason } },
});

const reasonAfter = ({ after }: ConnectionStep) => after.context.error?.data?.reason;
const waitedFor = ({ event }: ConnectionStep, delay: string): boolean =>
  event.type.startsWith(`xstate.after.${delay}.`);

export const connectionWalk = defineWalk(connectionMachine, {
  actor: { per: 'client or peer link', owner: ['client', 'peerLink'] },
  inputs: [{ probed: true }, { probed: false }],
  events: ({ context }): ConnectionEvent[] => [
    { type: 'close' },
    { type: 'urgency.changed', urgent: !context.urgent },
  ],
  work: {
    link: {
      sends: [
        { type: 'link.dialled' },
        { type: 'link.greeted' },
        lost('connection.lost'),
        lost('unauthenticated'),
      ],
    },
  },
  waits: { deadLink: 15_000, probeEvery: 5000, probeWait: 10_000, retry: [125, 30_000] },
  invariants: {
    'a link is open only once it has been dialled and greeted': (step) =>
      !step.entered('linking.open') ||
      (step.event.type === 'link.greeted' && step.before.matches({ linking: 'greeting' })),
    'an open link has no error, and starts the back-off afresh': ({ after }) =>
      !after.matches({ linking: 'open' }) ||
      (after.context.error === null && after.context.retryMs === 125),
    'a lost link says why': (step) =>
      !step.before.matches('linking') ||
      step.event.type !== 'link.lost' ||
      reasonAfter(step) === step.event.error.data?.reason,
    'silence ends a link, and is given as the reason': (step) =>
      !(waitedFor(step, 'deadLink') || waitedFor(step, 'probeWait')) ||
      (step.entered('backingOff') && reasonAfter(step) === 'connection.silent'),
    'a refused token is not tried again, and a mere loss is': (step) =>
      !step.left('linking') ||
      ((reasonAfter(step) !== 'unauthenticated' || !step.after.matches('backingOff')) &&
        (reasonAfter(step) !== 'connection.lost' || !step.after.matches('refused'))),
    'a link is probed exactly if it can die in silence': (step) =>
      !waitedFor(step, 'probeEvery') || step.did('signOfLife') === step.before.context.probed,
    'each retry doubles the wait, up to 30 s': (step) =>
      !waitedFor(step, 'retry') ||
      step.after.context.retryMs === Math.min(2 * step.before.context.retryMs, 30_000),
    'while a prompt waits, a retry is never more than 2 s away': ({ after, effects }) =>
      !after.context.urgent ||
      effects.every(({ name, detail }) => name !== 'retry' || Number(detail) <= 2000),
    'urgency is noted, and cuts a back-off short': (step) =>
      step.event.type !== 'urgency.changed' ||
      (step.after.context.urgent === step.event.urgent &&
        step.effects.some(({ name, detail }) => name === 'retry' && detail === 125) ===
          (step.event.urgent && step.before.matches('backingOff'))),
  },
  resting: ['linking.open'],
});
