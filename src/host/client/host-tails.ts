import { LRUCache } from 'lru-cache';
import { RawJson } from '../../io/rpc.js';
import { invalidParams, StatechatError } from '../../model/errors.js';
import { isObject, type JsonObject } from '../../model/json.js';
import { HOST_TAIL_BYTES, KEPT_TAIL_RECORDS, KEPT_TAILS } from '../../model/limits.js';
import { bytesOver } from '../../model/text.js';

function keyOf({ daemon, sessionId }: JsonObject): string {
  if (typeof daemon !== 'string' || typeof sessionId !== 'string' || !sessionId) {
    throw invalidParams('params.invalid', 'A tail needs a "daemon" and a "sessionId".');
  }
  return JSON.stringify([daemon, sessionId]);
}

/** The tails that pages have handed to their host. `params` are as a page sent them. */
export class HostTails {
  /** As JSON text, which is what is measured and what is sent. */
  readonly #tails = new LRUCache<string, string>({ max: KEPT_TAILS });

  get(params: JsonObject): RawJson {
    return new RawJson(this.#tails.get(keyOf(params)) ?? 'null');
  }

  /** A tail over a bound is refused whole: cut here, it could claim to hold all of its chat. */
  keep(params: JsonObject): void {
    const key = keyOf(params);
    const { tail } = params;
    // Whatever comes of it, the page has read past the older tail.
    this.#tails.delete(key);
    if (tail === undefined || tail === null) return;
    const text = JSON.stringify(tail);
    const records = isObject(tail) && Array.isArray(tail.events) ? tail.events.length : Number.NaN;
    if (!(records <= KEPT_TAIL_RECORDS) || bytesOver(text, HOST_TAIL_BYTES)) {
      const message = `A tail holds at most ${KEPT_TAIL_RECORDS} "events" and ${HOST_TAIL_BYTES} bytes.`;
      throw new StatechatError('tail.refused', message);
    }
    this.#tails.set(key, text);
  }

  clear(): void {
    this.#tails.clear();
  }
}
