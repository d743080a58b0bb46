import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { ErrorCode, StatechatError } from './errors.js';
import type { Harness } from './harness.js';
import { STDERR_TAIL_CHARS } from './limits.js';
import { head } from './text.js';

/** How an agent's process ended. `spawnError` is a system error code, if it never began. */
export interface AgentExit {
  code?: number | null;
  signal?: string | null;
  spawnError?: string;
}

const QUOTED_STDERR_LINES = 8;

function agentError(reason: string, message: string): StatechatError {
  return new StatechatError(reason, message, { code: ErrorCode.internal });
}

export function missingAgent(
  { name, argv, install }: Harness,
  why = 'was not found',
): StatechatError {
  const setting = name.startsWith('--') ? name : `harnesses.${name}.argv in config.json`;
  const remedy = install
    ? `Install it with \`${install}\`, or try the harness "demo", which needs nothing.`
    : `Install it, or correct ${setting}.`;
  return new StatechatError(
    'harness.missing',
    `The program "${argv[0]}" of harness "${name}" ${why}. ${remedy}`,
  );
}

export function noRoomForAgent(harness: string): StatechatError {
  return agentError(
    'agent.no_room',
    `The agent "${harness}" could not be started, because too many files are open. Stop some chats or clients, or raise \`ulimit -n\`.`,
  );
}

export function exitError(
  harness: Harness,
  exit: AgentExit,
  stderr: readonly string[],
): StatechatError {
  if (exit.spawnError === 'ENOENT') return missingAgent(harness);
  if (exit.spawnError) return missingAgent(harness, `could not be run (${exit.spawnError})`);
  const how = exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code ?? 0}`;
  const lastWords = stderr.slice(-QUOTED_STDERR_LINES).join('\n');
  return agentError(
    'agent.exited',
    `The agent "${harness.name}" ${how}. The next prompt starts it again; if it keeps failing, run \`statechat doctor\`.` +
      (lastWords && ` Its last output:\n${lastWords}`),
  );
}

/** An agent's error reply, as the person should see it. */
export function replyError(
  harness: Harness,
  method: string,
  error: StatechatError,
): StatechatError {
  const { details, message } = error.data;
  const more = [details, message].find((it) => typeof it === 'string');
  const said = head(more ? `${error.message}: ${more}` : error.message, STDERR_TAIL_CHARS);
  // ACP gives this code to "authentication required", but agents also use it for other refusals.
  if (error.code === ErrorCode.refused && /auth|log ?in|sign ?in|api.?key|credential/i.test(said)) {
    const remedy = harness.login ?? "Log in with the agent's own command";
    return new StatechatError(
      'agent.login_required',
      `The agent "${harness.name}" needs a login (${said}). ${remedy}, then send the prompt again.`,
    );
  }
  return new StatechatError(
    'agent.error',
    `The agent "${harness.name}" failed ${method}: ${said}`,
    {
      code: ErrorCode.internal,
      data: { agentCode: error.code },
    },
  );
}

export function startTimeout(step: string, waitedMs: number): StatechatError {
  return agentError(
    'agent.timeout',
    `The agent did not answer ${step} within ${waitedMs / 1000} s. Check that its command speaks ACP on stdio and is not waiting for input; \`statechat doctor\` tries it.`,
  );
}

export const agentStopped = (): StatechatError =>
  agentError('agent.stopped', 'The agent was stopped.');

export const outcomeUnknown = (): StatechatError =>
  agentError(
    'outcome_unknown',
    'The daemon stopped during this turn, so the agent may have done all, some or none of it. It was not run again: check the work, then send a new prompt.',
  );

/**
 * Whether an update says that the turn has failed, or has recovered. Codex reports a failure as
 * ordinary text and ends the turn as if all were well, so this is the only sign of it.
 */
export function reportsFailure(update: SessionUpdate): boolean | undefined {
  type CodexMeta = { codex?: { threadStatus?: { type?: string } } } | null | undefined;
  const status = (update._meta as CodexMeta)?.codex?.threadStatus?.type;
  return status === undefined ? undefined : status === 'systemError';
}

export function reportedFailure(harness: string): StatechatError {
  return agentError(
    'agent.error',
    `The agent "${harness}" could not finish its turn; its reply says why. \`statechat doctor\` checks its login.`,
  );
}
