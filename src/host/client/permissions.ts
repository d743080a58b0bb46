import type { Connection } from '../../actors/connection.js';
import { StatechatError } from '../../model/errors.js';
import { isObject } from '../../model/json.js';
import { checkValue, rule } from '../../model/options.js';
import { optionFor, type Verdict } from '../../model/policy.js';
import type { PermissionRequest } from '../../model/record.js';
import type { PendingPermission } from '../../model/summary.js';

/** `allow` is once only. Name an option for anything else, such as "always". */
export type PermissionAnswer = Verdict | { optionId: string };

export interface PermissionContext {
  /** Aborts if someone else answers first, or the tab leaves the chat. */
  signal: AbortSignal;
  /** Whether the turn that asks was begun by a prompt from this tab. */
  own: boolean;
}

/** Called once for each request in the tab's chat. Undefined leaves it for someone else. */
export type PermissionHandler = (
  request: PendingPermission & PermissionRequest,
  context: PermissionContext,
) => PermissionAnswer | undefined | Promise<PermissionAnswer | undefined>;

const ANSWER = rule(
  "'allow', 'deny' or { optionId }",
  (it) => it === 'allow' || it === 'deny' || (isObject(it) && typeof it.optionId === 'string'),
);

/** Rejects if the request has been answered already. */
export async function answerPermission(
  connection: Connection,
  sessionId: string,
  { permissionId, request }: PendingPermission,
  answer: PermissionAnswer,
): Promise<void> {
  checkValue('The answer to a permission request', answer, ANSWER);
  const option = typeof answer === 'string' ? optionFor(request.options, answer) : answer;
  if (!option && answer !== 'deny') {
    const offered = request.options.map(({ optionId }) => optionId).join(', ');
    const message = `The agent does not offer to allow this once. Answer with one of its options: ${offered}.`;
    throw new StatechatError('permission.no_such_option', message);
  }
  const params = { sessionId, permissionId, optionId: option?.optionId };
  await connection.request('_acpmux/permission_respond', params);
}
