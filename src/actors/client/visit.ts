import type { Observable, Subscription } from 'rxjs';
import type { ReadOutcome, TabEvent } from '../../machines/tab.js';
import type { KeptTail } from '../../model/client/kept-tail.js';
import {
  OLDER_PAGES,
  OLDER_SHARE,
  TAB_PAGE_BYTES,
  TAB_PAGE_RECORDS,
} from '../../model/client/limits.js';
import { LoadedLog } from '../../model/client/loaded-log.js';
import type { TabView } from '../../model/client/view.js';
import { messageOf, notFound, toWireError } from '../../model/errors.js';
import { TAB_KINDS } from '../../model/kinds.js';
import { EVENTS_RECORDS, HISTORY_PAGE_BYTES } from '../../model/limits.js';
import { type ChatRecord, firstSeqOf } from '../../model/record.js';
import { type AttachResult, epochOf } from '../../model/wire.js';
import type { Connection } from '../connection.js';
import type { Link } from '../link.js';
import type { Runtime } from '../runtime.js';
import { Attachments, type Holder, keyOf } from './attachments.js';
import { Inbox, type News } from './inbox.js';

export interface VisitOptions {
  runtime: Runtime;
  connection: Connection;
  news: Observable<News>;
  visible: boolean;
  /** How many records the first page holds. */
  history: number;
  /** Start after this seq instead, and miss nothing from there on. */
  afterSeq?: number;
  /** Called with each record once, in order, before it is drawn. */
  taken?(chat: string, records: readonly ChatRecord[]): void;
  /** Called when the log is about to be replaced, so that what is taken next does not follow on. */
  reset?(): void;
  /** Gives what else to draw in the same step as the chat's rows. `chat` was a key for `id`. */
  drawing?(chat: string, id: string, log: LoadedLog): Partial<TabView>;
}

const FORWARDS = { limit: EVENTS_RECORDS, maxBytes: HISTORY_PAGE_BYTES };
const BACKWARDS = { limit: TAB_PAGE_RECORDS, maxBytes: TAB_PAGE_BYTES };
const LEAST = { limit: 1, maxBytes: 1 };
const DELETED = toWireError(notFound('session.not_found', 'The chat was deleted.'));

/** One stay of a tab on one chat: the reads that its machine invokes, and the log that they fill. */
export class Visit implements Holder {
  chat: string;
  visible: boolean;
  log: LoadedLog | undefined;
  readonly #options: VisitOptions;
  readonly #report: (event: TabEvent) => void;
  readonly #inbox = new Inbox();
  readonly #news: Subscription;
  /** The seqs whose lines have been asked for. One that has none must not be asked for again. */
  readonly #counted = new Set<number>();
  #attachments: Attachments | undefined;
  /** The seq to read on from, if the log is known to be the chat's. */
  #resumeAfter: () => number | undefined;

