import { canJoin, chunkTextOf, join } from '../../model/chunk-run.js';
import { invalidParams } from '../../model/errors.js';
import {
  HISTORY_PAGE_BYTES,
  MAX_HISTORY_PAGE_BYTES,
  MAX_RECORD_BYTES,
} from '../../model/limits.js';
import type { ParsedParams } from '../../model/params.js';
import { type ChatRecord, firstSeqOf, omittedMessage } from '../../model/record.js';
import type { HistoryPage } from '../../model/wire.js';
import type { Chat, ReadRange } from './source.js';

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export interface PageQuery extends ReadRange {
  /** What the rest of the reply takes, and a record therefore cannot. */
  reservedBytes?: number;
}

export function pageQuery(
  params: ParsedParams<'_acpmux/events'>,
  defaults: { limit: number; backwards: boolean },
): PageQuery {
  const { afterSeq, beforeSeq, limit, maxBytes, kinds, _meta } = params;
  const isSet = (bound: unknown): boolean => typeof bound === 'number';
  return {
    afterSeq: afterSeq ?? 0,
    beforeSeq: beforeSeq ?? Number.MAX_SAFE_INTEGER,
    backwards: isSet(beforeSeq) || (defaults.backwards && !isSet(afterSeq)),
    kinds: kinds ?? undefined,
    joined: _meta?.statechat?.joined ?? false,
    limit: limit ?? defaults.limit,
    maxBytes: Math.min(maxBytes || HISTORY_PAGE_BYTES, MAX_HISTORY_PAGE_BYTES),
  };
}

/** A page as it fills, in the order read. */
class PageBuilder {
  readonly records: ChatRecord[] = [];
  readonly #query: PageQuery;
  #bytes = 0;

  constructor(query: PageQuery) {
    this.#query = query;
  }

  /** Whether reading on could add anything, if only to the reply at the page's edge. */
  get hasRoom(): boolean {
    const edge = this.records.at(-1);
    const mayGrow = this.#query.joined && edge !== undefined && chunkTextOf(edge) !== undefined;
    return this.records.length < this.#query.limit || mayGrow;
  }

  /** The part of the query that is left. */
  get rest(): ReadRange {
    const { backwards, limit, maxBytes } = this.#query;
    const edge = this.records.at(-1);
    const bound = edge && (backwards ? { beforeSeq: firstSeqOf(edge) } : { afterSeq: edge.seq });
    const room = {
      limit: Math.max(1, limit - this.records.length),
      maxBytes: Math.max(1, maxBytes - this.#bytes),
    };
    return { ...this.#query, ...bound, ...room };
  }

  /** Returns false if the record does not fit. */
  add(record: ChatRecord): boolean {
    const { backwards, joined, limit, reservedBytes = 0 } = this.#query;
    const edge = this.records.at(-1);
    if (joined && edge && canJoin(edge, record)) {
      if (!this.#spend(jsonBytes(chunkTextOf(record)))) return false;
      this.records[this.records.length - 1] = backwards ? join(record, edge) : join(edge, record);
      return true;
    }
    if (this.records.length >= limit) return false;
    const bytes = jsonBytes(record);
    const stub = bytes > MAX_RECORD_BYTES - reservedBytes && {
      ...record,
      msg: omittedMessage(bytes),
    };
    if (!this.#spend(stub ? jsonBytes(stub) : bytes)) return false;
    this.records.push(stub || record);
    return true;
  }

  /** The first record always fits, or a large one could never be passed. */
  #spend(bytes: number): boolean {
    const total = this.#bytes + bytes + 1;
    if (total > this.#query.maxBytes && this.records.length > 0) return false;
    this.#bytes = total;
    return true;
  }
}

/** One page of any source's history, bounded in records and in bytes. */
export async function readPage(
  chat: Chat,
  query: PageQuery,
  signal: AbortSignal,
): Promise<HistoryPage> {
  const page = new PageBuilder(query);
  let epoch: string | undefined;
  for (;;) {
    const slice = await chat.read(page.rest, signal);
    // The log was replaced between two reads, and a page must not mix the two.
    if (epoch !== undefined && slice.epoch !== epoch) return readPage(chat, query, signal);
    epoch = slice.epoch;
    const { records, lastSeq } = slice;
    if (query.afterSeq > lastSeq) {
      const message = `cursor_future: afterSeq ${query.afterSeq} is past the chat's last seq, ${lastSeq}. Attach again without it.`;
      throw invalidParams('cursor_future', message);
    }
    const allFit = (query.backwards ? records.toReversed() : records).every((it) => page.add(it));
    if (allFit && slice.hasMore && records.length > 0 && page.hasRoom && !slice.endsPage) continue;
    const events = query.backwards ? page.records.reverse() : page.records;
    const hasMore = !allFit || slice.hasMore;
    return { events, hasMore, lastSeq, peer: chat.ref.peer, _meta: { statechat: { epoch } } };
  }
}
