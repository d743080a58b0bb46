import { hasReason, StatechatError } from '../../model/errors.js';
import { MAX_PEER_BYTES, MAX_PEER_CHATS } from '../../model/fleet/limits.js';
import { mirrored } from '../../model/fleet/mirrored.js';
import { type ListRow, toListRow, toolsOf } from '../list/list-row.js';
import type { Pacer } from '../list/pacer.js';
import type { ChangeCause, RowChange } from '../list/row-source.js';

/** What the peer last said of a chat, and whether that can still be trusted. */
interface Known {
  row: ListRow;
  reachable: boolean;
}

/** About what it costs to announce a change, as bytes of a page. */
const ANNOUNCEMENT_BYTES = 1024;

const sizeOf = (row: ListRow | undefined): number => row?.json.length ?? 0;

const isSame = (a: ListRow | undefined, b: ListRow): boolean =>
  a?.status === b.status && a.json.equals(b.json);

/** One peer's chats. Only what differs from before is announced, so catching up is quiet. */
export class Mirror {
  /** The rows as they are listed, by sessionId. */
  readonly rows = new Map<string, ListRow>();
  readonly #peer: string;
  readonly #pacer: Pacer;
  readonly #announce: (change: RowChange) => void;
  readonly #known = new Map<string, Known>();
  #bytes = 0;

  constructor(peer: string, pacer: Pacer, announce: (change: RowChange) => void) {
    this.#peer = peer;
    this.#pacer = pacer;
    this.#announce = announce;
  }

  /** Takes a summary as the peer sent it, and gives its row. What is no summary is ignored. */
  put(theirs: unknown, cause?: ChangeCause, reachable = true): ListRow | undefined {
    const summary = mirrored(this.#peer, theirs);
    if (!summary) return undefined;
    const before = this.#known.get(summary.sessionId)?.row;
    // Some daemons send tools in a list, but not with each change.
    if (cause && before) summary.tools ??= toolsOf(before);
    const row = toListRow(summary);
    const bytes = this.#bytes + sizeOf(row) - sizeOf(before);
    if (bytes > MAX_PEER_BYTES || (!before && this.#known.size >= MAX_PEER_CHATS)) {
      const message = `The host ${this.#peer} lists more than ${MAX_PEER_CHATS} chats or ${MAX_PEER_BYTES / 2 ** 20} MiB, which is the most that is mirrored of one host.`;
      throw new StatechatError('peer.too_large', message);
    }
    this.#bytes = bytes;
    this.#known.set(row.sessionId, {
      row: before && isSame(before, row) ? before : row,
      reachable,
    });
    this.#show(row.sessionId, cause);
    return row;
  }

  /** Takes a page of a walk, which has begun with the last link's rows still held. */
  putPage(rows: readonly unknown[]): void {
    try {
      for (const row of rows) this.put(row);
    } catch (error) {
      // Rows that this walk has not met may be long deleted, and would fail every later one too.
      if (hasReason(error, 'peer.too_large'))
        void this.retain((id) => !!this.#known.get(id)?.reachable);
      throw error;
    }
  }

  remove(sessionId: string): void {
    this.#forget(sessionId);
    this.#show(sessionId);
  }

  retain(keeps: (sessionId: string) => boolean): Promise<void> {
    const gone = [...this.#known.keys()].filter((sessionId) => !keeps(sessionId));
    for (const sessionId of gone) this.#forget(sessionId);
    return this.#showInSlices(gone);
  }

  setReachable(reachable: boolean): Promise<void> {
    const changed = [...this.#known.values()].filter((known) => known.reachable !== reachable);
    for (const known of changed) known.reachable = reachable;
    return this.#showInSlices(changed.map(({ row }) => row.sessionId));
  }

  #forget(sessionId: string): void {
    this.#bytes -= sizeOf(this.#known.get(sessionId)?.row);
    this.#known.delete(sessionId);
  }

  async #showInSlices(sessionIds: readonly string[]): Promise<void> {
    for (const sessionId of sessionIds) {
      this.#show(sessionId);
      if (this.#pacer.spend(ANNOUNCEMENT_BYTES)) await this.#pacer.rest();
    }
  }

  /** Brings a chat's listed row into line with what is known now. */
  #show(sessionId: string, cause?: ChangeCause): void {
    const known = this.#known.get(sessionId);
    const shown = this.rows.get(sessionId);
    if (!known) {
      if (!this.rows.delete(sessionId)) return;
      this.#announce({ kind: 'purged', ref: { sessionId, peer: this.#peer } });
      return;
    }
    const row: ListRow = known.reachable ? known.row : { ...known.row, status: 'unreachable' };
    // The records of one commit may all come with the same summary, and each is news.
    if (isSame(shown, row) && !(cause && row === known.row)) return;
    this.rows.set(sessionId, row);
    this.#announce({ kind: shown ? 'status' : 'created', seq: row.stateSeq, ...cause, row });
  }
}
