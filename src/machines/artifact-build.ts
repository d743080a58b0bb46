import { assign, setup } from 'xstate';
import type { WireError } from '../model/errors.js';
import { thrown, work } from '../model/machine-parts.js';

export interface ArtifactBuildInput {
  chat: string;
  /** The request that began the build. */
  waiterId: number;
}

export interface ArtifactBuildContext {
  chat: string;
  waiterIds: number[];
  error: WireError | null;
}

export type ArtifactBuildEvent =
  { type: 'waiter.joined'; waiterId: number } | { type: 'waiter.left'; waiterId: number };

/** One scan of a chat for its artifacts, which lasts only while somebody waits for it. */
export const artifactBuildMachine = setup({
  types: {} as {
    input: ArtifactBuildInput;
    context: ArtifactBuildContext;
    events: ArtifactBuildEvent;
  },
  actors: {
    /** Scans the chat, and sets the index aside for the waiters. */
    scan: work(),
  },
  actions: {
    addWaiter: assign(({ context, event }) => ({
      waiterIds: [...context.waiterIds, event.waiterId],
    })),
    dropWaiter: assign(({ context, event }) => ({
      waiterIds: context.waiterIds.filter((id) => id !== event.waiterId),
    })),
    noteError: assign((_, { error }: { error: WireError }) => ({ error })),
  },
  guards: {
    isLastWaiter: ({ context, event }) => context.waiterIds.every((id) => id === event.waiterId),
  },
}).createMachine({
  id: 'artifactBuild',
  context: ({ input }) => ({ chat: input.chat, waiterIds: [input.waiterId], error: null }),
  initial: 'building',
  states: {
    building: {
      invoke: {
        id: 'scan',
        src: 'scan',
        onDone: 'built',
        onError: { target: 'failed', actions: { type: 'noteError', params: thrown } },
      },
      on: {
        'waiter.joined': { actions: 'addWaiter' },
        'waiter.left': [{ guard: 'isLastWaiter', target: 'cancelled' }, { actions: 'dropWaiter' }],
      },
    },
    built: { type: 'final' },
    failed: { type: 'final' },
    cancelled: { type: 'final' },
  },
});
