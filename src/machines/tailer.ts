import { assign, fromCallback, setup, stateIn } from 'xstate';
import { hasReason, type WireError } from '../model/errors.js';
import { provided, thrown, work } from '../model/machine-parts.js';
import { MISSING_RETRY_MS } from '../model/transcript/limits.js';

export interface TailerInput {
  chat: string;
  /** Whether to count the file's lines, so that rows can be numbered. */
  counts: boolean;
}

export interface TailerContext extends TailerInput {
  /** Names the history that is being served. Null until the first read ends. */
  epoch: string | null;
  /** Why the file, or its line count, is not to be had. */
  error: WireError | null;
}

export type TailerEvent =
  | { type: 'watcher.attached' }
  | { type: 'file.changed' }
  | { type: 'file.moved' }
  | { type: 'stop' };

/** A window that has been read and set aside. Its records never pass through the machine. */
export interface WindowRead {
  epoch: string;
}

export interface Drained {
  /** `replaced`: the path leads to another file or to none, or this one was cut or written over. */
  status: 'caughtUp' | 'behind' | 'replaced';
}

/** Follows one transcript: its newest lines first, then its line count and whatever is appended. */
export const tailerMachine = setup({
  types: {} as { input: TailerInput; context: TailerContext; events: TailerEvent },
  actors: {
    /** Opens the path and reads its last lines. Only a replacement may be empty. */
    readWindow: work<WindowRead, { mayBeEmpty: boolean }>(),
    watch: fromCallback(provided),
    count: work(),
    /** Publishes one piece of what has been appended. */
    drain: work<Drained>(),
  },
  actions: {
    /** Serves the window that was just read in place of the last, and tells followers to reset. */
    swap: provided,
    takeEpoch: assign((_, { epoch }: WindowRead) => ({ epoch, error: null })),
    noteError: assign((_, { error }: { error: WireError }) => ({ error })),
  },
  guards: {
    counts: ({ context }) => context.counts,
    isReplaced: (_, { status }: Drained) => status === 'replaced',
    isBehind: (_, { status }: Drained) => status === 'behind',
    wasStirred: stateIn('#stirred'),
    changedUnderRead: (_, { error }: { error: unknown }) => hasReason(error, 'transcript.changed'),
  },
  delays: { missingRetry: MISSING_RETRY_MS },
}).createMachine({
  id: 'tailer',
  context: ({ input }) => ({ ...input, epoch: null, error: null }),
  initial: 'opening',
  on: { stop: '.stopped' },
  states: {
    opening: {
      invoke: {
        id: 'firstRead',
        src: 'readWindow',
        input: { mayBeEmpty: false },
        onDone: {
          target: 'current',
          actions: [{ type: 'takeEpoch', params: ({ event }) => event.output }, 'swap'],
        },
        onError: [
          {
            guard: { type: 'changedUnderRead', params: ({ event }) => event },
            target: 'opening',
            reenter: true,
          },
          { target: 'failed', actions: { type: 'noteError', params: thrown } },
        ],
      },
    },

    current: {
      type: 'parallel',
      invoke: { id: 'watchFile', src: 'watch' },
      states: {
        numbers: {
          initial: 'unwanted',
          states: {
            unwanted: { always: { guard: 'counts', target: 'counting' } },
            counting: {
              invoke: {
                id: 'count',
                src: 'count',
                onDone: 'counted',
                onError: [
                  {
                    guard: { type: 'changedUnderRead', params: ({ event }) => event },
                    target: '#tailer.stale',
                  },
                  {
                    target: 'uncountable',
                    actions: { type: 'noteError', params: thrown },
                  },
                ],
              },
            },
            counted: {},
            uncountable: {},
          },
        },
        appends: {
          initial: 'attaching',
          states: {
            // No watcher saw what was written during the window's read.
            attaching: { on: { 'watcher.attached': 'draining' } },
            idle: { on: { 'file.changed': 'draining', 'file.moved': 'draining' } },
            draining: {
              initial: 'quiet',
              invoke: {
                id: 'drain',
                src: 'drain',
                onDone: [
                  {
                    guard: { type: 'isReplaced', params: ({ event }) => event.output },
                    target: '#tailer.stale',
                  },
                  {
                    guard: { type: 'isBehind', params: ({ event }) => event.output },
                    target: 'draining',
                    reenter: true,
                  },
                  { guard: 'wasStirred', target: 'draining', reenter: true },
                  { target: 'idle' },
                ],
                onError: [
                  {
                    guard: { type: 'changedUnderRead', params: ({ event }) => event },
                    target: '#tailer.stale',
                  },
                  {
                    target: '#tailer.failed',
                    actions: { type: 'noteError', params: thrown },
                  },
                ],
              },
              states: {
                quiet: { on: { 'file.changed': 'stirred', 'file.moved': 'stirred' } },
                // The file changed after this drain may have looked at it, so another must follow.
                stirred: { id: 'stirred' },
              },
            },
          },
        },
      },
    },

    // The old window is served, whole, until a new one has been read.
    stale: {
      initial: 'replacing',
      invoke: { id: 'watchPath', src: 'watch' },
      // An append must not restart the read, or a busy writer would never let it end.
      on: { 'file.moved': '.replacing' },
      states: {
        replacing: {
          invoke: {
            id: 'replacementRead',
            src: 'readWindow',
            input: { mayBeEmpty: true },
            onDone: {
              target: '#tailer.current',
              actions: [{ type: 'takeEpoch', params: ({ event }) => event.output }, 'swap'],
            },
            onError: [
              {
                guard: { type: 'changedUnderRead', params: ({ event }) => event },
                target: 'replacing',
                reenter: true,
              },
              { target: 'missing', actions: { type: 'noteError', params: thrown } },
            ],
          },
        },
        missing: {
          on: { 'file.changed': 'replacing' },
          after: { missingRetry: 'replacing' },
        },
      },
    },

    failed: { type: 'final' },
    stopped: { type: 'final' },
  },
});
