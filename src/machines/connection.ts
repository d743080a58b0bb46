import { assign, fromCallback, setup } from 'xstate';
import {
  FIRST_RETRY_MS,
  LONGEST_RETRY_MS,
  PROBE_EVERY_MS,
  PROBE_WAIT_MS,
} from '../model/client/limits.js';
import { type WireError, wireRefusal } from '../model/errors.js';
import { DEAD_LINK_MS, RETRY_WHILE_SENDING_MS } from '../model/limits.js';
import { provided, work } from '../model/machine-parts.js';

export interface ConnectionContext {
  /** Whether the link can die without closing, and so must be asked for signs of life. */
  probed: boolean;
  /** Whether a prompt is waiting for the link. */
  urgent: boolean;
  retryMs: number;
  /** Why the last link ended. */
  error: WireError | null;
}

export type ConnectionEvent =
  | { type: 'link.dialled' }
  | { type: 'link.greeted' }
  | { type: 'link.lost'; error: WireError }
  | { type: 'urgency.changed'; urgent: boolean }
  | { type: 'close' };

/** Failures that dialling again cannot mend. */
const FOR_GOOD = ['unauthenticated', 'forbidden', 'address.invalid', 'connection.ended'];

const SILENT = wireRefusal(
  'connection.silent',
  `The daemon gave no sign of life for ${DEAD_LINK_MS / 1000} s. Check that it is running and can be reached.`,
);

/** Keeps one link to a daemon: dials, greets, watches for silence, and dials again. */
export const connectionMachine = setup({
  types: {} as {
    input: { probed: boolean };
    context: ConnectionContext;
    events: ConnectionEvent;
  },
  actors: {
    /** Dials and greets, then holds the channel until it is stopped. */
    link: fromCallback(provided),
    /** Asks for something cheap, and resolves on anything at all. */
    signOfLife: work(),
  },
  actions: {
    noteLoss: assign(({ event }) => (event.type === 'link.lost' ? { error: event.error } : {})),
    noteSilence: assign({ error: SILENT }),
    noteUrgency: assign(({ event }) =>
      event.type === 'urgency.changed' ? { urgent: event.urgent } : {},
    ),
    clearError: assign({ error: null }),
    shortenRetry: assign({ retryMs: FIRST_RETRY_MS }),
    lengthenRetry: assign({
      retryMs: ({ context }) => Math.min(2 * context.retryMs, LONGEST_RETRY_MS),
    }),
  },
  guards: {
    isForGood: ({ event }) =>
      event.type === 'link.lost' && FOR_GOOD.includes(event.error.data?.reason ?? ''),
    becameUrgent: ({ event }) => event.type === 'urgency.changed' && event.urgent,
    isProbed: ({ context }) => context.probed,
  },
  delays: {
    deadLink: DEAD_LINK_MS,
    probeEvery: PROBE_EVERY_MS,
    probeWait: PROBE_WAIT_MS,
    retry: ({ context }) =>
      context.urgent ? Math.min(context.retryMs, RETRY_WHILE_SENDING_MS) : context.retryMs,
  },
}).createMachine({
  id: 'connection',
  context: ({ input }) => ({ ...input, urgent: false, retryMs: FIRST_RETRY_MS, error: null }),
  initial: 'linking',
  on: { close: '.closed', 'urgency.changed': { actions: 'noteUrgency' } },
  states: {
    linking: {
      invoke: { id: 'link', src: 'link' },
      initial: 'dialling',
      on: {
        'link.lost': [
          { guard: 'isForGood', target: 'refused', actions: 'noteLoss' },
          { target: 'backingOff', actions: 'noteLoss' },
        ],
      },
      states: {
        dialling: {
          on: { 'link.dialled': 'greeting' },
          after: { deadLink: { target: '#connection.backingOff', actions: 'noteSilence' } },
        },
        greeting: {
          on: { 'link.greeted': 'open' },
          after: { deadLink: { target: '#connection.backingOff', actions: 'noteSilence' } },
        },
        open: {
          entry: ['clearError', 'shortenRetry'],
          initial: 'trusted',
          states: {
            trusted: { after: { probeEvery: { guard: 'isProbed', target: 'probing' } } },
            probing: {
              invoke: { id: 'signOfLife', src: 'signOfLife', onDone: 'trusted' },
              after: { probeWait: { target: '#connection.backingOff', actions: 'noteSilence' } },
            },
          },
        },
      },
    },
    backingOff: {
      after: { retry: { target: 'linking', actions: 'lengthenRetry' } },
      on: {
        // Soon, but not at once: a prompt that brings each link down would make that a busy loop.
        'urgency.changed': {
          guard: 'becameUrgent',
          target: 'backingOff',
          reenter: true,
          actions: ['noteUrgency', 'shortenRetry'],
        },
      },
    },
    refused: { type: 'final' },
    closed: { type: 'final' },
  },
});
