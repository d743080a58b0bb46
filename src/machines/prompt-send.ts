import { assign, fromCallback, setup } from 'xstate';
import { HOST_ANSWER_MS, PEER_RETRY_MS } from '../model/client/limits.js';
import { IN_DOUBT, NOT_SENT, OUT_OF_REACH, OUTCOME_UNSEEN } from '../model/client/send-errors.js';
import type { WireError } from '../model/errors.js';
import { GIVE_UP_MS, RECONNECT_WAIT_MS, SHOW_WAIT_MS } from '../model/limits.js';
import { errorOf, provided, reasonOf, work } from '../model/machine-parts.js';

export interface PromptSendInput {
  promptId: string;
  /** The chat's id. Null until a name has been resolved, or a new chat made. */
  chat: string | null;
  linked: boolean;
  /** Whether the journal takes it. Only then is it sent again after a loss. */
  replayable: boolean;
  /** Whether an earlier attempt may have reached the daemon. */
  resend: boolean;
}

export interface PromptSendContext extends PromptSendInput {
  adopted: boolean;
  /** The ways out that it may have taken: saves not confirmed, and attempts not refused for certain. */
  waysOut: number;
  error: WireError | null;
}

export type PromptSendEvent =
  | { type: 'connection.opened' }
  | { type: 'connection.lost' }
  /** The daemon accepted the prompt, or a record of it was seen. */
  | { type: 'prompt.shown'; promptId: string }
  | { type: 'reply.succeeded' }
  | { type: 'reply.failed'; error: WireError }
  | { type: 'withdraw'; error: WireError }
  /** The composer has sent it again, or an edited copy, or is gone. */
  | { type: 'dismiss' }
  | { type: 'client.closed' };

const blame = (params: WireError) => ({ type: 'blame', params }) as const;
const giveBack = (error: WireError) => ({ target: '#promptSend.returned', actions: blame(error) });

const waitForPeer = {
  guard: 'mayPass',
  target: '#promptSend.undelivered.linked.waitingForPeer',
} as const;
const onRefused = [waitForPeer, { target: '#promptSend.returned', actions: 'noteError' }] as const;

/** Whether a prompt that came back may yet run. One that waited in the journal may be sent by another page. */
export const isInDoubt = ({ resend, waysOut }: PromptSendContext): boolean => resend || waysOut > 0;

