import { BehaviorSubject } from 'rxjs';
import { until } from '../../actors/until.js';
import { type ChatRecord, isMux } from '../../model/record.js';

/**
 * Puts permission requests in their place in a turn. A tab hears of one at once, when the text and
 * the tool call that lead up to it may not have been shown yet.
 */
export class RequestOrder {
  readonly #reached = new BehaviorSubject(new Set<string>());

  /** Call this once these records have been shown. */
  shown(records: readonly ChatRecord[]): void {
    for (const record of records) {
      if (!isMux(record) || record.kind !== 'permission_request') continue;
      this.#reached.next(this.#reached.value.add(record.msg.permissionId));
    }
  }

  /** Resolves once all that came before the request has been shown. */
  async reached(permissionId: string, signal: AbortSignal): Promise<void> {
    await until(this.#reached, (ids) => ids.has(permissionId), signal);
  }
}
