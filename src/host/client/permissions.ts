import type { Connection } from '../../actors/connection.js';
import type { TabView } from '../../model/client/view.js';
import { ErrorCode, hasReason, StatechatError } from '../../model/errors.js';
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

/** Rejects if the request has been answered already. */
export async function answerPermission(
  connection: Connection,
  sessionId: string,
  { permissionId, request }: PendingPermission,
  answer: PermissionAnswer,
): Promise<void> {
  const option = typeof answer === 'string' ? optionFor(request.options, answer) : answer;
  if (!option && answer !== 'deny') {
    const offered = request.options.map(({ optionId }) => optionId).join(', ');
    const message = `The agent does not offer to allow this once. Answer with one of its options: ${offered}.`;
    throw new StatechatError('permission.no_such_option', message);
  }
  const params = { sessionId, permissionId, optionId: option?.optionId };
  await connection.request('_acpmux/permission_respond', params);
}

/** Why a script's prompt cannot go on. The request stays open, for any client to answer. */
export function unanswered({ permissionId, request }: PendingPermission): StatechatError {
  const what = request.toolCall.title ?? 'use a tool';
  const message = `The agent asks for permission (${what}), and nothing here can answer. Give the tab an onPermission, or the chat a policy.`;
  return new StatechatError('permission.unanswered', message, { data: { permissionId } });
}

export interface PermissionDeskOptions {
  connection: Connection;
  handler: PermissionHandler;
  isOwn(view: TabView): boolean;
  /** The handler threw, or its answer was refused. */
  failed(error: unknown, view: TabView): void;
}

/** Puts each request that a tab shows to its handler, and carries out the answer. */
export class PermissionDesk {
  readonly #options: PermissionDeskOptions;
  readonly #asked = new Map<string, AbortController>();

  constructor(options: PermissionDeskOptions) {
    this.#options = options;
  }

  review(view: TabView): void {
    const pending = view.status === 'closed' ? [] : view.permissions;
    if (pending.length === 0 && this.#asked.size === 0) return;
    const open = new Map(pending.map((it) => [`${view.chat} ${it.permissionId}`, it]));
    for (const [key, asking] of this.#asked) {
      if (open.has(key)) continue;
      this.#asked.delete(key);
      asking.abort();
    }
    for (const [key, permission] of open) {
      if (this.#asked.has(key)) continue;
      const asking = new AbortController();
      this.#asked.set(key, asking);
      this.#ask(view, permission, asking.signal).catch((error: unknown) => {
        if (!asking.signal.aborted) this.#options.failed(error, view);
      });
    }
  }

  async #ask(view: TabView, permission: PendingPermission, signal: AbortSignal): Promise<void> {
    const { connection, handler, isOwn } = this.#options;
    const request = { ...permission, ...permission.request };
    const answer = await handler(request, { signal, own: isOwn(view) });
    // The first answer wins, so repeating one that may have been lost is safe.
    while (answer !== undefined && !signal.aborted) {
      try {
        return await answerPermission(connection, `${view.chat}`, permission, answer);
      } catch (error) {
        if (error instanceof StatechatError && error.code === ErrorCode.notFound) return;
        if (!hasReason(error, 'connection.lost')) throw error;
      }
    }
  }
}
