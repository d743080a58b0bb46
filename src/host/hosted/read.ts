import { setImmediate } from 'node:timers/promises';
import type { StoredChat } from '../../io/store/chat-table.js';
import type { Store } from '../../io/store/store.js';
import { recordsOf } from '../../model/chunk-run.js';
import { kindFilter } from '../../model/kinds.js';
import type { Chat, ReadRange, Slice } from '../hub/source.js';
import { HOSTED_EPOCH } from './followers.js';

export type InheritedChat = Pick<Chat, 'read' | 'call'>;

type Found = Pick<Slice, 'records' | 'hasMore' | 'endsPage'>;

async function readStored(
  store: Store,
  { id, detail }: StoredChat,
  range: ReadRange,
  signal: AbortSignal,
): Promise<Found> {
  const scan = { ...range, wanted: kindFilter(range.kinds) };
  for (;;) {
    const { runs, resumeFrom } = store.records.scan(id, detail.sessionId, scan);
    const records = (range.backwards ? runs.reverse() : runs).flatMap((run) =>
      recordsOf(run, range),
    );
    if (records.length > 0 || resumeFrom === undefined)
      return { records, hasMore: resumeFrom !== undefined };
    scan[range.backwards ? 'beforeSeq' : 'afterSeq'] = resumeFrom;
    await setImmediate(undefined, { signal });
  }
}

/** A hosted chat's records. An adopted chat's older ones are still in the transcript that it began as. */
export async function readHosted(
  store: Store,
  stored: StoredChat,
  inherited: InheritedChat | undefined,
  asked: ReadRange,
  signal: AbortSignal,
): Promise<Slice> {
  const { lastSeq } = stored.detail;
  const range = { ...asked, beforeSeq: Math.min(asked.beforeSeq, lastSeq + 1) };
  const seam = stored.setup.inherited?.lastSeq ?? 0;
  const parts: (() => Found | Promise<Found>)[] = [];
  if (inherited && range.afterSeq < seam) {
    parts.push(() =>
      inherited.read({ ...range, beforeSeq: Math.min(range.beforeSeq, seam + 1) }, signal),
    );
  }
  if (range.beforeSeq > seam + 1) parts.push(() => readStored(store, stored, range, signal));
  if (range.backwards) parts.reverse();
  for (const [index, read] of parts.entries()) {
    const { records, hasMore, endsPage } = await read();
    if (records.length === 0) continue;
    return {
      records,
      endsPage,
      hasMore: hasMore || index < parts.length - 1,
      lastSeq,
      epoch: HOSTED_EPOCH,
    };
  }
  return { records: [], hasMore: false, lastSeq, epoch: HOSTED_EPOCH };
}
