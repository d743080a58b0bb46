import { hash } from 'node:crypto';
import type { Activity } from '../../model/list/conditions.js';
import { type Measured, type RowFormat, spliced } from '../../model/list/pager.js';
import { maskSummary } from '../../model/list/secrets.js';
import type { ChatStub } from '../../model/list/wire.js';
import { type ChatRef, type ChatSummary, chatKey } from '../../model/summary.js';

/** One way of showing a row: as it is, or with its secrets masked. */
interface Wording extends Measured {
  title: string | null;
}

/** A summary as the daemon keeps it: serialized once, beside the few fields that lists look at. */
export interface ListRow extends ChatRef, Activity {
  key: string;
  /** 32 hex digits that order a walk, because nothing that happens to the chat changes them. */
  hash: string;
  name: string;
  cwd: string;
  updatedAt: number;
  stateSeq: number;
  /** The summary's members without their braces, less `status` and `tools`. */
  plain: Wording;
  masked: Wording;
  /** The `tools` member with a comma before it, or nothing. */
  tools: Measured;
}

/** What one reader may see of a row. */
export interface RowView {
  masked: boolean;
  withTools: boolean;
}

const NOTHING: Measured = { text: '', bytes: 0 };

export function measure(text: string): Measured {
  return { text, bytes: Buffer.byteLength(text) };
}

export function measureJson(value: unknown): Measured {
  return measure(JSON.stringify(value));
}

function wordingOf(members: { title?: string | null }): Wording {
  const { text, bytes } = measureJson(members);
  return { text: text.slice(1, -1), bytes: bytes - 2, title: members.title ?? null };
}

export const hashOf = (key: string): string => hash('sha256', key, 'buffer').toString('hex', 0, 16);

type Listable = Pick<ChatStub, 'sessionId' | 'status' | 'updatedAt'> & Partial<ChatSummary>;

export function toListRow({ status, tools, ...members }: Listable): ListRow {
  const key = chatKey(members);
  const plain = wordingOf(members);
  const masked = maskSummary(members);
  return {
    key,
    hash: hashOf(key),
    sessionId: members.sessionId,
    peer: members.peer,
    name: members.name ?? key,
    cwd: members.cwd ?? '',
    status,
    updatedAt: Math.max(0, Math.floor(members.updatedAt)),
    stateSeq: members.stateSeq ?? 0,
    unread: members.unread ?? false,
    working: Boolean(members.turn || members.queued),
    asking: Boolean(members.pendingPermissions),
    plain,
    masked: masked === members ? plain : wordingOf(masked),
    tools: tools === undefined ? NOTHING : spliced`,"tools":${measureJson(tools)}`,
  };
}

/** The row as a JSON object. `more` is further members, in ASCII, each after a comma. */
export function rowJson(row: ListRow, { masked, withTools }: RowView, more = ''): Measured {
  const members = masked ? row.masked : row.plain;
  return spliced`{${members},"status":"${row.status}"${withTools ? row.tools : ''}${more}}`;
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

/** ACP's own shape of a listed session, which carries the summary in `_meta`. */
export function acpFormat(view: RowView): RowFormat<ListRow> {
  const wrap = (row: ListRow, cwd: string, title: string | null, summary: Measured): Measured => {
    const updatedAt = new Date(row.updatedAt).toISOString();
    const own = JSON.stringify({ sessionId: row.key, cwd, title, updatedAt });
    return spliced`${measure(own.slice(0, -1))},"_meta":{"acpmux":${summary}}}`;
  };
  return {
    whole: (row) =>
      wrap(row, row.cwd, (view.masked ? row.masked : row.plain).title, rowJson(row, view)),
    stub: (row, bytes) => wrap(row, row.cwd, null, measureJson(stubOf(row, bytes))),
  };
}
