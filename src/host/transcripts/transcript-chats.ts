import { randomUUID } from 'node:crypto';
import {
  distinctUntilChanged,
  filter,
  map,
  type Observable,
  Subject,
  startWith,
  switchMap,
  using,
} from 'rxjs';
import { hasReason, StatechatError } from '../../model/errors.js';
import { PARAMS, parseParams } from '../../model/params.js';
import {
  type ChatDetail,
  type ChatSummary,
  NO_OFFER,
  type SummaryChange,
} from '../../model/summary.js';
import type { HostedChats } from '../hosted/hosted-chats.js';
import type { Chat, ChatSource, LiveBatch, ReadRange, Slice } from '../hub/source.js';
import type { Catalogue } from './catalogue.js';
import type { Tailers } from './tailers.js';

/** Makes a follower read the chat again, from wherever it is by then. Only a new epoch is news. */
const lookAgain = (): LiveBatch => ({ epoch: `moved-${randomUUID()}`, records: [] });

/** The chats that the agents' own transcripts hold. They can be read and followed, but not driven. */
export class TranscriptChats implements ChatSource {
  readonly changes: Observable<SummaryChange>;
  readonly #catalogue: Catalogue;
  readonly #tailers: Tailers;
  readonly #hosted: HostedChats;
  readonly #closing: AbortController;
  readonly #adoptions = new Subject<string>();

  constructor(
    catalogue: Catalogue,
    tailers: Tailers,
    hosted: HostedChats,
    closing: AbortController,
  ) {
    this.#hosted = hosted;
    this.changes = catalogue.changes;
    this.#catalogue = catalogue;
    this.#tailers = tailers;
    this.#closing = closing;
  }

  async find(key: string, match: 'exact' | 'prefix'): Promise<Chat[]> {
    return (await this.#catalogue.find(key, match)).map((summary) => this.#chat(summary));
  }

  summaries(): Promise<Iterable<ChatSummary>> {
    return this.#catalogue.rows();
  }

  /** Moves a transcript's followers to the hosted chat that has taken its id. */
  handOver(sessionId: string): void {
    this.#adoptions.next(sessionId);
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#tailers.close();
  }

  #chat(summary: ChatSummary): Chat {
    const { sessionId } = summary;
    const path = pathOf(summary);
    return {
      ref: { sessionId },
      detail: (signal) => this.#detail(summary, signal),
      read: (range, signal) => this.#read(sessionId, path, range, signal),
      follow: (visible) => this.#follow(sessionId, path, visible),
      call: (method, params, _caller, signal) => this.#call(summary, method, params, signal),
    };
  }

  async #detail(found: ChatSummary, signal: AbortSignal): Promise<ChatDetail> {
    const detail = { ...(this.#catalogue.row(found.sessionId) ?? found), ...NO_OFFER, pending: [] };
    const tailer = this.#tailers.running(pathOf(found));
    // The list knows only the file's size, which a half-written line or zstd makes the wrong cursor.
    const lastSeq = await tailer
      ?.use(async ({ window }) => window.end, signal)
      .catch(() => undefined);
    return { ...detail, lastSeq: lastSeq ?? detail.lastSeq };
  }

  async #read(
    sessionId: string,
    path: string,
    range: ReadRange,
    signal: AbortSignal,
  ): Promise<Slice> {
    for (;;) {
      this.#closing.signal.throwIfAborted();
      try {
        const slice = await this.#tailers.lend(sessionId, path, (tailer) =>
          tailer.read(range, signal),
        );
        return { ...slice, endsPage: true };
      } catch (error) {
        // Its tailer was stopped by another's leaving. An empty page would say that there is no history.
        if (!hasReason(error, 'transcript.closed')) throw error;
      }
    }
  }

  /** A chat outlives its file: Codex archives, packs and unpacks one, and adoption replaces it. */
  #follow(sessionId: string, path: string, visible: boolean): Observable<LiveBatch> {
    const moves = this.changes.pipe(
      map((change) =>
        'summary' in change && change.summary.sessionId === sessionId ? pathOf(change.summary) : '',
      ),
      filter((now) => now !== ''),
      startWith(path),
      distinctUntilChanged(),
      switchMap((now, index) => {
        const batches = this.#tailers.follow(sessionId, now);
        return index === 0 ? batches : batches.pipe(startWith(lookAgain()));
      }),
    );
    const inFile = using(
      () => ({ unsubscribe: this.#catalogue.hold(sessionId) }),
      () => moves,
    );
    return this.#adoptions.pipe(
      filter((adopted) => adopted === sessionId),
      // It may have been adopted between being found and being followed.
      startWith(sessionId),
      switchMap(() => {
        const [hosted] = this.#hosted.find(sessionId, 'exact');
        return hosted?.ref.sessionId === sessionId
          ? hosted.follow(visible).pipe(startWith(lookAgain()))
          : inFile;
      }),
    );
  }

  async #call(
    summary: ChatSummary,
    method: string,
    params: unknown,
    signal: AbortSignal,
  ): Promise<unknown> {
    const { sessionId, name } = summary;
    if (method !== '_statechat/lines') {
      const message = `${name} is a transcript, which can only be viewed. To go on with it, run: statechat session adopt ${name}`;
      throw new StatechatError('session.view_only', message, { data: { sessionId } });
    }
    const { epoch, seqs } = parseParams(PARAMS[method], params);
    return {
      lines: await this.#tailers.lend(sessionId, pathOf(summary), (tailer) =>
        tailer.linesOf(epoch, seqs, signal),
      ),
    };
  }
}

export function pathOf(summary: ChatSummary): string {
  return summary._meta?.statechat?.path ?? '';
}
