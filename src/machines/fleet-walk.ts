import { assign, fromCallback, setup } from 'xstate';
import { ErrorCode, type WireError, wireRefusal } from '../model/errors.js';
import { MAX_WALK_DROPS, MAX_WALK_PAGES } from '../model/list/limits.js';
import { provided, thrown, work } from '../model/machine-parts.js';

export interface FleetWalkInput {
  /** Whether to go on following the list once it has been read. */
  live: boolean;
  /** Whether the reader set a limit, and so wants one page. */
  limited: boolean;
}

export interface FleetWalkContext extends FleetWalkInput {
  /** The cursors followed in this pass. The last is that of the page to read. */
  cursorIds: string[];
  /** Whether this pass has already started again because of a refused cursor. */
  restarted: boolean;
  /** How often the link has dropped since the last page. */
  drops: number;
  error: WireError | null;
}

export type FleetWalkEvent = { type: 'link.lost' } | { type: 'watch.lagged' } | { type: 'cancel' };

/** What the machine needs to know of a page. Its rows go straight to the reader. */
export interface PageRead {
  cursor: string | null;
}

const ENDLESS = wireRefusal(
  'list.endless',
  'The daemon’s list does not end: its cursors repeat or never run out. Update or restart that daemon.',
);
const KEEPS_DROPPING = wireRefusal(
  'connection.lost',
  'The connection closed each time that the list was asked for. Check the daemon’s log.',
);

/** Reads a list page by page, across dropped links, and may then keep it current. */
export const fleetWalkMachine = setup({
  types: {} as { input: FleetWalkInput; context: FleetWalkContext; events: FleetWalkEvent },
  actors: {
    awaitLink: work(),
    /** Reports the link's loss. In a watch it also merges changes, which outrank any page. */
    follow: fromCallback(provided),
    /** Turns the watch on, and reads the first page. */
    subscribe: work<PageRead>(),
    readPage: work<PageRead, { cursor: string | undefined }>(),
  },
  actions: {
    /** From here on, a chat that neither a page nor a change names is gone. */
    beginPass: provided,
    /** Drops the chats that the pass did not meet. */
    endPass: provided,
    rewind: assign({ cursorIds: [], restarted: false }),
    advance: assign(({ context }, { cursor }: PageRead) => ({
      cursorIds: [...context.cursorIds, cursor as string],
      drops: 0,
    })),
    restart: assign({ cursorIds: [], restarted: true }),
    noteDrop: assign({ drops: ({ context }) => context.drops + 1 }),
    noteError: assign((_, { error }: { error: WireError }) => ({ error })),
  },
  guards: {
    isLive: ({ context }) => context.live,
    isLast: ({ context }, { cursor }: PageRead) => cursor === null || context.limited,
    isEndless: ({ context: { cursorIds } }, { cursor }: PageRead) =>
      cursorIds.includes(cursor as string) || cursorIds.length >= MAX_WALK_PAGES,
    isFirstBadCursor: ({ context }, { error }: { error: WireError }) =>
      error.code === ErrorCode.invalidParams && context.cursorIds.length > 0 && !context.restarted,
    keepsDropping: ({ context }) => context.drops + 1 >= MAX_WALK_DROPS,
  },
}).createMachine({
  id: 'fleetWalk',
  context: ({ input }) => ({ ...input, cursorIds: [], restarted: false, drops: 0, error: null }),
  entry: 'beginPass',
  initial: 'connecting',
  on: { cancel: '.cancelled' },
  states: {
    connecting: {
      invoke: {
        id: 'awaitLink',
        src: 'awaitLink',
        onDone: [{ guard: 'isLive', target: 'linked.subscribing' }, { target: 'linked.reading' }],
        onError: { target: 'failed', actions: { type: 'noteError', params: thrown } },
      },
    },
    linked: {
      invoke: { id: 'follow', src: 'follow' },
      initial: 'reading',
      on: {
        'link.lost': [
          // A watch has missed changes to the pages that it has read, so it starts again.
          { guard: 'isLive', target: 'connecting', actions: ['rewind', 'beginPass'] },
          {
            guard: 'keepsDropping',
            target: 'failed',
            actions: { type: 'noteError', params: { error: KEEPS_DROPPING } },
          },
          { target: 'connecting', actions: 'noteDrop' },
        ],
        'watch.lagged': { target: '.subscribing', actions: ['rewind', 'beginPass'] },
      },
      states: {
        subscribing: {
          invoke: {
            id: 'subscribe',
            src: 'subscribe',
            onDone: [
              { guard: { type: 'isLast', params: page }, target: 'read' },
              { target: 'reading', actions: { type: 'advance', params: page } },
            ],
            onError: {
              target: '#fleetWalk.failed',
              actions: { type: 'noteError', params: thrown },
            },
          },
        },
        reading: {
          invoke: {
            id: 'readPage',
            src: 'readPage',
            input: ({ context }) => ({ cursor: context.cursorIds.at(-1) }),
            onDone: [
              { guard: { type: 'isLast', params: page }, target: 'read' },
              {
                guard: { type: 'isEndless', params: page },
                target: '#fleetWalk.failed',
                actions: { type: 'noteError', params: { error: ENDLESS } },
              },
              { target: 'reading', reenter: true, actions: { type: 'advance', params: page } },
            ],
            onError: [
              {
                guard: { type: 'isFirstBadCursor', params: thrown },
                target: 'reading',
                reenter: true,
                actions: 'restart',
              },
              { target: '#fleetWalk.failed', actions: { type: 'noteError', params: thrown } },
            ],
          },
        },
        read: {
          entry: 'endPass',
          always: [{ guard: 'isLive', target: 'watching' }, { target: '#fleetWalk.done' }],
        },
        watching: {},
      },
    },
    done: { type: 'final' },
    failed: { type: 'final' },
    cancelled: { type: 'final' },
  },
});

function page({ event }: { event: { output: PageRead } }): PageRead {
  return event.output;
}
