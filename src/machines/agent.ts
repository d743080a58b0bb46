import { fromCallback, sendParent, setup } from 'xstate';
import { agentStopped, startTimeout } from '../model/agent-errors.js';
import { hasReason, toWireError, type WireError } from '../model/errors.js';
import { AGENT_EXIT_MS, AGENT_LOAD_MS, AGENT_START_MS } from '../model/limits.js';
import { provided, work } from '../model/machine-parts.js';

export interface AgentInput {
  sessionId: string;
  idleMs: number;
}

export type AgentEvent =
  | { type: 'turn.began' }
  | { type: 'turn.ended' }
  | { type: 'stop.requested' }
  | { type: 'kill.requested' }
  | { type: 'output.closed' }
  | { type: 'process.exited'; error: WireError };

/** What an agent tells its chat. Unless it was told to go, it says why it is leaving. */
export type AgentReport = { type: 'agent.ready' } | { type: 'agent.leaving'; error: WireError };

const rawError = ({ event }: { event: { error: unknown } }): unknown => event.error;

const leaveWith = (error: unknown) => ({ type: 'sayLeaving', params: toWireError(error) }) as const;

const failed = {
  target: '#agent.stopping',
  actions: {
    type: 'sayLeaving',
    params: ({ event }: { event: { error: unknown } }) => toWireError(event.error),
  },
} as const;

const timedOut = (what: string, waitedMs: number) =>
  ({ target: '#agent.stopping', actions: leaveWith(startTimeout(what, waitedMs)) }) as const;

/** One agent process, from its spawn until nothing that it started is left. */
export const agentMachine = setup({
  types: {} as { input: AgentInput; context: AgentInput; events: AgentEvent },
  actors: {
    /** Spawns the process, and reports its exit once its descendants are gone too. */
    process: fromCallback<AgentEvent>(provided),
    /** Resolves to whether an earlier process left a session with something in it. */
    initialize: work<boolean>(),
    restoreSession: work(),
    createSession: work(),
    applyChoices: work(),
  },
  delays: {
    startWait: AGENT_START_MS,
    loadWait: AGENT_LOAD_MS,
    exitWait: AGENT_EXIT_MS,
    idleWait: ({ context }) => context.idleMs,
  },
  guards: {
    hasContext: (_, hasContext: boolean) => hasContext,
    // Any other failure, such as a lapsed login, can be put right without losing the context.
    isSessionGone: (_, error: unknown) => hasReason(error, 'agent.session_gone'),
  },
  actions: {
    sayReady: sendParent({ type: 'agent.ready' } satisfies AgentReport),
    sayLeaving: sendParent(
      (_, error: WireError): AgentReport => ({ type: 'agent.leaving', error }),
    ),
    noteContextLost: (_, _error: unknown) => {},
    terminate: provided,
    kill: provided,
  },
}).createMachine({
  id: 'agent',
  context: ({ input }) => input,
  invoke: { src: 'process' },
  initial: 'alive',
  states: {
    alive: {
      initial: 'initializing',
      on: {
        'stop.requested': 'stopping',
        'kill.requested': 'killing',
        // It can never answer again. Its exit, which follows, says why.
        'output.closed': { actions: 'kill' },
        'process.exited': {
          target: 'exited',
          actions: { type: 'sayLeaving', params: ({ event }) => event.error },
        },
      },
      states: {
        initializing: {
          invoke: {
            src: 'initialize',
            onDone: [
              {
                guard: { type: 'hasContext', params: ({ event }) => event.output },
                target: 'restoring',
              },
              { target: 'creating' },
            ],
            onError: failed,
          },
          after: { startWait: timedOut('initialize', AGENT_START_MS) },
        },
        restoring: {
          invoke: {
            src: 'restoreSession',
            onDone: 'configuring',
            onError: [
              {
                guard: { type: 'isSessionGone', params: rawError },
                target: 'creating',
                actions: { type: 'noteContextLost', params: rawError },
              },
              failed,
            ],
          },
          after: { loadWait: timedOut('session/load', AGENT_LOAD_MS) },
        },
        creating: {
          invoke: { src: 'createSession', onDone: 'configuring', onError: failed },
          after: { startWait: timedOut('session/new', AGENT_START_MS) },
        },
        // No prompt may reach the agent before this: it would act in its default mode, unasked.
        configuring: {
          invoke: {
            src: 'applyChoices',
            onDone: { target: 'idle', actions: 'sayReady' },
            onError: failed,
          },
          after: { startWait: timedOut('a change of mode or model', AGENT_START_MS) },
        },
        idle: {
          on: { 'turn.began': 'busy' },
          after: { idleWait: { target: '#agent.stopping', actions: leaveWith(agentStopped()) } },
        },
        busy: { on: { 'turn.ended': 'idle' } },
      },
    },
    stopping: {
      entry: 'terminate',
      on: { 'process.exited': 'exited' },
      after: { exitWait: 'killing' },
    },
    killing: { entry: 'kill', on: { 'process.exited': 'exited' } },
    exited: { type: 'final' },
  },
});
