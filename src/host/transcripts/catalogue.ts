import { basename } from 'node:path';
import { dequal } from 'dequal';
import { type Observable, Subject } from 'rxjs';
import type { Listing } from '../../io/transcript/listing.js';
import { Holds } from '../../model/holds.js';
import { MAX_ID_CHARS, PREFIX_MATCHES } from '../../model/limits.js';
import { blankSummary, type ChatSummary, type SummaryChange } from '../../model/summary.js';
import type { Discover } from './discover.js';

const NAME_ID_CHARS = 8;
const PLAIN_ID = new RegExp(`^[\\w.-]{1,${MAX_ID_CHARS}}$`);

/** What the catalogue needs of the hosted chats, whose own transcripts it hides. */
export interface SessionOwners {
  /** The hosted chat that an agent's session belongs to. */
  ownerOf(agentSessionId: string): string | undefined;
  readonly changes: Observable<SummaryChange>;
}

/** The transcripts on this machine, one row for each chat. It reads nothing until it is first asked. */
export class Catalogue {
  readonly changes = new Subject<SummaryChange>();
  readonly #discover: Discover;
  readonly #owners: SessionOwners;
  readonly #signal: AbortSignal;
  readonly #idOfPath = new Map<string, string>();
  /** A chat may have several files: packed and plain, archived, or reverted. The best comes first. */
  readonly #files = new Map<string, Listing[]>();
  readonly #rows = new Map<string, ChatSummary>();
  /** By agent session: the hosted chat that was last known to own it. */
  readonly #owned = new Map<string, string>();
  readonly #followed = new Holds<string>();
  #loading: Promise<void> | undefined;
  #announce: ((change: SummaryChange) => void) | undefined;

  constructor(discover: Discover, owners: SessionOwners, signal: AbortSignal) {
    this.#discover = discover;
    this.#owners = owners;
    this.#signal = signal;
    const subscription = owners.changes.subscribe((change) => this.#hostedChanged(change));
    signal.addEventListener('abort', () => {
      subscription.unsubscribe();
      this.changes.complete();
    });
  }

  async rows(): Promise<Iterable<ChatSummary>> {
    await this.#load();
    return this.#rows.values();
  }

  async find(key: string, match: 'exact' | 'prefix'): Promise<ChatSummary[]> {
    // A peer's chat, which need not wait for the first search.
    if (key.includes('/')) return [];
    await this.#load();
    const byId = this.#rows.get(key);
    if (byId) return [byId];
    const fits = (text: string): boolean =>
      match === 'exact' ? text === key : text.startsWith(key);
    return [...this.#rows.values()]
      .filter(({ sessionId, name }) => fits(sessionId) || fits(name))
      .slice(0, PREFIX_MATCHES);
  }

  row(sessionId: string): ChatSummary | undefined {
    return this.#rows.get(sessionId);
  }

  /** Keeps a chat's row until released, through the gap between its file and a replacement. */
  hold(sessionId: string): () => void {
    return this.#followed.take(sessionId, () => {
      if (!this.#signal.aborted) this.#review(sessionId);
    });
  }

  /** A chat's file, even if a hosted chat has taken its row. */
  async listingOf(sessionId: string): Promise<Listing | undefined> {
    await this.#load();
    return this.#files.get(sessionId)?.[0];
  }

  #load(): Promise<void> {
    this.#loading ??= this.#discover(
      (path, listing) => this.#put(path, listing),
      this.#signal,
    ).then(() => {
      // What the first search finds is the list, and no change to it.
      this.#announce = (change) => this.changes.next(change);
    });
    return this.#loading;
  }

  #put(path: string, listing: Listing | undefined): void {
    const [before, now] = [this.#idOfPath.get(path), listing && idOf(listing)];
    if (now) this.#idOfPath.set(path, now);
    else this.#idOfPath.delete(path);
    for (const id of new Set([before, now])) {
      if (!id) continue;
      const files = (this.#files.get(id) ?? []).filter((it) => it.path !== path);
      if (listing && id === now) files.push(listing);
      if (files.length > 0) this.#files.set(id, files.sort(bestFirst));
      else this.#files.delete(id);
      this.#review(id);
    }
  }

  #hostedChanged(change: SummaryChange): void {
    const affected = new Set<string | undefined>();
    if ('ref' in change) {
      for (const [id, owner] of this.#owned) {
        if (owner !== change.ref.sessionId) continue;
        affected.add(id);
        this.#owned.delete(id);
      }
    } else {
      const id = change.summary._meta?.statechat?.agentSessionId;
      if (id && !this.#owned.has(id) && this.#ownerOf(id)) affected.add(id);
    }
    if (affected.size === 0) return;
    for (const [id, [listing]] of this.#files) {
      if (affected.has(id) || affected.has(listing?.head.parentId ?? id)) this.#review(id);
    }
  }

  #ownerOf(agentSessionId: string): string | undefined {
    const owner = this.#owners.ownerOf(agentSessionId);
    if (owner) this.#owned.set(agentSessionId, owner);
    else this.#owned.delete(agentSessionId);
    return owner;
  }

  /** Brings a chat's row up to date, and announces any difference. */
  #review(id: string): void {
    const before = this.#rows.get(id);
    const listing = this.#files.get(id)?.[0];
    const owner = this.#ownerOf(id);
    if (!listing && !owner && this.#followed.has(id)) return;
    if (!listing || owner) {
      this.#rows.delete(id);
      // An adopted chat keeps its id, and its row lives on as the hosted chat's.
      if (before && owner !== id) this.#announce?.({ kind: 'purged', ref: { sessionId: id } });
      return;
    }
    const { parentId } = listing.head;
    const summary = summaryOf(id, listing, parentId && (this.#ownerOf(parentId) ?? parentId));
    if (dequal(before, summary)) return;
    this.#rows.set(id, summary);
    this.#announce?.({ kind: before ? 'status' : 'created', seq: summary.lastSeq, summary });
  }
}

/** Claude Code resumes a chat by its file's name; the lines of a fork or a subagent name another. */
function idOf({ path, head }: Listing): string | undefined {
  const stem = basename(path).replace(/\.jsonl(\.zst)?$/, '');
  if (head.format === 'codex') return [head.id, stem].find((id) => id && PLAIN_ID.test(id));
  // A file of titles or snapshots alone is no chat.
  return head.isChild === undefined ? undefined : stem;
}

function bestFirst(one: Listing, other: Listing): number {
  if (`${one.path}.zst` === other.path) return -1;
  return one.path === `${other.path}.zst` ? 1 : other.mtimeMs - one.mtimeMs;
}

function summaryOf(sessionId: string, listing: Listing, parentId: string | undefined): ChatSummary {
  const { path, head, title = null, size } = listing;
  const updatedAt = Math.floor(listing.mtimeMs);
  const { format, cwd = '', createdAt = updatedAt } = head;
  // Codex's ids begin with the time, so it is their ends that differ.
  const name = `${format}-${sessionId.slice(-NAME_ID_CHARS)}`;
  const summary = blankSummary({
    sessionId,
    name,
    harness: format,
    family: format,
    cwd,
    createdAt,
  });
  const statechat = { source: 'transcript' as const, agentSessionId: sessionId, path, parentId };
  return Object.assign(summary, { title, updatedAt, lastSeq: size, _meta: { statechat } });
}
