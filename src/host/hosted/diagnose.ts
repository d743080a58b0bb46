import type { RunningChat } from '../../actors/hosted/running-chat.js';
import type { ChatDetail, Diagnosis } from '../../model/summary.js';
import type { Supervisor } from './supervisor.js';

const STARTING: Record<string, string> = {
  initializing: 'the agent to start and answer initialize',
  restoring: 'the agent to restore its session',
  creating: 'the agent to create a session',
  configuring: "the agent to take the chat's mode, model and options",
};

function waitingFor(chat: RunningChat | undefined, { pending, status }: ChatDetail): string {
  const state = chat?.actor.getSnapshot();
  if (!state) {
    return status === 'disconnected'
      ? 'a prompt, which will restart the agent that died'
      : 'a prompt, which will start its agent';
  }
  const [request] = pending;
  if (request)
    return `an answer to the permission request "${request.request.toolCall.title ?? request.permissionId}"`;
  if (state.matches({ hosting: 'starting' })) {
    const agent = state.children.agent?.getSnapshot() as { value: { alive?: string } } | undefined;
    return STARTING[agent?.value.alive ?? ''] ?? 'the agent to start';
  }
  if (!state.hasTag('serving')) return 'the agent to exit';
  if (state.matches({ hosting: { serving: { work: { turn: 'cancelling' } } } })) {
    return 'the agent to stop its cancelled turn';
  }
  return state.context.turn ? 'the agent to finish its turn' : 'a prompt';
}

export function diagnose(supervisor: Supervisor, detail: ChatDetail): Diagnosis {
  const chat = supervisor.running(detail.sessionId);
  return {
    waitingFor: waitingFor(chat, detail),
    since: chat?.since ?? detail.updatedAt,
    agentPid: chat?.agentPid ?? null,
    stderr: supervisor.output(detail.sessionId),
  };
}
