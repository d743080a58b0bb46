import type { NewSessionResponse } from '@agentclientprotocol/sdk';
import type { ChatLog } from '../../io/store/chat-log.js';
import { selected } from '../../model/config-options.js';
import { ErrorCode, hasReason, messageOf, StatechatError } from '../../model/errors.js';
import type { ChatDetail, ModelState } from '../../model/summary.js';
import type { AgentLink } from './agent-link.js';

type Opened = Partial<NewSessionResponse & { models: ModelState | null }>;

/** What agents answer when asked for a session that they do not have. */
const GONE_CODES: unknown[] = [
  ErrorCode.notFound,
  ErrorCode.internal,
  ErrorCode.invalidParams,
  ErrorCode.unknownMethod,
];

export function agentSessionIdOf({ detail }: ChatLog): string {
  return detail._meta?.statechat?.agentSessionId ?? '';
}

export async function initialize(
  link: AgentLink,
  log: ChatLog,
  signal: AbortSignal,
): Promise<void> {
  const { agentInfo = null, agentCapabilities = null } = await link.greet(signal);
  log.patch('agent', { agentInfo, agentCapabilities });
}

export async function createSession(
  link: AgentLink,
  log: ChatLog,
  signal: AbortSignal,
): Promise<void> {
  const params = { cwd: log.detail.cwd, mcpServers: log.setup.mcpServers };
  const opened = await link.request<Opened>('session/new', params, signal);
  if (typeof opened.sessionId !== 'string') {
    throw new StatechatError(
      'agent.protocol',
      `The agent "${link.harness.name}" answered session/new without a sessionId. Check that its command speaks ACP.`,
    );
  }
  const statechat = { ...log.detail._meta?.statechat, agentSessionId: opened.sessionId };
  log.configure({ hasContext: false });
  log.patch('agent', { ...offerIn(opened, log.detail), _meta: { statechat } });
}

/** Prefers resume to load, which would replay a history that the log already has. */
export async function restoreSession(
  link: AgentLink,
  log: ChatLog,
  signal: AbortSignal,
): Promise<void> {
  const { agentCapabilities: can, cwd } = log.detail;
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
  if (method === 'session/load' && !can?.loadSession) {
    throw new StatechatError('agent.session_gone', 'This agent cannot load or resume a session');
  }
  const params = { sessionId: agentSessionIdOf(log), cwd, mcpServers: log.setup.mcpServers };
  try {
    const opened = await link.request<Opened>(method, params, signal);
    log.patch('agent', offerIn(opened, log.detail));
  } catch (error) {
    const isGone = hasReason(error, 'agent.error') && GONE_CODES.includes(error.data.agentCode);
    throw isGone ? new StatechatError('agent.session_gone', error.message) : error;
  }
}

export function noteContextLost(log: ChatLog, cause: unknown): void {
  log.append('hub_notice', {
    reason: 'context_lost',
    text: `The agent could not restore its session ${agentSessionIdOf(log)}, so it remembers none of the earlier turns. They are still shown here; tell it what it needs. (${messageOf(cause)})`,
  });
}

/** An agent may leave its settings out when it restores a session; the known ones then stand. */
function offerIn(opened: Opened, known: ChatDetail): Partial<ChatDetail> {
  const modes = Array.isArray(opened.modes?.availableModes) ? opened.modes : known.modes;
  const models = Array.isArray(opened.models?.availableModels) ? opened.models : known.models;
  const configOptions = Array.isArray(opened.configOptions)
    ? opened.configOptions
    : known.configOptions;
  return {
    modes,
    models,
    configOptions,
    currentModeId: modes?.currentModeId ?? selected(configOptions, 'mode') ?? null,
    model: selected(configOptions, 'model') ?? models?.currentModelId ?? null,
  };
}
