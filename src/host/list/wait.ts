import {
  concat,
  defer,
  filter,
  firstValueFrom,
  fromEvent,
  map,
  merge,
  mergeAll,
  NEVER,
  type Observable,
} from 'rxjs';
import { timerOn } from '../../actors/deadline.js';
import type { Clock } from '../../actors/runtime.js';
import { splitDetail } from '../../model/hosted-chat.js';
import { MAX_TIMEOUT_MS } from '../../model/limits.js';
import { MEETS } from '../../model/list/conditions.js';
import type { ListParams, WaitCondition } from '../../model/list/wire.js';
import { type ChatDetail, type ChatRef, chatKey } from '../../model/summary.js';
import type { Chat } from '../hub/source.js';
import type { ListIndex } from './list-index.js';
import { type ListRow, toListRow } from './list-row.js';
import type { Pacer } from './pacer.js';
import { refOf } from './row-source.js';

export type WaitParams = ListParams<'_acpmux/wait'>;
export type WaitedRow = ListRow & { missing?: true };

export interface WaitContext {
  index: ListIndex;
  pacer: Pacer;
  resolve(key: string): Promise<Chat>;
  clock: Clock;
  signal: AbortSignal;
}

export interface WaitOutcome {
  /** Each chat as it was when the wait ended. */
  rows: WaitedRow[];
  /** A chat that met a condition, unless the wait timed out. */
  leader?: WaitedRow;
  timedOut: boolean;
  startedAt: number;
}

export function conditionsMet(row: WaitedRow, { until, afterSeq }: WaitParams): WaitCondition[] {
  // Nothing more can happen to a deleted chat, so it ends any wait.
  if (row.missing) return ['closed'];
  const floor = afterSeq?.[row.key] ?? afterSeq?.[row.sessionId] ?? afterSeq?.[row.name];
  if (typeof floor === 'number' && row.stateSeq <= floor) return [];
  const wanted = until?.length ? until : (['ready', 'permission'] as const);
  return wanted.filter((condition) => MEETS[condition](row));
}

export function namedChats({ sessions = [] }: WaitParams, { resolve }: WaitContext) {
  return Promise.all(sessions.map((key) => resolve(key)));
}

const detailRow = (detail: ChatDetail): ListRow => toListRow(splitDetail(detail).summary);

function deletedRow({ sessionId, peer }: ChatRef, updatedAt: number): WaitedRow {
  return { ...toListRow({ sessionId, peer, status: 'closed', updatedAt }), missing: true };
}

const timeUp = (clock: Clock, timeoutMs: number | undefined): Observable<void> =>
  timeoutMs === undefined ? NEVER : timerOn(clock, Math.min(timeoutMs, MAX_TIMEOUT_MS));

/** Waits until one or all of the named chats, or of those that are busy now, meet a condition. */
export async function waitForConditions(
  params: WaitParams,
  context: WaitContext,
): Promise<WaitOutcome> {
  const { index, clock, signal } = context;
  const chats = await namedChats(params, context);
  if (chats.length === 0) await index.load();
  signal.throwIfAborted();
  const startedAt = Math.floor(clock.now());
  const keys = new Set(chats.length ? chats.map(({ ref }) => chatKey(ref)) : index.busy.keys());
  if (keys.size === 0) return { rows: [], timedOut: false, startedAt };

  const rows = new Map<string, WaitedRow>();
  const met = new Set<WaitedRow>();
  const isOver = (): boolean => rows.size === keys.size && met.size >= (params.all ? keys.size : 1);
  const see = (row: WaitedRow): boolean => {
    const known = rows.get(row.key);
    // An owner's answer and the news of a change can overtake each other.
    if (known && (known.missing || (!row.missing && row.stateSeq < known.stateSeq))) return false;
    if (known) met.delete(known);
    rows.set(row.key, row);
    if (conditionsMet(row, params).length > 0) met.add(row);
    return isOver();
  };

  const changed = index.changes.pipe(
    filter((change) => keys.has(chatKey(refOf(change)))),
    map((change) => ('row' in change ? change.row : deletedRow(change.ref, clock.now()))),
  );
  // A named chat is read from its owner, so that a prompt sent just before the wait is seen.
  const current = chats.length
    ? defer(() => Promise.all(chats.map(async (it) => detailRow(await it.detail(signal))))).pipe(
        mergeAll(),
      )
    : defer(() => index.busy.values());
  await firstValueFrom(
    merge(
      changed.pipe(filter(see)),
      concat(current.pipe(filter(see)), timeUp(clock, params.timeoutMs)),
      fromEvent(signal, 'abort'),
    ),
  );
  signal.throwIfAborted();
  const [leader] = isOver() ? met : [];
  return { rows: [...rows.values()], leader, timedOut: !leader, startedAt };
}
