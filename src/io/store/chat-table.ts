import type { Database } from 'better-sqlite3';
import {
  type ChatSetup,
  type DetailExtras,
  isUnsettled,
  splitDetail,
} from '../../model/hosted-chat.js';
import { PREFIX_MATCHES } from '../../model/limits.js';
import { listedAt } from '../../model/list/selection.js';
import type { ChatDetail, ChatSummary } from '../../model/summary.js';
import { hashOf } from '../chat-hash.js';
import { parseStored } from './store-error.js';
import { fromColumns, type SummaryColumns, toColumns } from './summary-columns.js';

const recencyOf = (summary: ChatSummary): number | null =>
  isUnsettled(summary) ? null : -listedAt(summary);

/** A chat as it is stored. `id` is its row, which the other tables refer to. */
export interface StoredChat {
  id: number;
  detail: ChatDetail;
  setup: ChatSetup;
}

/** The chats, with their summaries and details. */
export class ChatTable {
  readonly #sql;

  constructor(db: Database) {
    const column = <T>(source: string) => db.prepare<unknown[], T>(source).pluck();
    this.#sql = {
      insert: db.prepare(
        `INSERT INTO chats (session_id, name, creation_key, hash, status, summary) VALUES (?, ?, ?, ?, '', '')`,
      ),
      setSummary: db.prepare('UPDATE chats SET status = ?, summary = ? WHERE id = ?'),
      // Apart, because naming an indexed column rewrites its index even if the value is the same.
      setRecency: db.prepare('UPDATE chats SET recency = ? WHERE id = ?'),
      setName: db.prepare('UPDATE chats SET name = ? WHERE id = ?'),
      setDetails: db.prepare('INSERT OR REPLACE INTO chat_details VALUES (?, ?, ?)'),
      addAgentSession: db.prepare('INSERT OR REPLACE INTO agent_sessions VALUES (?, ?)'),
      remove: db.prepare('DELETE FROM chats WHERE id = ?'),
      load: db.prepare<[string], SummaryColumns & { id: number; extras: string; setup: string }>(
        'SELECT id, status, summary, extras, setup FROM chats JOIN chat_details ON chat = id WHERE session_id = ?',
      ),
      head: db.prepare<[string], SummaryColumns>(
        'SELECT status, summary FROM chats WHERE session_id = ?',
      ),
      withId: column<string>('SELECT session_id FROM chats WHERE session_id = ?'),
      withName: column<string>('SELECT session_id FROM chats WHERE name = ?'),
      withKey: column<string>('SELECT session_id FROM chats WHERE creation_key = ?'),
      withPrefix: column<string>(
        `SELECT session_id FROM chats WHERE session_id BETWEEN @from AND @to OR name BETWEEN @from AND @to
         LIMIT ${PREFIX_MATCHES}`,
      ),
      owner: column<string>(
        'SELECT session_id FROM agent_sessions JOIN chats ON chat = id WHERE agent_session_id = ?',
      ),
      unsettled: column<string>('SELECT session_id FROM chats WHERE recency IS NULL ORDER BY id'),
      count: column<number>('SELECT count(*) FROM chats'),
      created: column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'chats'"),
    };
  }

  insert(detail: ChatDetail, setup: ChatSetup, creationKey: string | undefined): void {
    const { sessionId, name } = detail;
    const row = this.#sql.insert.run(sessionId, name, creationKey ?? null, hashOf(sessionId));
    this.update({ id: Number(row.lastInsertRowid), detail, setup });
  }

  /** Writes what differs from `before`, comparing by identity. */
  update({ id, detail, setup }: StoredChat, before?: StoredChat): void {
    const { summary, extras } = splitDetail(detail);
    const columns = toColumns(summary);
    this.#sql.setSummary.run(columns.status, columns.summary, id);
    const recency = recencyOf(summary);
    if (!before || recency !== recencyOf(before.detail)) this.#sql.setRecency.run(recency, id);
    if (before && detail.name !== before.detail.name) this.#sql.setName.run(detail.name, id);
    const agentSessionId = detail._meta?.statechat?.agentSessionId;
    if (agentSessionId && detail._meta !== before?.detail._meta) {
      this.#sql.addAgentSession.run(agentSessionId, id);
    }
    const keys = Object.keys(extras) as (keyof DetailExtras)[];
    if (setup !== before?.setup || keys.some((key) => extras[key] !== before.detail[key])) {
      this.#sql.setDetails.run(id, JSON.stringify(extras), JSON.stringify(setup));
    }
  }

  remove(id: number): void {
    this.#sql.remove.run(id);
  }

  load(sessionId: string): StoredChat | undefined {
    const row = this.#sql.load.get(sessionId);
    if (!row) return undefined;
    const detail = { ...fromColumns(row), ...parseStored<DetailExtras>(row.extras) } as ChatDetail;
    return { id: row.id, detail, setup: parseStored<ChatSetup>(row.setup) };
  }

  summary(sessionId: string): ChatSummary | undefined {
    const row = this.#sql.head.get(sessionId);
    return row && fromColumns(row);
  }

  /** The id of the chat that has this id or, failing that, this name. */
  named(key: string): string | undefined {
    return this.#sql.withId.get(key) ?? this.#sql.withName.get(key);
  }

  startingWith(prefix: string): string[] {
    return this.#sql.withPrefix.all({ from: prefix, to: `${prefix}\u{10ffff}` });
  }

  createdWith(creationKey: string): string | undefined {
    return this.#sql.withKey.get(creationKey);
  }

  ownerOf(agentSessionId: string): string | undefined {
    return this.#sql.owner.get(agentSessionId);
  }

  unsettled(): string[] {
    return this.#sql.unsettled.all();
  }

  count(): number {
    return this.#sql.count.get() ?? 0;
  }

  /** Deleted chats included, so that a default name is never used twice. */
  everCreated(): number {
    return this.#sql.created.get() ?? 0;
  }
}
