import { type PageBounds, PageDraft, type RowFormat } from '../../model/list/pager.js';
import { byText } from '../../model/list/selection.js';
import { arrayOf, measureJson, type Spliced, spliced } from '../../model/spliced.js';
import { chatKey } from '../../model/summary.js';
import { type ListRow, type RowView, rowJson, stubOf } from './list-row.js';
import type { Sliced } from './pacer.js';
import { type ReadPage, readPage } from './read-page.js';
import {
  conditionsMet,
  namedChats,
  type WaitContext,
  type WaitedRow,
  type WaitOutcome,
  type WaitParams,
  waitForConditions,
} from './wait.js';
import { badCursor, hashWalk, shortHash, type Walk } from './walks.js';

type WaitItem = Spliced & { resolved: boolean };

interface Paging {
  format: RowFormat<WaitedRow, WaitItem>;
  bounds: PageBounds;
}

/** `w<when the wait began>.<the row that led the first page, unless it timed out>.<last row>` */
const CURSOR = /^w([0-9a-f]{1,14})\.([0-9a-f]{16}|)\.([0-9a-f]{32}|)$/;

function cursorsOf(startedAt: number, leader: string): Walk['cursorAfter'] {
  return (row) =>
    `w${startedAt.toString(16)}.${leader}.${shortHash(row) === leader ? '' : row.hash}`;
}

function written({ items, nextCursor }: ReadPage<WaitItem>, timedOut: boolean): Spliced {
  const resolved = arrayOf(items.filter((item) => item.resolved));
  const rest = JSON.stringify({ timedOut, nextCursor }).slice(1);
  return spliced`{"sessions":${arrayOf(items)},"resolved":${resolved},${rest}`;
}

/** Its rows are in memory, so one slice is enough. */
function* firstPage(outcome: WaitOutcome, { format, bounds }: Paging): Sliced<Spliced> {
  const { rows, leader, timedOut, startedAt } = outcome;
  const draft = new PageDraft(format, bounds);
  for (const row of rows) draft.add(row);
  // A reader that takes only the first page still learns what ended its wait.
  const place = (row: ListRow): string => (row === leader ? '' : row.hash);
  const isCut = draft.overflows;
  const { items, cutAt } = draft.finish((a, b) => (isCut ? byText(place(a), place(b)) : 0));
  const nextCursor = cutAt && cursorsOf(startedAt, leader ? shortHash(leader) : '')(cutAt);
  return written({ items, nextCursor }, timedOut);
}

/** Nothing was kept of the wait, so the rest of its chats are read from the index as they are now. */
async function laterPage(
  cursor: string,
  params: WaitParams,
  context: WaitContext,
  paging: Paging,
): Promise<Sliced<Spliced>> {
  const { index } = context;
  const [, time = '', leader = '', after] = CURSOR.exec(cursor) ?? [];
  const startedAt = Number.parseInt(time, 16);
  // Which chats were busy before this daemon started is not known.
  if (!(startedAt >= Math.floor(index.startedAt))) throw badCursor(cursor);
  const named = new Set((await namedChats(params, context)).map(({ ref }) => chatKey(ref)));
  await index.load();
  const walk = { ...hashWalk(after), cursorAfter: cursorsOf(startedAt, leader) };
  const keeps = (row: ListRow): boolean =>
    (named.size ? named.has(row.key) : index.wasBusySince(row.key, startedAt)) &&
    shortHash(row) !== leader;
  return (function* () {
    return written(yield* readPage(context, { ...paging, walk, filter: {}, keeps }), leader === '');
  })();
}

function waitFormat(params: WaitParams, view: RowView): RowFormat<WaitedRow, WaitItem> {
  const verdictOn = (row: WaitedRow) => {
    const matched = conditionsMet(row, params);
    return { resolved: matched.length > 0, matched, missing: row.missing };
  };
  return {
    whole(row) {
      const verdict = verdictOn(row);
      const members = `,${JSON.stringify(verdict).slice(1, -1)}`;
      return { ...rowJson(row, view, members), resolved: verdict.resolved };
    },
    stub(row, bytes) {
      const verdict = verdictOn(row);
      return { ...measureJson({ ...stubOf(row, bytes), ...verdict }), resolved: verdict.resolved };
    },
    // The reply lists a resolved row twice.
    cost: ({ bytes, resolved }) => (resolved ? 2 * bytes + 1 : bytes),
  };
}

/** Waits, unless the params hold a cursor, and gives the job that writes the reply. */
export async function waitReply(
  params: WaitParams,
  view: RowView,
  context: WaitContext,
): Promise<Sliced<Spliced>> {
  const bounds = { pageBytes: params._meta?.statechat?.pageBytes };
  const paging = { format: waitFormat(params, view), bounds };
  if (params.cursor) return laterPage(params.cursor, params, context, paging);
  return firstPage(await waitForConditions(params, context), paging);
}
