import { hashOf } from '../../io/chat-hash.js';
import type { Activity } from '../../model/list/conditions.js';
import { STUB_CWD_CHARS } from '../../model/list/limits.js';
import type { RowFormat } from '../../model/list/pager.js';
import { maskSummary } from '../../model/list/secrets.js';
import { listedAt, type Place } from '../../model/list/selection.js';
import type { ChatStub } from '../../model/list/wire.js';
import { measure, measureJson, type Spliced, spliced } from '../../model/spliced.js';
import { type ChatSummary, chatKey } from '../../model/summary.js';
import { head } from '../../model/text.js';

/** One way of showing a row. */
export interface Wording {
  /** The summary's JSON with `tools` last, and without `status` or the closing brace. */
  json: Buffer;
  /** Where the `tools` member starts, or the end if there is none. */
  toolsAt: number;
  title: string | null;
}

/**
 * A summary as the daemon keeps it: serialized once, beside the few fields that lists look at.
 * The text is held as UTF-8 outside the heap, which would otherwise grow to a multiple of it.
 */
export interface ListRow extends Place, Activity, Wording {
  key: string;
  name: string;
  cwd: string;
  stateSeq: number;
  /** What differs for a reader that may not see secrets, if there are any. */
  masked: Wording | undefined;
}

/** What one reader may see of a row. */
export interface RowView {
  masked: boolean;
  withTools: boolean;
}

type Allocate = (bytes: number) => Buffer;

type Listable = Pick<ChatStub, 'sessionId' | 'status' | 'updatedAt'> & Partial<ChatSummary>;

function worded({ status: _, tools, ...members }: Listable, allocate: Allocate): Wording {
  const text = JSON.stringify(members);
  const toolsMember = tools === undefined ? '' : `,"tools":${JSON.stringify(tools)}`;
  const toolsAt = Buffer.byteLength(text) - '}'.length;
  const json = allocate(toolsAt + Buffer.byteLength(toolsMember));
  json.write(text, 0, toolsAt);
  json.write(toolsMember, toolsAt);
  return { json, toolsAt, title: members.title ?? null };
}

export function maskedWording(summary: Listable, allocate: Allocate): Wording | undefined {
  const masked = maskSummary(summary);
  return masked === summary ? undefined : worded(masked, allocate);
}

/** A row's tools, parsed again. */
export function toolsOf({ json, toolsAt }: ListRow): unknown {
  return JSON.parse(`{${json.toString('utf8', toolsAt + ','.length)}}`).tools;
}

/** By default a row has memory of its own: from Node's pool, it would keep its dead neighbours'. */
export function toListRow(summary: Listable, allocate: Allocate = Buffer.allocUnsafeSlow): ListRow {
  const key = chatKey(summary);
  const { json, toolsAt, title } = worded(summary, allocate);
  return {
    key,
    hash: hashOf(key),
    sessionId: summary.sessionId,
    peer: summary.peer,
    name: summary.name ?? key,
    cwd: summary.cwd ?? '',
    status: summary.status,
    updatedAt: listedAt(summary),
    stateSeq: summary.stateSeq ?? 0,
    unread: summary.unread ?? false,
    working: Boolean(summary.turn || summary.queued),
    asking: Boolean(summary.pendingPermissions),
    json,
    toolsAt,
    title,
    masked: maskedWording(summary, allocate),
  };
}

const wordingOf = (row: ListRow, { masked }: RowView) => (masked && row.masked) || row;

/** The row as a JSON object. `more` is further members, in ASCII, each after a comma. */
export function rowJson(row: ListRow, view: RowView, more = ''): Spliced {
  const { json, toolsAt } = wordingOf(row, view);
  const members = view.withTools || toolsAt === json.length ? json : json.subarray(0, toolsAt);
  return spliced`${members},"status":"${row.status}"${more}}`;
}

export function stubOf({ sessionId, updatedAt, peer, status }: ListRow, bytes: number): ChatStub {
  return { sessionId, updatedAt, peer, status, omitted: { bytes, reason: 'too_large' } };
}

export function summaryFormat(view: RowView): RowFormat<ListRow> {
  return {
    whole: (row) => rowJson(row, view),
    stub: (row, bytes) => measureJson(stubOf(row, bytes)),
  };
}

/** An object with one more member, whose value is already serialized. */
export function withMember(object: object, name: string, value: Spliced): Spliced {
  return spliced`${measure(JSON.stringify(object).slice(0, -1))},"${name}":${value}}`;
}

/** ACP's own shape of a listed session, which carries the summary in `_meta`. */
export function acpFormat(view: RowView): RowFormat<ListRow> {
  const wrap = (row: ListRow, title: string | null, summary: Spliced): Spliced => {
    const updatedAt = new Date(row.updatedAt).toISOString();
    const own = { sessionId: row.key, cwd: row.cwd, title, updatedAt };
    return withMember(own, '_meta', spliced`{"acpmux":${summary}}`);
  };
  return {
    whole: (row) => wrap(row, wordingOf(row, view).title, rowJson(row, view)),
    stub: (row, bytes) =>
      wrap({ ...row, cwd: head(row.cwd, STUB_CWD_CHARS) }, null, measureJson(stubOf(row, bytes))),
  };
}
