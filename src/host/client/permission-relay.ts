import type { Connection } from '../../actors/connection.js';
import type { TabView } from '../../model/client/view.js';
import { ErrorCode, hasReason, StatechatError } from '../../model/errors.js';
import type { PendingPermission } from '../../model/summary.js';
import { answerPermission, type PermissionHandler } from './permissions.js';

export interface PermissionRelayOptions {
  connection: Connection;
  handler: PermissionHandler;
  isOwn(view: TabView): boolean;
  /** The handler threw, or its answer was refused. */
  failed(error: unknown, view: TabView): void;
}

/** Puts each request that a tab shows to its handler, and carries out the answer. */
export class PermissionRelay {
  readonly #options: PermissionRelayOptions;
  readonly #asked = new Map<string, AbortController>();

  constructor(options: PermissionRelayOptions) {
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
