import { type AgentReport, agentMachine } from '../../machines/agent.js';
import { hasReason, StatechatError } from '../../model/errors.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

const DIED = { code: -32603, message: 'It exited.', data: { reason: 'agent.exited' } };
const GONE = new StatechatError('agent.session_gone', 'No such session.');
const LOGIN = new StatechatError('agent.login_required', 'Log in.');
const STARTING = ['initializing', 'restoring', 'creating', 'configuring'];

type AgentStep = Step<typeof agentMachine>;

const wasAlive = (step: AgentStep): boolean => step.before.matches('alive');
const is = (step: AgentStep, type: string): boolean => step.event.type.startsWith(type);
const wasToldToGo = (step: AgentStep): boolean =>
  is(step, 'stop.requested') || is(step, 'kill.requested');
const lostSession = (step: AgentStep): boolean =>
  step.left('alive.restoring') &&
  'error' in step.event &&
  hasReason(step.event.error, 'agent.session_gone');

function reasonForLeaving({ effects }: AgentStep): string | undefined {
  const report = effects.find(({ name }) => name === 'agent.leaving')?.detail as
    | AgentReport
    | undefined;
  return report && 'error' in report ? report.error.data?.reason : undefined;
}

export const agentWalk = defineWalk(agentMachine, {
  actor: { per: 'agent process', owner: 'chat' },
  inputs: [{ sessionId: 'a', idleMs: 1_800_000 }],
  events: [
    { type: 'turn.began' },
    { type: 'turn.ended' },
    { type: 'stop.requested' },
    { type: 'kill.requested' },
  ],
  work: {
    process: { sends: [{ type: 'output.closed' }, { type: 'process.exited', error: DIED }] },
    initialize: { done: [true, false] },
    restoreSession: { error: [GONE, LOGIN] },
  },
  waits: { startWait: 60_000, loadWait: 300_000, exitWait: 3000, idleWait: 1_800_000 },
  invariants: {
    'it is ready only, and always, once the choices are applied': (step) =>
      step.did('agent.ready') === (step.left('alive.configuring') && is(step, 'xstate.done')),
    'the choices are applied to every session, new or restored': (step) =>
      step.did('applyChoices') ===
      (is(step, 'xstate.done') && (step.left('alive.creating') || step.left('alive.restoring'))),
    'it restores a session exactly when there is context to keep': (step) =>
      step.did('restoreSession') ===
      (step.left('alive.initializing') && 'output' in step.event && step.event.output === true),
    'it gives up a session only if the agent no longer has it, and says so': (step) =>
      step.did('noteContextLost') === lostSession(step) &&
      (step.left('alive.restoring') && step.did('createSession')) === lostSession(step),
    'its chat hears why it leaves, unless the chat asked': (step) =>
      step.did('agent.leaving') === (step.left('alive') && !wasToldToGo(step)),
    'a failed or late step of its start stops it': (step) =>
      !STARTING.some((state) => step.before.matches({ alive: state } as never)) ||
      !(is(step, 'xstate.error') || is(step, 'xstate.after')) ||
      lostSession(step) ||
      step.entered('stopping'),
    'only idling out counts as a plain stop': (step) =>
      (reasonForLeaving(step) === 'agent.stopped') ===
      (step.left('alive.idle') && is(step, 'xstate.after')),
    'it is busy from the start of a turn to its end': (step) =>
      step.entered('alive.busy') ===
        (step.before.matches({ alive: 'idle' }) && is(step, 'turn.began')) &&
      (!step.before.matches({ alive: 'busy' }) ||
        step.entered('alive.idle') === is(step, 'turn.ended')),
    'a request to stop is first put politely': (step) =>
      step.did('terminate') === step.entered('stopping') &&
      (!(wasAlive(step) && is(step, 'stop.requested')) || step.did('terminate')),
    'it is killed on request, when it hangs up, or when it will not go': (step) =>
      step.did('kill') ===
      ((wasAlive(step) && (is(step, 'kill.requested') || is(step, 'output.closed'))) ||
        (step.before.matches('stopping') && is(step, 'xstate.after'))),
    'it ends when its processes have gone, and not before': (step) =>
      step.entered('exited') === is(step, 'process.exited'),
  },
  resting: [],
});
