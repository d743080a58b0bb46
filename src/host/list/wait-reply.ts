import type { RowFormat } from '../../model/list/pager.js';
import { byText } from '../../model/list/selection.js';
import { arrayOf, measureJson, type Spliced, spliced } from '../../model/spliced.js';
import { chatKey } from '../../model/summary.js';
import { type ListRow, type RowView, rowJson, stubOf } from './list-row.js';
import {
  conditionsMet,
  namedChats,
  type WaitContext,
  type WaitedRow,
  type WaitParams,
  waitForConditions,
} from './wait.js';
import { badCursor, hashWalk, pageOf, shortHash, type Walk } from './walks.js';

interface WaitPages {
  walks: Walk[];
  keeps(row: ListRow): boolean;
  timedOut: boolean;
}

/** `w<when the wait began>.<the row that led the first page, unless it timed out>.<last row>` */
const CURSOR = /^w([0-9a-f]{1,14})\.([0-9a-f]{16}|)\.([0-9a-f]{32}|)$/;

function cursorsOf(startedAt: number, leader: string): Walk['cursorAfter'] {
  return (row) =>
    `w${startedAt.toString(16)}.${leader}.${shortHash(row) === leader ? '' : row.hash}`;
}

async function firstPage(params: WaitParams, context: WaitContext): Promise<WaitPages> {
  const { rows, leader, timedOut, startedAt } = await waitForConditions(params, context);
  const cursorAfter = cursorsOf(startedAt, leader ? shortHash(leader) : '');
  // A reader that takes only the first page still learns what ended its wait.
  const place = (row: ListRow): string => (row === leader ? '' : row.hash);
  return {
    walks: [
      { rows: () => rows, cursorAfter },
      { rows: () => rows.toSorted((a, b) => byText(place(a), place(b))), cursorAfter },
    ],
    keeps: () => true,
    timedOut,
  };
}

/** Nothing was kept of the wait, so the rest of its chats are read from the index as they are now. */
async function laterPage(
  cursor: string,
  params: WaitParams,
  context: WaitContext,
): Promise<WaitPages> {
  const { index } = context;
  const [, time = '', leader = '', after] = CURSOR.exec(cursor) ?? [];
  const startedAt = Number.parseInt(time, 16);
  // Which chats were busy before this daemon started is not known.
  if (!(startedAt >= Math.floor(index.startedAt))) throw badCursor(cursor);
  const named = new Set((await namedChats(params, context)).map(({ ref }) => chatKey(ref)));
  await index.load();
  return {
    walks: [{ rows: hashWalk(after).rows, cursorAfter: cursorsOf(startedAt, leader) }],
    keeps: (row) =>
      (named.size ? named.has(row.key) : index.wasBusySince(row.key, startedAt)) &&
      shortHash(row) !== leader,
    timedOut: leader === '',
  };
}

type WaitItem = Spliced & { resolved: boolean };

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

/** Waits, unless the params hold a cursor, and gives the function that writes the reply. */
export async function waitReply(
  params: WaitParams,
  view: RowView,
  context: WaitContext,
): Promise<() => Spliced> {
  const { walks, keeps, timedOut } = await (params.cursor
    ? laterPage(params.cursor, params, context)
    : firstPage(params, context));
  return () => {
    const format = waitFormat(params, view);
    const bounds = { pageBytes: params._meta?.statechat?.pageBytes };
    const { items, nextCursor } = pageOf(context.index, walks, keeps, format, bounds);
    const resolved = arrayOf(items.filter((item) => item.resolved));
    const rest = JSON.stringify({ timedOut, nextCursor }).slice(1);
    return spliced`{"sessions":${arrayOf(items)},"resolved":${resolved},${rest}`;
  };
}
