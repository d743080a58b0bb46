import type { Database } from 'better-sqlite3';
import type { LedgerEntry, Outcome, Prompt } from '../../model/hosted-chat.js';
import { parseStored } from './store-error.js';

type Key = [chat: number, promptId: string];

/** The ledger: every promptId that a chat has ever taken, and what came of it. */
export class PromptTable {
  readonly #sql;

  constructor(db: Database) {
    const where = 'WHERE chat = ? AND prompt_id = ?';
    this.#sql = {
      insert: db.prepare("INSERT INTO prompts VALUES (?, ?, ?, ?, 'accepted', NULL, ?, ?)"),
      bar: db.prepare(
        "INSERT OR IGNORE INTO prompts VALUES (?, ?, '', '', 'barred', NULL, 0, NULL)",
      ),
      markSent: db.prepare(`UPDATE prompts SET state = 'sent' ${where}`),
      end: db.prepare(
        `UPDATE prompts SET state = 'ended', outcome = ?, prompt = iif(has_attachments, prompt, NULL) ${where}`,
      ),
      entry: db.prepare<Key, Omit<LedgerEntry, 'outcome'> & { outcome: string | null }>(
        `SELECT state, turn_id AS turnId, digest, outcome FROM prompts ${where}`,
      ),
      prompt: db.prepare<Key, string | null>(`SELECT prompt FROM prompts ${where}`).pluck(),
    };
  }

  insert(chat: number, prompt: Prompt, digest: string): void {
    const { promptId, turnId, blocks } = prompt;
    const hasAttachments = Number(blocks.some((block) => block.type !== 'text'));
    this.#sql.insert.run(chat, promptId, turnId, digest, hasAttachments, JSON.stringify(prompt));
  }

  bar(...key: Key): void {
    this.#sql.bar.run(...key);
  }

  markSent(...key: Key): void {
    this.#sql.markSent.run(...key);
  }

  /** The prompt's text is in the chat's records; its blocks are kept only if they hold more. */
  end(chat: number, promptId: string, outcome: Outcome): void {
    this.#sql.end.run(JSON.stringify(outcome), chat, promptId);
  }

  entry(...key: Key): LedgerEntry | undefined {
    const row = this.#sql.entry.get(...key);
    return row && { ...row, outcome: parseStored<Outcome | null>(row.outcome ?? 'null') };
  }

  prompt(...key: Key): Prompt | undefined {
    const json = this.#sql.prompt.get(...key);
    return json ? parseStored<Prompt>(json) : undefined;
  }
}
