import { StatechatError } from '../../model/errors.js';
import { optionFor, type Verdict } from '../../model/policy.js';
import type { ChatDetail, PendingPermission } from '../../model/summary.js';
import { describeRequest } from '../chat/permission-text.js';
import { usageError } from '../failure.js';
import type { Subject } from './subject.js';

/** Never guesses among several: an allow must go to the request that the person has read. */
function requestMeant({ name, pending }: ChatDetail, id: string | undefined): PendingPermission {
  const [first, ...others] = pending.filter((it) => id === undefined || it.permissionId === id);
  if (!first) {
    const what = id ? `the request ${id}, which may have been answered` : 'permission';
    const message = `${name} is not waiting for ${what}. \`statechat pending\` lists what is.`;
    throw new StatechatError('permission.not_pending', message);
  }
  if (others.length === 0) return first;
  const texts = pending.map((it) => `--id ${it.permissionId}\n${describeRequest(it.request)}`);
  throw usageError(`${name} has ${pending.length} requests. Say which:\n${texts.join('\n')}`);
}

/** `session allow` or `session deny`. */
export function answer(verdict: Verdict) {
  return async (
    subject: Subject,
    chosen: string | undefined,
    flags: { id?: string },
  ): Promise<void> => {
    const { connection, out, chat, sessionId } = subject;
    const { permissionId, request } = requestMeant(chat, flags.id);
    const kind = verdict === 'allow' ? 'allow_' : 'reject_';
    const fitting = request.options.filter((option) => option.kind.startsWith(kind));
    const option = chosen
      ? fitting.find((it) => it.optionId === chosen)
      : optionFor(fitting, verdict);
    // With no option at all the request is cancelled, which denies it too.
    if (!option && (chosen || verdict === 'allow')) {
      const offered = fitting.map(({ optionId, name }) => `${optionId} (${name})`).join(', ');
      throw usageError(
        `Name an option that would ${verdict} it. The agent offers: ${offered || 'none'}.`,
      );
    }
    const params = { sessionId, permissionId, optionId: option?.optionId ?? null };
    await connection.request('_acpmux/permission_respond', params);
    out.result(
      params,
      `${verdict === 'allow' ? 'Allowed' : 'Denied'}:\n${describeRequest(request)}`,
    );
  };
}
