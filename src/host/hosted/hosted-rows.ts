import { map, type Observable } from 'rxjs';
import type { SettledChat } from '../../io/store/settled-chats.js';
import type { Store } from '../../io/store/store.js';
import { isUnsettled, needsAgent } from '../../model/hosted-chat.js';
import type { ChatSummary, SummaryChange } from '../../model/summary.js';
import { type ListRow, toListRow } from '../list/list-row.js';
import type { RowSource } from '../list/row-source.js';
import { SettledRow } from './settled-row.js';

interface Hosted {
  store: Store;
  changes: Observable<SummaryChange>;
  summary(sessionId: string): ChatSummary;
  attached(sessionId: string): number;
}

/** Hosted chats as the list reads them. Only the unsettled are held, however many are stored. */
export function hostedRows(hosted: Hosted): RowSource {
  const { chats, settled } = hosted.store;
  const rowOf = (stored: SettledChat): ListRow =>
    new SettledRow(stored, hosted.attached(stored.sessionId));

  return {
    rows: () => chats.unsettled().map((sessionId) => toListRow(hosted.summary(sessionId))),
    rowChanges: hosted.changes.pipe(
      map((change) => {
        if ('ref' in change) return change;
        const { kind, seq, summary } = change;
        return { kind, seq, row: toListRow(summary), shelved: !isUnsettled(summary) };
      }),
    ),
    shelf: {
      *after(order, place, { peer, status = '' }) {
        if (peer || needsAgent(status)) return;
        for (const stored of settled.after(order, place)) yield rowOf(stored);
      },
      withHash(hash) {
        const stored = settled.withHash(hash);
        return stored && rowOf(stored);
      },
      hasHash: (hash) => settled.hasHash(hash),
      ids: () => settled.ids(),
      count: () => settled.count(),
    },
  };
}
