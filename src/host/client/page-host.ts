import pLimit from 'p-limit';
import type { HostOps } from '../../actors/client/host-link.js';
import { returnedOf } from '../../actors/client/prompt-send.js';
import { answeredWithin } from '../../actors/deadline.js';
import { type Clock, systemClock } from '../../actors/runtime.js';
import type { Channel } from '../../io/channel.js';
import { memoryChannels } from '../../io/memory-channel.js';
import { type Port, portChannel } from '../../io/port-channel.js';
import { Rpc } from '../../io/rpc.js';
import {
  inOrderTyped,
  isJournalEntry,
  type JournalEntry,
  type JournalStorage,
  memoryJournal,
} from '../../model/client/journal.js';
import { HOST_ANSWER_MS } from '../../model/client/limits.js';
import { NOT_SENT } from '../../model/client/send-errors.js';
import { type UnsentPrompt, unsentOf } from '../../model/client/view.js';
import { ErrorCode, invalidParams, StatechatError } from '../../model/errors.js';
import { isObject, type JsonObject } from '../../model/json.js';
import { JOURNAL_PROMPTS } from '../../model/limits.js';
import { HostTails } from './host-tails.js';

export interface PageHostOptions {
  /** Where the journal is kept; in memory unless given. Tails are only ever in memory. */
  journal?: JournalStorage;
  clock?: Clock;
}

interface ServedPage {
  rpc: Rpc;
  /** The ids of the journal's entries that it is sending. */
  held: Set<string>;
}

/** Outlives pages, and holds what they share: the tails of recent chats, and the prompt journal. */
export class PageHost {
  readonly #tails = new HostTails();
  readonly #journal: JournalStorage;
  readonly #clock: Clock;
  /** Those that have neither left nor been signed out. */
  readonly #pages = new Set<ServedPage>();
  /** Storage may be asynchronous, and an erase must never overtake its save. */
  readonly #inTurn = pLimit(1);

  readonly #ops: { [Op in keyof HostOps]: (params: JsonObject, page: ServedPage) => unknown } = {
    'chat.tail': (params) => this.#tails.keep(params),
    'chat.tail.get': (params) => this.#tails.get(params),
    'journal.save': (entry, page) => this.#save(entry, page),
    'journal.erase': ({ id }, { held }) =>
      this.#inTurn(() => held.delete(`${id}`) && this.#journal.erase(`${id}`)),
    'journal.claim': ({ daemon }, page) => this.#claim(`${daemon}`, page),
    'page.signOut': async (_, page) => {
      for (const entry of await this.#signOut()) page.rpc.notify('journal.entry', entry);
    },
    'page.leave': (_, page) => this.#leave(page),
  };

  constructor({ journal = memoryJournal(), clock = systemClock }: PageHostOptions = {}) {
    this.#clock = clock;
    this.#journal = journal;
  }

  /** Gives a page in this process its end of a channel. Passing the host as `pageHost` calls this. */
  connect(): Channel {
    const [near, far] = memoryChannels();
    this.#accept(far);
    return near;
  }

  /** Serves the page at the other end of a port, which passes that end as `pageHost`. */
  serve(port: Port): void {
    this.#accept(portChannel(port, 'hub'));
  }

  /**
   * Forgets every tail, empties the journal and closes every page's client. A page hands back its
   * own pending prompts; this gives those that no page held.
   */
  async signOut(): Promise<UnsentPrompt[]> {
    const entries = await this.#signOut();
    return entries.map((entry) => unsentOf(returnedOf(entry, NOT_SENT.signedOut)));
  }

  #accept(channel: Channel): void {
    const run = async (op: string, params: unknown): Promise<unknown> => {
      // Names are matched whole, so that an op this host lacks is never taken for one it has.
      if (!Object.hasOwn(this.#ops, op)) {
        const message = `The page host has no op ${JSON.stringify(op.slice(0, 100))}.`;
        throw new StatechatError('method.unknown', message, { code: ErrorCode.unknownMethod });
      }
      if (!this.#pages.has(page) && op !== 'page.leave') {
        throw new StatechatError('client.signed_out', 'This page was signed out. Open a new one.');
      }
      return this.#ops[op as keyof HostOps](isObject(params) ? params : {}, page);
    };
    const rpc = new Rpc(channel, {
      request: run,
      notification: (op, params) => void run(op, params).catch(() => {}),
      closed: () => void this.#leave(page).catch(() => {}),
    });
    const page: ServedPage = { rpc, held: new Set() };
    this.#pages.add(page);
  }

  #save(entry: JsonObject, { held }: ServedPage): Promise<void> {
    if (!isJournalEntry(entry)) throw invalidParams('params.invalid', 'Not a journal entry.');
    return this.#inTurn(async () => {
      const count = [...this.#pages].reduce((sum, page) => sum + page.held.size, 0);
      if (count >= JOURNAL_PROMPTS && !held.has(entry.id)) {
        throw new StatechatError('journal.full', `The journal holds ${JOURNAL_PROMPTS} prompts.`);
      }
      await this.#journal.save(entry);
      held.add(entry.id);
    });
  }

  #claim(daemon: string, page: ServedPage): Promise<void> {
    const { held, rpc } = page;
    for (const other of this.#pages) {
      if (other !== page && other.held.size > 0) this.#releaseIfSilent(other).catch(() => {});
    }
    return this.#inTurn(async () => {
      for (const entry of (await this.#journal.claim(daemon)).sort(inOrderTyped)) {
        held.add(entry.id);
        rpc.notify('journal.entry', entry);
      }
    });
  }

  #leave(page: ServedPage): Promise<void> {
    this.#pages.delete(page);
    return this.#release(page);
  }

  /** A browser does not say when the page behind a port has crashed. Any answer will do. */
  async #releaseIfSilent(page: ServedPage): Promise<void> {
    const ping = (signal: AbortSignal) => page.rpc.request('page.ping', {}, signal);
    if (!(await answeredWithin(this.#clock, HOST_ANSWER_MS, ping))) await this.#release(page);
  }

  #release(page: ServedPage): Promise<void> {
    return this.#inTurn(async () => {
      const ids = [...page.held];
      page.held.clear();
      for (const id of ids) await this.#journal.release(id);
      if (ids.length > 0) for (const { rpc } of this.#pages) rpc.notify('journal.orphans', {});
    });
  }

  #signOut(): Promise<JournalEntry[]> {
    const pages = [...this.#pages];
    this.#pages.clear();
    this.#tails.clear();
    return this.#inTurn(async () => {
      // Only now does each page know of all the entries that it holds, and must hand back.
      for (const { rpc } of pages) rpc.notify('page.signedOut', {});
      const orphans = (await this.#journal.claim()).sort(inOrderTyped);
      const ids = [...orphans.map(({ id }) => id), ...pages.flatMap(({ held }) => [...held])];
      for (const { held } of pages) held.clear();
      for (const id of ids) await this.#journal.erase(id);
      return orphans;
    });
  }
}
