import { assign, setup } from 'xstate';
import type { WireError } from '../model/errors.js';
import { provided, reasonOf, thrown, work } from '../model/machine-parts.js';

/** What a chat's followers need of its peer. It is `visible` if a person is looking. */
export type FeedInterest = 'none' | 'hidden' | 'visible';

export interface PeerFeedInput {
  chat: string;
  interest: FeedInterest;
  beginsLinked: boolean;
}

export interface PeerFeedContext extends PeerFeedInput {
  /** What the peer was last told on this link. Null if nothing, or if it may have forgotten. */
  told: FeedInterest | null;
  error: WireError | null;
}

export type PeerFeedEvent =
  | { type: 'interest.changed'; interest: FeedInterest }
  | { type: 'link.opened' }
  | { type: 'link.lost' }
  | { type: 'records.missed' }
  | { type: 'chat.gone' }
  | { type: 'xstate.done.actor.attach' };

const feed = setup({
  types: {} as { input: PeerFeedInput; context: PeerFeedContext; events: PeerFeedEvent },
  actors: {
    /** Subscribes at the peer, and learns the epoch of the records that will come. */
    attach: work<void, { visible: boolean }>(),
    detach: work(),
  },
  actions: {
    /** Gives the followers the records that have arrived. */
    passOn: provided,
    /** The same, with word that others before them must be read from history. */
    announceGap: provided,
    noteInterest: assign(({ event }) =>
      event.type === 'interest.changed' ? { interest: event.interest } : {},
    ),
    noteTold: assign({ told: ({ context }) => context.interest }),
    forgetTold: assign({ told: null }),
    noteError: assign((_, { error }: { error: WireError }) => ({ error })),
  },
  guards: {
    beginsLinked: ({ context }) => context.beginsLinked,
    isUnwanted: ({ context }) => context.interest === 'none',
    isOutOfDate: ({ context }) => context.told !== context.interest,
    isInDoubt: ({ context }) => context.told === null,
    isDetached: ({ context }) => context.told === 'none',
    isNoSuchChat: ({ event }) => reasonOf(event) === 'session.not_found',
  },
});

const fail = {
  target: '#peerFeed.failed',
  actions: { type: 'noteError', params: thrown },
} as const;

/** One request at a time: a daemon runs them concurrently, so a detach could overtake an attach. */
const attachment = feed.createStateConfig({
  initial: 'starting',
  states: {
    starting: { always: [{ guard: 'beginsLinked', target: 'linked' }, { target: 'unlinked' }] },
    unlinked: {
      always: { guard: 'isUnwanted', target: '#peerFeed.released' },
      on: { 'link.opened': 'linked' },
    },
    linked: {
      initial: 'settled',
      on: {
        'link.lost': { target: 'unlinked', actions: 'forgetTold' },
        'records.missed': { actions: 'forgetTold' },
      },
      states: {
        settled: {
          always: [
            { guard: 'isUnwanted', target: 'detaching' },
            { guard: 'isOutOfDate', target: 'attaching' },
          ],
        },
        attaching: {
          entry: 'noteTold',
          invoke: {
            id: 'attach',
            src: 'attach',
            input: ({ context }) => ({ visible: context.interest === 'visible' }),
            onDone: 'settled',
            onError: [{ guard: 'isNoSuchChat', target: '#peerFeed.gone' }, fail],
          },
        },
        detaching: {
          entry: 'noteTold',
          invoke: {
            id: 'detach',
            src: 'detach',
            onDone: [
              { guard: 'isUnwanted', target: '#peerFeed.released' },
              { target: 'attaching' },
            ],
            onError: fail,
          },
        },
      },
    },
  },
});

/** Records are held until an attach is answered, because only that tells their epoch. */
const records = feed.createStateConfig({
  initial: 'held',
  states: {
    held: { on: { 'xstate.done.actor.attach': 'flowing', 'link.lost': 'heldAfterGap' } },
    flowing: {
      entry: 'passOn',
      exit: 'passOn',
      always: [
        { guard: 'isInDoubt', target: 'heldAfterGap' },
        { guard: 'isDetached', target: 'held' },
      ],
      // Followers that read again now learn that the peer is down, and do not take silence for calm.
      on: { 'link.lost': { target: 'heldAfterGap', actions: 'announceGap' } },
    },
    heldAfterGap: {
      on: { 'xstate.done.actor.attach': { target: 'flowing', actions: 'announceGap' } },
    },
  },
});

/** One attach at a peer, which all the followers of that chat here share, over any number of links. */
export const peerFeedMachine = feed.createMachine({
  id: 'peerFeed',
  context: ({ input }) => ({ ...input, told: null, error: null }),
  initial: 'open',
  states: {
    open: {
      type: 'parallel',
      on: { 'interest.changed': { actions: 'noteInterest' }, 'chat.gone': 'gone' },
      states: { attachment, records },
    },
    released: { type: 'final' },
    gone: { type: 'final' },
    failed: { type: 'final' },
  },
});
