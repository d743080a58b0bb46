import type { StopReason } from '@agentclientprotocol/sdk';
import { assign, type SnapshotFrom, sendTo, setup } from 'xstate';
import type { WireError } from '../model/errors.js';
import type { TurnEnd } from '../model/hosted-chat.js';
import { FORCED_CANCEL_MS } from '../model/limits.js';
import { provided, thrown, work } from '../model/machine-parts.js';
import type { ChatStatus } from '../model/summary.js';
import { type AgentEvent, type AgentReport, agentMachine } from './agent.js';

export interface ChatInput {
  sessionId: string;
  /** The prompt whose turn is open. After a restart, one that never reached the agent. */
  turn: string | null;
  queue: string[];
  idleMs: number;
}

export interface ChatContext extends ChatInput {
  permissions: string[];
  /** What the chat's status will be once its agent has gone. */
  endsAs: 'idle' | 'disconnected' | 'closed';
  /** Why the agent is going, unless it was asked to. */
  failure: WireError | null;
}

export type ChatEvent =
  | AgentReport
  | { type: 'xstate.done.actor.agent' }
  | { type: 'prompt.accepted'; promptId: string }
  | { type: 'prompt.withdrawn'; promptId: string }
  | { type: 'permission.asked'; permissionId: string; policyDecides: boolean }
  | { type: 'permission.answered'; permissionId: string }
  | { type: 'cancel.requested' }
  | { type: 'stop.requested' }
  | { type: 'hub.closing' };

const promptOf = (event: ChatEvent): string => ('promptId' in event ? event.promptId : '');
const permissionOf = (event: ChatEvent): string =>
  'permissionId' in event ? event.permissionId : '';

const tellAgent = (type: AgentEvent['type']) => ({ type: 'tellAgent', params: type }) as const;

const endTurn = <const End>(params: End) =>
  [
    'dismissPermissions',
    'clearPermissions',
    { type: 'recordTurnEnd', params },
    'clearTurn',
  ] as const;

const answered = ({ event }: { event: { output: StopReason } }): TurnEnd => ({
  stopReason: event.output,
});

const abandoned = ({ event }: { event: { error: WireError } }): TurnEnd => ({ error: event.error });

const CANCELLED = { stopReason: 'cancelled' } as const;
const endAsCancelled = endTurn(CANCELLED);

const nextTurn = {
  guard: 'hasNextPrompt',
  actions: ['takeNextPrompt', 'recordTurnStart'],
} as const;

const chat = setup({
  types: {} as {
    input: ChatInput;
    context: ChatContext;
    events: ChatEvent;
    tags: 'serving' | 'suspended';
  },
  actors: {
    agent: agentMachine,
    commitSend: work(),
    /** Sends the prompt, and waits for the agent's answer. */
    runTurn: work<StopReason>(),
  },
  delays: { cancelWait: FORCED_CANCEL_MS },
  guards: {
    hasTurn: ({ context }) => context.turn !== null,
    hasWork: ({ context }) => context.turn !== null || context.queue.length > 0,
    hasNextPrompt: ({ context }) => context.turn === null && context.queue.length > 0,
    isQueued: ({ context, event }) => context.queue.includes(promptOf(event)),
    policyDecides: ({ event }) => event.type === 'permission.asked' && event.policyDecides,
    hasPermissions: ({ context }) => context.permissions.length > 0,
    hasNoPermissions: ({ context }) => context.permissions.length === 0,
  },
  actions: {
    takePrompt: assign({ turn: ({ event }) => promptOf(event) }),
    takeNextPrompt: assign(({ context: { queue } }) => ({ turn: queue[0], queue: queue.slice(1) })),
    clearTurn: assign({ turn: null }),
    addToQueue: assign({ queue: ({ context, event }) => [...context.queue, promptOf(event)] }),
    removeFromQueue: assign({
      queue: ({ context, event }) => context.queue.filter((id) => id !== promptOf(event)),
    }),
    clearQueue: assign({ queue: [] }),
    addPermission: assign({
      permissions: ({ context, event }) => [...context.permissions, permissionOf(event)],
    }),
    removePermission: assign({
      permissions: ({ context, event }) =>
        context.permissions.filter((id) => id !== permissionOf(event)),
    }),
    clearPermissions: assign({ permissions: [] }),
    noteClosed: assign({ endsAs: 'closed' }),
    noteLeaving: assign((_, failure: WireError) =>
      failure.data?.reason === 'agent.stopped' ? {} : { endsAs: 'disconnected' as const, failure },
    ),
    forgetLastAgent: assign({ endsAs: 'idle', failure: null }),
    tellAgent: sendTo('agent', (_, type: AgentEvent['type']) => ({ type })),

    recordQueued: (_, _promptId: string) => {},
    recordWithdrawn: (_, _promptIds: string[]) => {},
    /** Both are about the turn in the context, and the second does nothing without one. */
    recordTurnStart: provided,
    recordTurnEnd: (_, _end: TurnEnd) => {},
    applyPolicy: provided,
    presentPermission: (_, _permissionId: string) => {},
    /** Tells the agent that every request that it is waiting on was cancelled. */
    dismissPermissions: provided,
    askAgentToCancel: provided,
  },
});

