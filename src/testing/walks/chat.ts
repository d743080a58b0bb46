import { dequal } from 'dequal/lite';
import { type ChatContext, type ChatEvent, chatMachine } from '../../machines/chat.js';
import type { TurnEnd } from '../../model/hosted-chat.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

const DIED = { code: -32603, message: 'It exited.', data: { reason: 'agent.exited' } };
const IDLED = { code: -32603, message: 'It was stopped.', data: { reason: 'agent.stopped' } };
const COMMITTING = 'hosting.serving.work.committing';
const TURN = 'hosting.serving.work.turn';

type ChatStep = Step<typeof chatMachine>;

const is = (step: ChatStep, type: string): boolean => step.event.type.startsWith(type);
const was = (step: ChatStep, state: string): boolean => step.before.matches(state as never);
const isHeard = (step: ChatStep, type: string): boolean =>
  is(step, type) && !step.before.hasTag('suspended');
const held = ({ turn, queue }: ChatContext): string[] => (turn === null ? queue : [turn, ...queue]);
const detailOf = (step: ChatStep, name: string): unknown =>
  step.effects.find((it) => it.name === name)?.detail;
const withdrawn = (step: ChatStep): string[] =>
  (detailOf(step, 'recordWithdrawn') as string[] | undefined) ?? [];
const isForced = (step: ChatStep): boolean => is(step, 'xstate.after.cancelWait');
const canAsk = (step: ChatStep): boolean =>
  step.before.hasTag('serving') && !was(step, `${TURN}.cancelling`);

/** Whether this step's event ends the open turn, stated from the events alone. */
function endsTurn(step: ChatStep): boolean {
  const agentAnswered = was(step, TURN) && (is(step, 'xstate.done') || is(step, 'xstate.error'));
  const cancelledEarly = isHeard(step, 'cancel.requested') && !was(step, TURN);
  const agentGoes =
    isHeard(step, 'stop.requested') || isHeard(step, 'agent.leaving') || isForced(step);
  return step.before.context.turn !== null && (agentAnswered || cancelledEarly || agentGoes);
}