  constructor(chat: string, options: VisitOptions, report: (event: TabEvent) => void) {
    this.chat = chat;
    this.visible = options.visible;
    this.#options = options;
    this.#report = report;
    this.#resumeAfter = () => options.afterSeq;
    // Until the daemon has answered, the chat may be known only by a name.
    this.#news = options.news.subscribe((news) => {
      if (this.#concerns(news) || !this.log) this.#inbox.put(news);
    });
  }

  end(): void {
    this.#news.unsubscribe();
    this.#attachments?.release(this);
  }

  drawTail(tail: KeptTail | undefined): void {
    if (!tail || this.log) return;
    this.log = new LoadedLog(tail);
    this.#draw();
  }

  setVisible(visible: boolean): void {
    if (visible === this.visible) return;
    this.visible = visible;
    this.renew();
  }

  /** The page that this attach brings is of no use. */
  renew(): void {
    const attachments = this.#attachments;
    if (!attachments) return;
    const params = { ...this.#reading(attachments.link), ...LEAST, eventStream: true };
    attachments.attach(this, params).catch(() => {});
  }

  /** The next attach replaces the log. */
  forgetCursor(): void {
    this.#resumeAfter = () => undefined;
    this.#options.reset?.();
  }

  /** The log's end, unless it is in doubt. */
  tail(): KeptTail | undefined {
    return this.#resumeAfter() === undefined ? undefined : this.log?.tail();
  }

  async attach(signal: AbortSignal): Promise<ReadOutcome> {
    const link = await this.#link(signal);
    const afterSeq = this.#resumeAfter();
    const { history } = this.#options;
    const newest = history > 0 ? { limit: history, maxBytes: TAB_PAGE_BYTES } : LEAST;
    const range = afterSeq === undefined ? newest : { afterSeq, ...FORWARDS };
    const params = { ...this.#reading(link), ...range, eventStream: true };
    this.#attachments = Attachments.of(link);
    this.#inbox.clear();
    const page = await this.#attachments.attach(this, params, signal).catch(noPageIfReset);
    signal.throwIfAborted();
    if (!page || (afterSeq !== undefined && this.log?.detail && !this.log.isPartOf(page))) {
      return 'reset';
    }
    const log = this.#logFor(page, afterSeq);
    this.log = log;
    this.#resumeAfter = () => log.cursor;
    log.confirm(page);
    const stoppedShort = this.#take(log, page.events, keyOf(page));
    this.#draw(keyOf(page));
    return stoppedShort || (afterSeq !== undefined && page.hasMore) ? 'behind' : 'current';
  }

  async readOn(signal: AbortSignal): Promise<ReadOutcome> {
    const [link, log] = [await this.#link(signal), this.#attachedLog()];
    const params = { ...this.#reading(link), afterSeq: log.cursor, ...FORWARDS };
    this.#inbox.clearRecords();
    const page = await link.request('_acpmux/events', params, { signal }).catch(noPageIfReset);
    signal.throwIfAborted();
    if (!page || epochOf(page) !== log.epoch) return 'reset';
    this.#take(log, page.events);
    this.#draw();
    return page.hasMore ? 'behind' : 'current';
  }

  follow(): () => void {
    return this.#inbox.read((batch) => {
      const log = this.#attachedLog();
      const { cursor } = log;
      try {
        const setback = this.#takeNews(log, batch);
        if (log.cursor !== cursor) this.#draw();
        if (setback) this.#report(setback);
      } catch (error) {
        // No caller is here to catch it, and it must not take the page's other tabs down.
        this.#options.runtime.onError(error);
        this.#report({ type: 'chat.reset', chat: this.chat });
      }
    });
  }

  /** Reads back to where a turn begins, so that no reply is left without its prompt. */
  async readOlder(signal: AbortSignal): Promise<void> {
    const [link, log] = [await this.#link(signal), this.#attachedLog()];
    // Each new view copies all the rows that are loaded, so the step grows with that.
    const least = log.rowCount * OLDER_SHARE;
    let older: ChatRecord[] = [];
    let beforeSeq = log.olderBefore;
    for (let pages = 1; beforeSeq !== null; pages++) {
      const params = { ...this.#reading(link), beforeSeq, ...BACKWARDS };
      const page = await link.request('_acpmux/events', params, { signal });
      signal.throwIfAborted();
      if (epochOf(page) !== log.epoch) return this.#report({ type: 'chat.reset', chat: this.chat });
      older = [...page.events, ...older];
      beforeSeq = page.hasMore && page.events[0] ? firstSeqOf(page.events[0]) : null;
      const beginsTurn = page.events.some(({ kind }) => kind.startsWith('user_message'));
      if (older.length >= least && (beginsTurn || pages >= OLDER_PAGES)) break;
    }
    log.prepend(older, beforeSeq);
    this.#draw();
  }

  async readLines(signal: AbortSignal): Promise<void> {
    const [link, log] = [await this.#link(signal), this.#attachedLog()];
    const seqs = this.#uncounted(log);
    const params = { sessionId: this.chat, epoch: log.epoch ?? '', seqs };
    const { lines } = await link.request('_statechat/lines', params, { signal });
    signal.throwIfAborted();
    log.number(new Map(seqs.map((seq, index) => [seq, lines[index] ?? null])));
    for (const [index, seq] of seqs.entries()) if (lines[index] == null) this.#counted.add(seq);
    this.#draw();
  }

  async #link(signal: AbortSignal): Promise<Link> {
    const link = await this.#options.connection.ready({ signal });
    signal.throwIfAborted();
    return link;
  }

  #attachedLog(): LoadedLog {
    return this.log as LoadedLog;
  }

  #reading(link: Link) {
    const joined = link.supports('joined') && { _meta: { statechat: { joined: true } } };
    return { sessionId: this.chat, kinds: [...TAB_KINDS], ...joined };
  }

  /** The log that an attach's page goes on from: the one in hand, or a fresh one. */
  #logFor(page: AttachResult, afterSeq: number | undefined): LoadedLog {
    const { log } = this;
    if (afterSeq !== undefined)
      return log?.detail ? log : LoadedLog.at(afterSeq, page, afterSeq === 0);
    const [first] = page.events;
    const start = first ? firstSeqOf(first) - 1 : page.lastSeq;
    // A kept tail that ends before the page begins would leave a gap.
    if (log && !log.detail && log.isPartOf(page) && (start <= log.cursor || !page.hasMore)) {
      return log;
    }
    this.#counted.clear();
    if (this.#options.history > 0 || !first) return LoadedLog.at(start, page, !page.hasMore);
    return LoadedLog.at(page.events.at(-1)?.seq ?? start, page, false);
  }

  #concerns({ chat }: News): boolean {
    return chat === null || chat === this.chat;
  }

  /** Takes records up to the first setback, and gives that. */
  #takeNews(log: LoadedLog, batch: readonly News[]): TabEvent | undefined {
    const { chat } = this;
    const ours = batch.filter((news) => this.#concerns(news));
    if (ours.some(({ kind }) => kind === 'deleted')) {
      return { type: 'chat.deleted', chat, error: DELETED };
    }
    for (const news of ours) {
      if (news.kind !== 'records') return { type: 'records.missed', chat };
      if (news.epoch !== undefined && news.epoch !== log.epoch) return { type: 'chat.reset', chat };
      if (this.#take(log, news.records)) return { type: 'records.missed', chat };
    }
    return undefined;
  }

  /** Says whether it stopped short. */
  #take(log: LoadedLog, records: readonly ChatRecord[], chat = this.chat): boolean {
    const { taken, stoppedShort } = log.append(records);
    if (taken.length > 0) this.#options.taken?.(chat, taken);
    return stoppedShort;
  }

  #uncounted(log: LoadedLog): number[] {
    return log.unnumbered().filter((seq) => !this.#counted.has(seq));
  }

  #draw(id = this.chat): void {
    const { chat } = this;
    const log = this.#attachedLog();
    this.chat = id;
    const view = { ...log.view(), ...this.#options.drawing?.(chat, id, log) };
    const unnumbered = this.#uncounted(log).length > 0;
    this.#report({ type: 'chat.drawn', chat, id, view, unnumbered });
  }
}

/** A cursor past a log's end means that the log was replaced by a shorter one. */
function noPageIfReset(error: unknown): undefined {
  if (messageOf(error).startsWith('cursor_future')) return undefined;
  throw error;
}
