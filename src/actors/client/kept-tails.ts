import { LRUCache } from 'lru-cache';
import { boundTail, type KeptTail, readTail } from '../../model/client/kept-tail.js';
import { KEPT_TAILS } from '../../model/limits.js';
import type { HostLink } from './host-link.js';

/** The tails of the chats that one page read last, and its way to those of other pages. */
export class KeptTails {
  readonly #own = new LRUCache<string, KeptTail>({ max: KEPT_TAILS });
  readonly #daemon: string;
  readonly #host: HostLink | undefined;

  constructor(daemon: string, host: HostLink | undefined) {
    this.#daemon = daemon;
    this.#host = host;
  }

  inPage(chat: string): KeptTail | undefined {
    return this.#own.get(chat);
  }

  /** The answer is never stored, so a late one cannot bring back a tail that was dropped. */
  async inHost(chat: string, signal: AbortSignal): Promise<KeptTail | undefined> {
    const params = { daemon: this.#daemon, sessionId: chat };
    return readTail(await this.#host?.ask('chat.tail.get', params, signal), chat);
  }

  keep(chat: string, tail: KeptTail): void {
    this.#own.set(chat, tail);
    this.handToHost(chat, tail);
  }

  /** If nothing fits the bound, the host forgets its older tail, which the page has read past. */
  handToHost(chat: string, tail: KeptTail): void {
    this.#host?.post('chat.tail', { daemon: this.#daemon, sessionId: chat, tail: boundTail(tail) });
  }

  drop(chat: string): void {
    this.#own.delete(chat);
    this.#host?.post('chat.tail', { daemon: this.#daemon, sessionId: chat });
  }

  clear(): void {
    this.#own.clear();
  }
}