/** Gets one prompt to its chat at most once, and then its outcome, or hands it back. */
export const promptSendMachine = setup({
  types: {} as { input: PromptSendInput; context: PromptSendContext; events: PromptSendEvent },
  actors: {
    writeJournal: work(),
    /** Waits for the prompts typed before it, then finds or makes its chat. Gives the chat's id. */
    prepare: work<{ chat: string }>(),
    adopt: work(),
    /** Keeps the connection's retries frequent. */
    hurry: fromCallback(provided),
  },
  delays: {
    journalWait: HOST_ANSWER_MS,
    reconnectWait: RECONNECT_WAIT_MS,
    showWait: SHOW_WAIT_MS,
    giveUp: GIVE_UP_MS,
    peerRetry: PEER_RETRY_MS,
  },
  guards: {
    isOurPrompt: ({ context, event }) =>
      event.type === 'prompt.shown' && event.promptId === context.promptId,
    isLinked: ({ context }) => context.linked,
    isNotReplayable: ({ context }) => !context.replayable,
    isResend: ({ context }) => context.resend,
    chatWasUnknown: ({ context }) => context.chat === null,
    needsAdopting: ({ context, event }) =>
      !context.adopted && reasonOf(event) === 'session.view_only',
    // An unreachable peer is a plain refusal, unless an earlier attempt may have got through.
    mayPass: ({ context, event }) =>
      context.replayable &&
      (IN_DOUBT.includes(reasonOf(event)) ||
        (context.resend && reasonOf(event) === 'peer_unreachable')),
    lostSight: ({ event }) => OUT_OF_REACH.includes(reasonOf(event)),
  },
  actions: {
    noteLink: assign({ linked: ({ event }) => event.type === 'connection.opened' }),
    noteChat: assign({ chat: (_, chat: string) => chat }),
    noteAdoption: assign({ adopted: true }),
    noteNoJournal: assign({ replayable: false }),
    // A host that saved it but never said so may give it to another page, which then sends it.
    noteSaving: assign({ waysOut: ({ context }) => context.waysOut + Number(context.replayable) }),
    noteSaved: assign({ waysOut: ({ context }) => context.waysOut - 1 }),
    noteAttempt: assign({ waysOut: ({ context }) => context.waysOut + 1 }),
    noteRefusal: assign({
      waysOut: ({ context, event }) =>
        context.waysOut - Number(!IN_DOUBT.includes(reasonOf(event))),
    }),
    markResend: assign({ resend: true }),
    noteError: assign({ error: ({ event }) => errorOf(event) }),
    blame: assign({ error: (_, error: WireError) => error }),

    transmit: (_, _attempt: { resend: boolean }) => {},
    eraseFromJournal: provided,
  },
}).createMachine({
  id: 'promptSend',
  context: ({ input }) => ({ ...input, adopted: false, waysOut: 0, error: null }),
  initial: 'undelivered',
  on: {
    'connection.opened': { actions: 'noteLink' },
    'connection.lost': { actions: 'noteLink' },
  },
  states: {
    undelivered: {
      initial: 'journalling',
      // A flapping link restarts the inner waits, so this one bounds them.
      after: { giveUp: giveBack(NOT_SENT.gaveUp) },
      on: {
        'prompt.shown': { guard: 'isOurPrompt', target: 'delivered.outOfTouch' },
        'reply.succeeded': { target: 'ended', actions: 'eraseFromJournal' },
        withdraw: { target: 'returned', actions: 'noteError' },
        // It stays in the journal, for the next client to send.
        'client.closed': { target: 'abandoned', actions: blame(NOT_SENT.clientClosed) },
      },
      states: {
        journalling: {
          entry: 'noteSaving',
          always: { guard: 'isNotReplayable', target: 'routing' },
          invoke: {
            id: 'writeJournal',
            src: 'writeJournal',
            onDone: { target: 'routing', actions: 'noteSaved' },
            onError: { target: 'routing', actions: 'noteNoJournal' },
          },
          after: { journalWait: { target: 'routing', actions: 'noteNoJournal' } },
        },
        routing: {
          always: [
            { guard: 'isLinked', target: 'linked' },
            { guard: 'isNotReplayable', ...giveBack(NOT_SENT.noJournal) },
            { target: 'waitingForConnection' },
          ],
        },
        waitingForConnection: {
          entry: 'markResend',
          invoke: { src: 'hurry' },
          always: { guard: 'isLinked', target: 'linked' },
          after: { reconnectWait: giveBack(NOT_SENT.noConnection) },
        },
        linked: {
          initial: 'preparing',
          on: { 'connection.lost': { target: 'routing', actions: 'noteLink' } },
          states: {
            preparing: {
              invoke: {
                id: 'prepare',
                src: 'prepare',
                onDone: [
                  {
                    // The entry must name the chat by its id before anything is sent.
                    guard: 'chatWasUnknown',
                    target: '#promptSend.undelivered.journalling',
                    actions: { type: 'noteChat', params: ({ event }) => event.output.chat },
                  },
                  { target: 'sent' },
                ],
                onError: onRefused,
              },
            },
            sent: {
              entry: [
                'noteAttempt',
                { type: 'transmit', params: ({ context }) => ({ resend: context.resend }) },
              ],
              // A first attempt waits longer: a silent link is found dead only after this.
              after: { showWait: { guard: 'isResend', ...giveBack(NOT_SENT.neverShown) } },
              on: {
                'prompt.shown': { guard: 'isOurPrompt', target: '#promptSend.delivered' },
                'reply.failed': [
                  { guard: 'needsAdopting', target: 'adopting', actions: 'noteRefusal' },
                  waitForPeer,
                  { target: '#promptSend.returned', actions: ['noteRefusal', 'noteError'] },
                ],
              },
            },
            adopting: {
              invoke: {
                id: 'adopt',
                src: 'adopt',
                onDone: { target: 'sent', actions: 'noteAdoption' },
                onError: onRefused,
              },
            },
            waitingForPeer: { entry: 'markResend', after: { peerRetry: 'preparing' } },
          },
        },
      },
    },
    delivered: {
      entry: 'eraseFromJournal',
      initial: 'following',
      on: {
        'reply.succeeded': 'ended',
        'reply.failed': [
          { guard: 'lostSight', target: '.outOfTouch.waitingForPeer' },
          { target: 'ended', actions: 'noteError' },
        ],
        withdraw: { target: 'abandoned', actions: 'noteError' },
        'client.closed': { target: 'abandoned', actions: blame(OUTCOME_UNSEEN.clientClosed) },
      },
      states: {
        following: { on: { 'connection.lost': { target: 'outOfTouch', actions: 'noteLink' } } },
        // A repeat of a prompt never runs; it gets the first one's outcome.
        outOfTouch: {
          initial: 'waitingForConnection',
          after: {
            giveUp: { target: '#promptSend.abandoned', actions: blame(OUTCOME_UNSEEN.outOfTouch) },
          },
          on: { 'connection.lost': { target: '.waitingForConnection', actions: 'noteLink' } },
          states: {
            waitingForConnection: {
              invoke: { src: 'hurry' },
              always: { guard: 'isLinked', target: 'asking' },
              after: {
                reconnectWait: {
                  target: '#promptSend.abandoned',
                  actions: blame(OUTCOME_UNSEEN.outOfTouch),
                },
              },
            },
            asking: {
              entry: { type: 'transmit', params: { resend: true } },
              on: {
                'prompt.shown': { guard: 'isOurPrompt', target: '#promptSend.delivered.following' },
                // Staying inside `outOfTouch` keeps its bound running.
                'reply.failed': { guard: 'lostSight', target: 'waitingForPeer' },
              },
            },
            waitingForPeer: { after: { peerRetry: 'asking' } },
          },
        },
      },
    },
    // Erased on entry: a later resend would race the draft that the person is now editing.
    // Bytes in flight cannot be recalled, though, so it may yet show.
    returned: {
      entry: 'eraseFromJournal',
      on: {
        'prompt.shown': { guard: 'isOurPrompt', target: 'landedLate' },
        'reply.succeeded': 'landedLate',
        dismiss: 'dismissed',
      },
    },
    /** Its turn is over, and failed if there is an error. */
    ended: { type: 'final' },
    /** Nobody waits for it here any more. */
    abandoned: { type: 'final' },
    landedLate: { type: 'final' },
    dismissed: { type: 'final' },
  },
});