export const chatWalk = defineWalk(chatMachine, {
  actor: { per: 'busy hosted chat', owner: 'hub' },
  inputs: [
    { sessionId: 'a', turn: null, queue: [], idleMs: 1 },
    { sessionId: 'a', turn: null, queue: ['p'], idleMs: 1 },
    { sessionId: 'a', turn: 'p', queue: ['q'], idleMs: 1 },
  ],
  events({ context }) {
    const promptId = ['p', 'q', 'r'].find((id) => !held(context).includes(id));
    const permissionId = ['x', 'y'].find((id) => !context.permissions.includes(id));
    const events: (ChatEvent | '' | undefined)[] = [
      promptId && { type: 'prompt.accepted', promptId },
      ...context.queue.map((id) => ({ type: 'prompt.withdrawn', promptId: id }) as const),
      permissionId && { type: 'permission.asked', permissionId, policyDecides: false },
      permissionId && { type: 'permission.asked', permissionId, policyDecides: true },
      ...context.permissions.map(
        (id) => ({ type: 'permission.answered', permissionId: id }) as const,
      ),
      { type: 'cancel.requested' },
      { type: 'stop.requested' },
      { type: 'hub.closing' },
    ];
    return events.filter((event) => typeof event === 'object');
  },
  stale: ({ context }): ChatEvent[] => [
    { type: 'prompt.withdrawn', promptId: context.turn ?? 'ended' },
  ],
  work: {
    agent: {
      sends: (snapshot): ChatEvent[] =>
        snapshot.matches({ hosting: 'starting' }) || snapshot.hasTag('serving')
          ? [
              { type: 'agent.ready' },
              { type: 'agent.leaving', error: DIED },
              { type: 'agent.leaving', error: IDLED },
            ]
          : [{ type: 'xstate.done.actor.agent' }],
    },
    runTurn: { done: ['end_turn'] },
  },
  waits: { cancelWait: 10_000 },
  identity: (context) => ({
    ...context,
    turn: context.turn !== null,
    queue: context.queue.length,
    permissions: context.permissions.length,
  }),
  invariants: {
    'prompts are held in the order accepted, until they end or are withdrawn': (step) => {
      const { before, after, event } = step;
      const accepted =
        isHeard(step, 'prompt.accepted') && 'promptId' in event ? [event.promptId] : [];
      const left = held(before.context)
        .slice(endsTurn(step) ? 1 : 0)
        .filter((id) => !withdrawn(step).includes(id));
      return dequal(held(after.context), [...left, ...accepted]);
    },
    'only a removal or a stop withdraws, and only from the queue': (step) => {
      const { event, before } = step;
      const removed = (id: string): boolean =>
        isHeard(step, 'stop.requested') ||
        (isHeard(step, 'prompt.withdrawn') && 'promptId' in event && event.promptId === id);
      return dequal(withdrawn(step), before.context.queue.filter(removed));
    },
    'a prompt is recorded as queued exactly when others are before it': (step) =>
      step.did('recordQueued') ===
      (isHeard(step, 'prompt.accepted') && held(step.before.context).length > 0),
    'the start of every turn is recorded': (step) =>
      is(step, 'xstate.init') ||
      step.did('recordTurnStart') ===
        (step.after.context.turn !== null && step.after.context.turn !== step.before.context.turn),
    'the end of every turn is recorded': (step) =>
      step.before.context.turn === null || step.did('recordTurnEnd') === endsTurn(step),
    'a turn fails only if its agent did': (step) =>
      !endsTurn(step) ||
      'error' in (detailOf(step, 'recordTurnEnd') as TurnEnd) ===
        (is(step, 'xstate.error') || is(step, 'agent.leaving')),
    'the agent gets a prompt only after its sending is committed': (step) =>
      step.did('runTurn') === (was(step, COMMITTING) && is(step, 'xstate.done')),
    'work never waits beside an agent that is free': ({ after }) =>
      !after.matches({ hosting: { serving: { work: 'ready' } } }) ||
      held(after.context).length === 0,
    'a starting agent already has its turn': ({ after }) =>
      !after.matches({ hosting: 'starting' }) ||
      after.context.turn !== null ||
      after.context.queue.length === 0,
    'the agent knows when it has a turn': (step) =>
      step.did('turn.began') === step.did('commitSend') &&
      step.did('turn.ended') ===
        (step.left(TURN) || (was(step, COMMITTING) && is(step, 'cancel.requested'))),
    'a running turn is asked once to cancel': (step) =>
      step.did('askAgentToCancel') ===
      (was(step, `${TURN}.running`) && is(step, 'cancel.requested')),
    'the agent is killed only by a forced cancel, and stopped only on request': (step) =>
      step.did('kill.requested') === isForced(step) &&
      step.did('stop.requested') ===
        (isHeard(step, 'stop.requested') || isHeard(step, 'hub.closing')),
    'every permission request goes to the policy, to people or back to the agent': (step) => {
      const { event } = step;
      if (event.type !== 'permission.asked' || step.before.hasTag('suspended')) {
        return !step.did('applyPolicy') && !step.did('presentPermission');
      }
      const expected = !canAsk(step)
        ? 'dismissPermissions'
        : event.policyDecides
          ? 'applyPolicy'
          : 'presentPermission';
      return dequal(
        step.effects.map(({ name }) => name),
        [expected],
      );
    },
    'a request waits until it is answered or dismissed': (step) => {
      const { event, before, after } = step;
      const answered =
        isHeard(step, 'permission.answered') && 'permissionId' in event && event.permissionId;
      const kept = step.did('dismissPermissions')
        ? []
        : before.context.permissions.filter((id) => id !== answered);
      const shown = step.did('presentPermission') ? [detailOf(step, 'presentPermission')] : [];
      return dequal(after.context.permissions, [...kept, ...shown]);
    },
    'no request outlives its turn, a cancel or its agent': (step) =>
      step.after.hasTag('suspended') ||
      step.after.context.permissions.length === 0 ||
      (step.after.hasTag('serving') && !endsTurn(step) && !step.did('askAgentToCancel')),
    'it is in its waiting state exactly while a request waits': ({ after }) =>
      !after.hasTag('serving') ||
      after.matches({ hosting: { serving: { permissions: 'waiting' } } }) ===
        after.context.permissions.length > 0,
    'a new agent starts only when the last has gone and there is work': (step) =>
      is(step, 'xstate.init') ||
      step.did('agent') ===
        (isHeard(step, 'xstate.done.actor.agent') && held(step.before.context).length > 0),
    'it ends as closed after a stop, and as disconnected after a death': (step) => {
      const { event, after, before } = step;
      const died =
        isHeard(step, 'agent.leaving') &&
        'error' in event &&
        (event.error as typeof DIED).data?.reason !== 'agent.stopped';
      const expected = isHeard(step, 'stop.requested')
        ? 'closed'
        : died
          ? 'disconnected'
          : step.did('agent')
            ? 'idle'
            : before.context.endsAs;
      return after.context.endsAs === expected;
    },
    'once the hub is closing, nothing more is recorded': (step) =>
      !step.after.hasTag('suspended') || step.effects.every(({ kind }) => kind !== 'action'),
  },
  resting: ['hosting.serving.work.ready'],
});