/** The agent has the prompt. */
const turn = chat.createStateConfig({
  exit: tellAgent('turn.ended'),
  invoke: {
    src: 'runTurn',
    onDone: { target: 'ready', actions: [...endTurn(answered)] },
    onError: { target: 'ready', actions: [...endTurn(thrown)] },
  },
  initial: 'running',
  states: {
    running: { on: { 'cancel.requested': 'cancelling' } },
    cancelling: {
      entry: ['askAgentToCancel', 'dismissPermissions', 'clearPermissions'],
      on: {
        'cancel.requested': {},
        'permission.asked': { actions: 'dismissPermissions' },
      },
      after: {
        cancelWait: {
          target: '#chat.hosting.leaving',
          actions: [...endAsCancelled, tellAgent('kill.requested')],
        },
      },
    },
  },
});

/** The agent has its session and the chat's settings. */
const serving = chat.createStateConfig({
  type: 'parallel',
  tags: 'serving',
  on: {
    'permission.asked': [
      { guard: 'policyDecides', actions: 'applyPolicy' },
      {
        actions: [
          'addPermission',
          { type: 'presentPermission', params: ({ event }) => event.permissionId },
        ],
      },
    ],
  },
  states: {
    work: {
      initial: 'ready',
      states: {
        ready: { always: [{ guard: 'hasTurn', target: 'committing' }, nextTurn] },
        // The agent gets a prompt only once a crash could no longer make it run again.
        committing: {
          // Told now, or it could idle out during the commit and fail a prompt that it never had.
          entry: tellAgent('turn.began'),
          invoke: { src: 'commitSend', onDone: 'turn' },
          on: {
            'cancel.requested': {
              target: 'ready',
              actions: [...endAsCancelled, tellAgent('turn.ended')],
            },
          },
        },
        turn,
      },
    },
    // Apart from the turn, because an agent's background work also asks between turns.
    permissions: {
      initial: 'none',
      states: {
        none: { always: { guard: 'hasPermissions', target: 'waiting' } },
        waiting: {
          always: { guard: 'hasNoPermissions', target: 'none' },
          on: { 'permission.answered': { actions: 'removePermission' } },
        },
      },
    },
  },
});

/** A hosted chat while it has an agent or work for one. At rest a chat is only a row. */
export const chatMachine = chat.createMachine({
  id: 'chat',
  context: ({ input }) => ({ ...input, permissions: [], endsAs: 'idle', failure: null }),
  initial: 'hosting',
  states: {
    hosting: {
      invoke: {
        id: 'agent',
        src: 'agent',
        input: ({ context: { sessionId, idleMs } }) => ({ sessionId, idleMs }),
      },
      initial: 'starting',
      on: {
        'prompt.accepted': [
          {
            guard: 'hasWork',
            actions: [
              'addToQueue',
              { type: 'recordQueued', params: ({ event }) => event.promptId },
            ],
          },
          { actions: ['takePrompt', 'recordTurnStart'] },
        ],
        'prompt.withdrawn': {
          guard: 'isQueued',
          actions: [
            'removeFromQueue',
            { type: 'recordWithdrawn', params: ({ event }) => [event.promptId] },
          ],
        },
        // A turn that has not reached the agent needs nobody's consent to end.
        'cancel.requested': {
          guard: 'hasTurn',
          actions: [{ type: 'recordTurnEnd', params: CANCELLED }, 'clearTurn'],
        },
        'permission.asked': { actions: 'dismissPermissions' },
        'stop.requested': {
          target: '.leaving',
          actions: [
            { type: 'recordWithdrawn', params: ({ context }) => context.queue },
            'clearQueue',
            ...endAsCancelled,
            'noteClosed',
            tellAgent('stop.requested'),
          ],
        },
        'agent.leaving': {
          target: '.leaving',
          actions: [
            ...endTurn(abandoned),
            { type: 'noteLeaving', params: ({ event }) => event.error },
          ],
        },
        // Nothing is recorded: the next hub settles this chat as it would after a crash.
        'hub.closing': { target: '.suspending', actions: tellAgent('stop.requested') },
      },
      states: {
        starting: { always: nextTurn, on: { 'agent.ready': 'serving' } },
        serving,
        // The next agent waits for this one to be gone: two must never write one session.
        leaving: {
          on: {
            'xstate.done.actor.agent': [
              {
                guard: 'hasWork',
                target: '#chat.hosting',
                reenter: true,
                actions: 'forgetLastAgent',
              },
              { target: '#chat.resting' },
            ],
          },
        },
        suspending: {
          tags: 'suspended',
          on: { 'xstate.done.actor.agent': '#chat.suspended', '*': {} },
        },
      },
    },
    resting: { type: 'final' },
    suspended: { type: 'final', tags: 'suspended' },
  },
});

/** The status that clients are shown for a chat in this state. */
export function statusOf(snapshot: SnapshotFrom<typeof chatMachine>): ChatStatus {
  const { permissions, turn, queue, endsAs } = snapshot.context;
  if (permissions.length > 0) return 'waiting';
  if (turn !== null || queue.length > 0) return 'running';
  if (snapshot.hasTag('serving')) return 'ready';
  return endsAs;
}
