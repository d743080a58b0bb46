import { assign, fromCallback, setup } from 'xstate';
import { PEER_RETRY_MS } from '../model/client/limits.js';
import { OUT_OF_REACH } from '../model/client/send-errors.js';
import { EMPTY_VIEW, problemOf, type TabView } from '../model/client/view.js';
import { ErrorCode, type WireError } from '../model/errors.js';
import { HOST_TAIL_READ_MS } from '../model/limits.js';
import { errorOf, provided, reasonOf, work } from '../model/machine-parts.js';

export interface TabContext {
  chat: string | null;
  linked: boolean;
  /** It outlasts a reconnect, which a state under `attached` would not. */
  olderWanted: boolean;
  /** Whether rows of a transcript wait for their line numbers. */
  unnumbered: boolean;
  error: WireError | null;
  view: TabView;
}

export type TabEvent =
  | { type: 'select'; chat: string | null }
  | { type: 'older.wanted' }
  | { type: 'opened.elsewhere' }
  | { type: 'close' }
  | { type: 'page.hidden' }
  | { type: 'page.closed' }
  | { type: 'connection.opened' }
  | { type: 'connection.lost' }
  | { type: 'connection.refused'; error: WireError }
  | { type: 'composer.changed'; chat: string | null; view: Partial<TabView> }
  /** `id` is the chat's lasting key, which `chat` may have been a name for. */
  | { type: 'chat.drawn'; chat: string; id: string; unnumbered: boolean; view: Partial<TabView> }
  | { type: 'records.missed'; chat: string }
  | { type: 'chat.reset'; chat: string }
  | { type: 'chat.deleted'; chat: string; error: WireError };

/** Where a read left the tab: with all that there is, with more to read, or with a dead cursor. */
export type ReadOutcome = 'current' | 'behind' | 'reset';

const outcomeOf = (event: object): unknown => 'output' in event && event.output;

const showStatus = (params: TabView['status']) => ({ type: 'showStatus', params }) as const;
const fail = { target: '#tab.failed', actions: ['noteError', 'dropTail'] } as const;

const onAttached = [
  { guard: 'wasReset', target: '#tab.open.resetting', reenter: true },
  { guard: 'isBehind', target: '#tab.open.attached.records.catchingUp' },
  { target: '#tab.open.attached' },
] as const;

const retry = { target: '#tab.open.retrying', actions: 'noteError' } as const;
const onOpenFailed = [{ guard: 'isOutOfReach', ...retry }, fail] as const;
const onReadFailed = [{ guard: 'isGone', ...fail }, retry] as const;

