import type { Database } from 'better-sqlite3';
import { hasReason } from '../../model/errors.js';
import type { AgentIdentity } from '../process-tree.js';
import { ChatTable } from './chat-table.js';
import { closeUnchanged, openDatabase } from './open-database.js';
import { PromptTable } from './prompt-table.js';
import { RecordTable } from './record-table.js';
import { SettledChats } from './settled-chats.js';
import { storeError } from './store-error.js';

/** Everything that a hub keeps, in one SQLite database. */
export class Store {
  readonly daemonId: string;
  readonly chats: ChatTable;
  readonly settled: SettledChats;
  readonly records: RecordTable;
  readonly prompts: PromptTable;
  readonly #db: Database;
  readonly #transaction: (write: () => void) => void;
  readonly #damage = new AbortController();

  /** `source` is a file, `IN_MEMORY`, or a snapshot to open in memory. */
  constructor(source: string | Buffer) {
    const db = openDatabase(source);
    try {
      this.daemonId = db.prepare('SELECT daemon_id FROM identity').pluck().get() as string;
      this.chats = new ChatTable(db);
      this.settled = new SettledChats(db);
      this.records = new RecordTable(db);
      this.prompts = new PromptTable(db);
    } catch (error) {
      closeUnchanged(db);
      throw storeError(error, db.name);
    }
    this.#db = db;
    this.#transaction = db.transaction((write: () => void) => write());
  }

  /** Aborts with the first `store.damaged`. A write could spread the damage, so none follows. */
  get damaged(): AbortSignal {
    return this.#damage.signal;
  }

  /** When this returns, all of the writes are on disk. When it throws, none is. */
  commit(write: () => void): void {
    this.damaged.throwIfAborted();
    try {
      this.#transaction(write);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Gives an error of SQLite's a reason and a remedy, and leaves any other as it is. */
  explain(error: unknown): unknown {
    const isSqlite = String((error as NodeJS.ErrnoException).code).startsWith('SQLITE_');
    const explained = isSqlite ? storeError(error, this.#db.name) : error;
    if (hasReason(explained, 'store.damaged')) this.#damage.abort(explained);
    return explained;
  }

  /** Numbers a stay in a fleet, above every earlier one: the others remember those, whatever NATS does. */
  nextGeneration(atLeast: number): number {
    const sql =
      'UPDATE identity SET fleet_generation = max(fleet_generation + 1, ?) RETURNING fleet_generation';
    let generation = atLeast;
    this.commit(() => {
      generation = this.#db.prepare(sql).pluck().get(atLeast) as number;
    });
    return generation;
  }

  noteAgent({ marker, birth }: AgentIdentity): void {
    this.commit(() => this.#db.prepare('REPLACE INTO agents VALUES (?, ?)').run(marker, birth));
  }

  forgetAgent({ marker }: AgentIdentity): void {
    this.commit(() => this.#db.prepare('DELETE FROM agents WHERE marker = ?').run(marker));
  }

  agents(): AgentIdentity[] {
    return this.#db.prepare<[], AgentIdentity>('SELECT marker, birth FROM agents').all();
  }

  /** All that is committed, as a crash at this moment would leave it. */
  snapshot(): Buffer {
    return this.#db.serialize();
  }

  close(): void {
    if (this.damaged.aborted) closeUnchanged(this.#db);
    else this.#db.close();
  }
}
