import { assign, fromCallback, setup } from 'xstate';
import { PEER_RETRY_MS } from '../model/client/limits.js';
import { OUT_OF_REACH, OUTCOME_UNSEEN } from '../model/client/send-errors.js';
import type { WireError } from '../model/errors.js';
import { GIVE_UP_MS } from '../model/limits.js';
import { errorOf, provided, reasonOf, work } from '../model/machine-parts.js';

export interface TurnReaderInput {
  chat: string;
  promptId: string;
  /** The seq up to which the turn has been read already, if it has begun. */
  afterSeq: number | null;
}

export interface TurnReaderContext extends TurnReaderInput {
  error: WireError | null;
}

export type TurnReaderEvent =
  | { type: 'tab.live' }
  | { type: 'tab.behind' }
  | { type: 'tab.failed'; error: WireError }
  | { type: 'close' };

const fail = { target: '#turnReader.failed', actions: 'noteError' } as const;

/** Reads a prompt's turn where the prompt's own tab cannot, but not for ever if it is out of reach. */
export const turnReaderMachine = setup({
  types: {} as { input: TurnReaderInput; context: TurnReaderContext; events: TurnReaderEvent },
  actors: {
    /** Gives a seq after which all of the turn comes. */
    findStart: work<number>(),
    /** A tab that nobody sees, which takes every record after that seq. */
    tab: fromCallback<TurnReaderEvent, { afterSeq: number }>(provided),
  },
  actions: {
    noteStart: assign((_, afterSeq: number) => ({ afterSeq })),
    noteError: assign({ error: ({ event }) => errorOf(event) }),
    noteOutOfTouch: assign({ error: OUTCOME_UNSEEN.outOfTouch }),
  },
  guards: {
    knowsStart: ({ context }) => context.afterSeq !== null,
    isOutOfReach: ({ event }) => OUT_OF_REACH.includes(reasonOf(event)),
  },
  delays: { retry: PEER_RETRY_MS, giveUp: GIVE_UP_MS },
}).createMachine({
  id: 'turnReader',
  context: ({ input }) => ({ ...input, error: null }),
  initial: 'reading',
  states: {
    reading: {
      type: 'parallel',
      on: { close: 'closed' },
      states: {
        source: {
          initial: 'choosing',
          states: {
            choosing: {
              always: [{ guard: 'knowsStart', target: 'following' }, { target: 'finding' }],
            },
            finding: {
              invoke: {
                id: 'findStart',
                src: 'findStart',
                onDone: {
                  target: 'following',
                  actions: { type: 'noteStart', params: ({ event }) => event.output },
                },
                onError: [{ guard: 'isOutOfReach', target: 'waitingForPeer' }, fail],
              },
            },
            waitingForPeer: { after: { retry: 'finding' } },
            following: {
              invoke: {
                id: 'tab',
                src: 'tab',
                input: ({ context }) => ({ afterSeq: context.afterSeq ?? 0 }),
              },
              on: { 'tab.failed': fail },
            },
          },
        },
        // Apart from the source, so that one wait bounds the search and the catching up together.
        touch: {
          initial: 'behind',
          states: {
            behind: {
              on: { 'tab.live': 'live' },
              after: { giveUp: { target: '#turnReader.failed', actions: 'noteOutOfTouch' } },
            },
            live: { on: { 'tab.behind': 'behind' } },
          },
        },
      },
    },
    failed: { type: 'final' },
    closed: { type: 'final' },
  },
});
