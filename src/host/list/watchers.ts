import type { Subscription } from 'rxjs';
import { RawJson } from '../../io/rpc.js';
import { MAX_HELD_CHANGES } from '../../model/list/limits.js';
import { wholeOrStub } from '../../model/list/pager.js';
import { isMux } from '../../model/record.js';
import { wholeText } from '../../model/spliced.js';
import { chatKey } from '../../model/summary.js';
import type { WireNotifications } from '../../model/wire.js';
import type { Caller, Chat } from '../hub/source.js';
import type { ListIndex } from './list-index.js';
import { type ListRow, type RowView, summaryFormat, withMember } from './list-row.js';
import { type RowChange, refOf } from './row-source.js';

export interface WatcherOptions extends RowView {
  localOnly: boolean;
}

const KIND_OF_RECORD = new Map([
  ['queued', 'queue'],
  ['dequeued', 'queue'],
  ['queue_removed', 'queue'],
  ['permission_auto', 'permission_resolved'],
]);

type Changed = WireNotifications['_acpmux/session_changed'];

function changedParams(change: RowChange, view: RowView): Changed | RawJson {
  if ('ref' in change) {
    const ref = { sessionId: change.ref.sessionId, peer: change.ref.peer };
    return { ...ref, kind: 'purged', session: ref };
  }
  const { kind: recordKind, seq, row } = change;
  const kind = KIND_OF_RECORD.get(recordKind) ?? recordKind;
  const own = { sessionId: row.sessionId, peer: row.peer, kind, recordKind, seq };
  return new RawJson(wholeText(withMember(own, 'session', wholeOrStub(row, summaryFormat(view)))));
}

/** One connection's watch. While it is behind, only the latest news of each chat is held for it. */
class Watcher {
  readonly #caller: Caller;
  readonly #held = new Map<string, () => void>();
  options: WatcherOptions;

  constructor(caller: Caller, options: WatcherOptions) {
    this.#caller = caller;
    this.options = options;
  }

  tell(subject: string, send: (caller: Caller) => void): void {
    if (this.#held.size === 0 && !this.#caller.congested) {
      send(this.#caller);
      return;
    }
    if (this.#held.size === 0) void this.#catchUp();
    if (this.#held.size >= MAX_HELD_CHANGES) {
      this.#held.clear();
      this.#held.set('', () => this.#caller.notify('_acpmux/lagged', { watch: true }));
    }
    this.#held.set(subject, () => send(this.#caller));
  }

  stop(): void {
    this.#held.clear();
  }

  async #catchUp(): Promise<void> {
    do {
      await this.#caller.drained();
      for (const [subject, send] of this.#held) {
        this.#held.delete(subject);
        send();
        if (this.#caller.congested) break;
      }
    } while (this.#held.size > 0);
  }
}

/** Sends the list's changes, and requests for permission, to the connections that watch it. */
export class Watchers {
  readonly #index: ListIndex;
  readonly #resolve: (key: string) => Promise<Chat>;
  /** By the signal of each one's connection. */
  readonly #watchers = new Map<AbortSignal, { watcher: Watcher; leave(): void }>();
  #subscription: Subscription | undefined;

  constructor(index: ListIndex, resolve: (key: string) => Promise<Chat>) {
    this.#index = index;
    this.#resolve = resolve;
  }

  /** A connection has one watch, so a second call only changes its options. */
  add(caller: Caller, options: WatcherOptions): void {
    const known = this.#watchers.get(caller.signal);
    if (known) known.watcher.options = options;
    if (known || caller.signal.aborted) return;
    const leave = (): void => this.remove(caller);
    caller.signal.addEventListener('abort', leave);
    this.#watchers.set(caller.signal, { watcher: new Watcher(caller, options), leave });
    this.#subscription ??= this.#index.changes.subscribe((change) => this.#publish(change));
  }

  remove({ signal }: Caller): void {
    const known = this.#watchers.get(signal);
    if (!known) return;
    signal.removeEventListener('abort', known.leave);
    known.watcher.stop();
    this.#watchers.delete(signal);
  }

  #publish(change: RowChange): void {
    const ref = refOf(change);
    for (const { watcher } of this.#watchers.values()) {
      if (ref.peer && watcher.options.localOnly) continue;
      watcher.tell(`chat ${chatKey(ref)}`, (caller) =>
        caller.notify('_acpmux/session_changed', changedParams(change, watcher.options)),
      );
    }
    if ('row' in change && change.kind === 'permission_request' && !change.unlinked) {
      // A chat that cannot be read any more has no request left to answer.
      this.#announceRequest(change.row, change.seq).catch(() => {});
    }
  }

  /** A row only counts its chat's requests, so the request itself is read from the log. */
  async #announceRequest({ key, sessionId, peer }: ListRow, seq: number): Promise<void> {
    // A daemon that mirrors this one reads the request itself, if it has watchers of its own.
    const audience = () =>
      [...this.#watchers.values()].filter((it) => !it.watcher.options.localOnly);
    if (audience().length === 0) return;
    const chat = await this.#resolve(key);
    const range = { afterSeq: seq - 1, beforeSeq: seq + 1, backwards: false, joined: false };
    const { records } = await chat.read(
      { ...range, kinds: ['permission_request'], limit: 1, maxBytes: 1 },
      new AbortController().signal,
    );
    const [record] = records;
    if (!record || !isMux(record) || record.kind !== 'permission_request') return;
    const { permissionId, request } = record.msg;
    const params = { sessionId, peer, permissionId, request, seq };
    for (const { watcher } of audience()) {
      watcher.tell(`request ${seq} ${key}`, (caller) =>
        caller.notify('_acpmux/permission_pending', { ...params, via: peer ? 'peer' : 'watch' }),
      );
    }
  }
}
