import { hasReason } from '../../model/errors.js';
import type { ChatDetail, Diagnosis } from '../../model/summary.js';
import { describeRequest } from '../chat/permission-text.js';
import { age, statusOf } from '../format.js';
import { table } from '../output.js';
import type { Subject } from './subject.js';

const STDERR_LINES = 10;

function facts(chat: ChatDetail, diagnosis: Diagnosis | null): string {
  const { turn, lastTurn } = chat;
  const since = diagnosis && `${new Date(diagnosis.since).toISOString()} (${age(diagnosis.since)})`;
  const ending = lastTurn?.errorText ?? lastTurn?.stopReason;
  const known = Object.entries({
    name: chat.name,
    id: chat.sessionId,
    host: chat.peer,
    title: chat.title,
    harness: chat.harness,
    folder: chat.cwd,
    transcript: chat._meta?.statechat?.path,
    model: chat.model,
    mode: chat.currentModeId,
    policy: chat.policy,
    status: statusOf(chat),
    'waiting for': diagnosis?.waitingFor,
    since,
    'agent pid': diagnosis?.agentPid,
    turns: chat.turnCount,
    'this turn': turn && `${age(turn.startedAt)} so far: ${turn.prompt}`,
    'last turn':
      lastTurn && `${lastTurn.status} ${age(lastTurn.endedAt)} ago${ending ? `: ${ending}` : ''}`,
  });
  return table(known.flatMap(([label, value]) => (value == null ? [] : [[label, String(value)]])));
}

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', heading, ...lines] : [];
}

/** `session info`. */
export async function info({ connection, out, chat, sessionId }: Subject): Promise<void> {
  const diagnosis = await connection
    .request('_statechat/diagnose', { sessionId })
    .catch((error: unknown) => {
      // A transcript has no agent, and an acpmux peer no such method.
      if (hasReason(error, 'connection.lost')) throw error;
      return null;
    });
  const stderr = diagnosis?.stderr.slice(-STDERR_LINES) ?? [];
  const text = [
    facts(chat, diagnosis),
    ...section(
      'Asking to:',
      chat.pending.map(({ request }) => describeRequest(request)),
    ),
    ...section(
      'Queued:',
      chat.queue.map(({ prompt }) => `  ${prompt}`),
    ),
    ...section(
      "The agent's last stderr lines:",
      stderr.map((line) => `  ${line}`),
    ),
  ];
  out.result({ ...chat, diagnosis }, text.join('\n'));
}