/** One view of one chat at a time. All that it reads is invoked by `open`, so a switch ends it. */
export const tabMachine = setup({
  types: {} as { input: { linked: boolean }; context: TabContext; events: TabEvent },
  actors: {
    /** Holds the chat's rows and draws them, starting from the page's own kept tail. */
    visit: fromCallback<TabEvent, { chat: string }>(provided),
    readHostTail: work(),
    /** Reads the newest page or, if the tab has read the chat before, on from its seq. */
    attach: work<ReadOutcome>(),
    readOn: work<ReadOutcome>(),
    /** Takes in live records, first those that came while the tab was reading. */
    follow: fromCallback(provided),
    readOlder: work(),
    readLines: work(),
  },
  delays: { hostTailWait: HOST_TAIL_READ_MS, retry: PEER_RETRY_MS },
  guards: {
    isOurChat: ({ context, event }) => 'chat' in event && event.chat === context.chat,
    namesChat: ({ event }) => event.type === 'select' && event.chat !== null,
    isLinked: ({ context }) => context.linked,
    isBehind: ({ event }) => outcomeOf(event) === 'behind',
    wasReset: ({ event }) => outcomeOf(event) === 'reset',
    isGone: ({ event }) => errorOf(event).code === ErrorCode.notFound,
    isOutOfReach: ({ event }) => OUT_OF_REACH.includes(reasonOf(event)),
    wantsOlder: ({ context }) => context.olderWanted,
    hasUnnumberedRows: ({ context }) => context.unnumbered,
  },
  actions: {
    startAfresh: assign(({ event }) => {
      const chat = event.type === 'select' ? event.chat : null;
      const view = { ...EMPTY_VIEW, chat };
      return { chat, olderWanted: false, unnumbered: false, error: null, view };
    }),
    draw: assign(({ context, event }) => {
      if (event.type !== 'chat.drawn') return {};
      const { id: chat, unnumbered } = event;
      return { chat, unnumbered, view: { ...context.view, ...event.view, chat } };
    }),
    drawComposer: assign(({ context, event }) =>
      event.type === 'composer.changed' ? { view: { ...context.view, ...event.view } } : {},
    ),
    showStatus: assign(({ context }, status: TabView['status']) => ({
      view: { ...context.view, status },
    })),
    noteLink: assign({ linked: ({ event }) => event.type === 'connection.opened' }),
    noteError: assign(({ context, event }) => {
      const error = errorOf(event);
      return { error, view: { ...context.view, error: problemOf(error) } };
    }),
    clearError: assign(({ context }) => ({ error: null, view: { ...context.view, error: null } })),
    wantOlder: assign(({ context }, olderWanted: boolean) => ({
      olderWanted,
      view: { ...context.view, loadingOlder: olderWanted },
    })),
    stopNumbering: assign({ unnumbered: false }),
    clearChat: assign(({ context }) => {
      const { draft, attachments, sends, notice, error, chat } = context.view;
      const kept = { draft, attachments, sends, notice, error, chat };
      return { olderWanted: false, view: { ...EMPTY_VIEW, ...kept } };
    }),

    /** Gives the chat's tail to the page and its host. */
    keepTail: provided,
    /** A page that is going away must not leave a tail behind in itself. */
    handTailToHost: provided,
    dropTail: provided,
    forgetCursor: provided,
  },
}).createMachine({
  id: 'tab',
  context: ({ input }) => ({
    ...input,
    chat: null,
    olderWanted: false,
    unnumbered: false,
    error: null,
    view: EMPTY_VIEW,
  }),
  initial: 'empty',
  on: {
    select: [
      { guard: 'namesChat', target: '.open', actions: 'startAfresh' },
      { target: '.empty', actions: 'startAfresh' },
    ],
    'composer.changed': { guard: 'isOurChat', actions: 'drawComposer' },
    'connection.opened': { actions: 'noteLink' },
    'connection.lost': { actions: 'noteLink' },
    close: '.closed',
    'page.closed': '.closed',
  },
  states: {
    empty: {},
    open: {
      invoke: { id: 'visit', src: 'visit', input: ({ context }) => ({ chat: `${context.chat}` }) },
      initial: 'opening',
      on: {
        select: [
          { guard: 'isOurChat' },
          {
            guard: 'namesChat',
            target: 'open',
            reenter: true,
            actions: ['keepTail', 'startAfresh'],
          },
          { target: 'empty', actions: ['keepTail', 'startAfresh'] },
        ],
        'opened.elsewhere': { actions: 'keepTail' },
        close: { target: 'closed', actions: 'keepTail' },
        'page.hidden': { actions: 'handTailToHost' },
        'page.closed': { target: 'closed', actions: 'handTailToHost' },
        'chat.drawn': { guard: 'isOurChat', actions: 'draw' },
        'older.wanted': { actions: { type: 'wantOlder', params: true } },
        'connection.lost': { target: '.offline', actions: 'noteLink' },
        'connection.refused': { target: 'failed', actions: 'noteError' },
      },
      states: {
        // Neither region waits for the other, so a slow host never delays the attach.
        opening: {
          type: 'parallel',
          entry: showStatus('opening'),
          states: {
            tail: {
              initial: 'reading',
              states: {
                reading: {
                  invoke: {
                    id: 'readHostTail',
                    src: 'readHostTail',
                    onDone: 'settled',
                    onError: 'settled',
                  },
                  after: { hostTailWait: 'settled' },
                },
                settled: {},
              },
            },
            link: {
              initial: 'awaited',
              on: { 'connection.lost': { target: '.awaited', actions: 'noteLink' } },
              states: {
                awaited: { always: { guard: 'isLinked', target: 'attaching' } },
                attaching: {
                  invoke: {
                    id: 'attach',
                    src: 'attach',
                    onDone: onAttached,
                    onError: onOpenFailed,
                  },
                },
              },
            },
          },
        },
        attached: {
          type: 'parallel',
          entry: 'clearError',
          on: {
            'chat.reset': { guard: 'isOurChat', target: 'resetting' },
            'chat.deleted': { guard: 'isOurChat', ...fail },
          },
          states: {
            records: {
              initial: 'live',
              states: {
                live: {
                  entry: showStatus('live'),
                  invoke: { src: 'follow' },
                  // The daemon may have dropped the attachment, which only an attach restores.
                  on: { 'records.missed': { guard: 'isOurChat', target: '#tab.open.resuming' } },
                },
                catchingUp: {
                  invoke: {
                    id: 'readOn',
                    src: 'readOn',
                    onDone: [
                      { guard: 'wasReset', target: '#tab.open.resetting' },
                      { guard: 'isBehind', target: 'catchingUp', reenter: true },
                      { target: 'live' },
                    ],
                    onError: onReadFailed,
                  },
                },
              },
            },
            older: {
              initial: 'idle',
              states: {
                idle: { always: { guard: 'wantsOlder', target: 'loading' } },
                loading: {
                  entry: 'clearError',
                  invoke: {
                    id: 'readOlder',
                    src: 'readOlder',
                    onDone: { target: 'idle', actions: { type: 'wantOlder', params: false } },
                    onError: {
                      target: 'idle',
                      actions: ['noteError', { type: 'wantOlder', params: false }],
                    },
                  },
                },
              },
            },
            lines: {
              initial: 'idle',
              states: {
                idle: { always: { guard: 'hasUnnumberedRows', target: 'counting' } },
                counting: {
                  invoke: {
                    id: 'readLines',
                    src: 'readLines',
                    onDone: 'idle',
                    onError: { target: 'idle', actions: 'stopNumbering' },
                  },
                },
              },
            },
          },
        },
        offline: {
          entry: showStatus('reconnecting'),
          always: { guard: 'isLinked', target: 'resuming' },
        },
        resuming: {
          invoke: { id: 'attach', src: 'attach', onDone: onAttached, onError: onReadFailed },
        },
        // The old rows stay until the new page replaces them.
        resetting: { entry: 'forgetCursor', always: 'resuming' },
        // The daemon answers but cannot read the chat, as when its peer is down.
        retrying: { entry: showStatus('reconnecting'), after: { retry: 'resuming' } },
      },
    },
    failed: { entry: ['clearChat', showStatus('failed')] },
    closed: { type: 'final', entry: showStatus('closed') },
  },
});
