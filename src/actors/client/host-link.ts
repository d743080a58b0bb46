import type { Channel } from '../../io/channel.js';
import { Rpc } from '../../io/rpc.js';
import { isJournalEntry, type JournalEntry } from '../../model/client/journal.js';
import type { KeptTail } from '../../model/client/kept-tail.js';
import { HOST_ANSWER_MS } from '../../model/client/limits.js';
import { answeredWithin } from '../deadline.js';
import type { Clock } from '../runtime.js';

/** What a page may ask of its host, by name. */
export interface HostOps {
  /** With no tail, the host forgets the one that it has. */
  'chat.tail': { daemon: string; sessionId: string; tail?: KeptTail };
  'chat.tail.get': { daemon: string; sessionId: string };
  'journal.save': JournalEntry;
  'journal.erase': { id: string };
  /** Entries come first, one `journal.entry` notification each: together they may not fit a reply. */
  'journal.claim': { daemon: string };
  'page.signOut': Record<string, never>;
  'page.leave': Record<string, never>;
}

export interface HostListener {
  /** An entry that no page held is now this page's. */
  entry(entry: JournalEntry): void;
  /** Another page left entries behind. */
  orphans(): void;
  signedOut(): void;
}

/** A page's end of the channel to its host. Nothing that the host does or fails to do is fatal. */
export class HostLink {
  readonly #rpc: Rpc;
  readonly #clock: Clock;

  constructor(channel: Channel, clock: Clock, listener: HostListener) {
    this.#clock = clock;
    this.#rpc = new Rpc(channel, {
      request: () => ({}),
      notification(method, params) {
        if (method === 'journal.entry' && isJournalEntry(params)) listener.entry(params);
        else if (method === 'journal.orphans') listener.orphans();
        else if (method === 'page.signedOut') listener.signedOut();
      },
      unreadable: () => {},
    });
  }

  ask<Op extends keyof HostOps>(
    op: Op,
    params: HostOps[Op],
    signal?: AbortSignal,
  ): Promise<unknown> {
    return this.#rpc.request(op, params, signal);
  }

  /** Asks, and never rejects or waits long. */
  async tell<Op extends keyof HostOps>(op: Op, params: HostOps[Op]): Promise<void> {
    await answeredWithin(this.#clock, HOST_ANSWER_MS, (signal) => this.ask(op, params, signal));
  }

  /** Asks, and wants no answer. */
  post<Op extends keyof HostOps>(op: Op, params: HostOps[Op]): void {
    this.#rpc.notify(op, params);
  }

  /** Resolves once the host has done all that was asked of it. */
  async close(): Promise<void> {
    await this.tell('page.leave', {});
    this.#rpc.close();
  }
}
