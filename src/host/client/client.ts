import { Subject } from 'rxjs';
import { makeChat } from '../../actors/client/chat-requests.js';
import { HostLink } from '../../actors/client/host-link.js';
import { type News, newsOf } from '../../actors/client/inbox.js';
import { KeptTails } from '../../actors/client/kept-tails.js';
import { Outbox } from '../../actors/client/outbox.js';
import { returnedOf } from '../../actors/client/prompt-send.js';
import { Connection, clientClosed } from '../../actors/connection.js';
import type { RequestOptions } from '../../actors/link.js';
import { type Runtime, type RuntimeOptions, runtimeOf } from '../../actors/runtime.js';
import type { Channel } from '../../io/channel.js';
import type { Dial } from '../../io/dial/dial.js';
import { type Port, portChannel } from '../../io/port-channel.js';
import type { ReturnedPrompt } from '../../model/client/composer.js';
import type { JournalEntry, NewChatOptions } from '../../model/client/journal.js';
import { randomId } from '../../model/client/random-id.js';
import { NOT_SENT } from '../../model/client/send-errors.js';
import { type UnsentPrompt, unsentOf } from '../../model/client/view.js';
import { StatechatError } from '../../model/errors.js';
import { guarded } from '../../model/guarded.js';
import { JOURNAL_PROMPTS } from '../../model/limits.js';
import { checkOptions, checkValue } from '../../model/options.js';
import type { Method, ParamsOf, ResultOf } from '../../model/wire.js';
import {
  ChatList,
  type ListedChat,
  type ListOptions,
  listChats,
  type WaitOptions,
  type WaitResult,
  type WatchOptions,
  waitForChats,
} from '../list-client/index.js';
import { FlightRecorder } from '../trace/flight-recorder.js';
import { reportSteps } from '../trace/report-steps.js';
import {
  CHAT_KEY,
  LIST_RULES,
  NEW_CHAT_RULES,
  TAB_RULES,
  WAIT_RULES,
  WATCH_RULES,
} from './option-rules.js';
import type { Page } from './page.js';
import { PageHost } from './page-host.js';
import { Tab, type TabOptions } from './tab.js';

export interface ClientOptions extends Omit<RuntimeOptions, 'inspect'> {
  /** True shows this client's machines in the daemon's inspector. Else, XState's option. */
  inspect?: boolean | RuntimeOptions['inspect'];
  /** What the daemon calls this client, in a prompt's `client` for one. */
  name?: string;
  /**
   * Names the daemon to the page host, which shares tails and prompts only among pages that give
   * the same name. By default its url or socket; over a port, give one.
   */
  daemon?: string;
  /**
   * Holds kept tails and the prompt journal: a `PageHost`, or a port to one. By default the client
   * has one of its own. With `false` it has no journal.
   */
  pageHost?: { connect(): Channel } | Port | false;
  /** Whether a prompt that is lost with its connection is sent again. Default true. */
  replay?: boolean;
  /** Gets prompts that come back to no tab: expired ones, for instance. By default `onError` does. */
  onUnsent?(prompt: UnsentPrompt): void;
  /** Where `pagehide` and `visibilitychange` are heard. By default the window, if there is one. */
  window?: Pick<EventTarget, 'addEventListener'>;
}

export interface DialledClientOptions extends ClientOptions {
  dial: Dial;
  /** False for a link that cannot die in silence, such as one in memory. */
  probed?: boolean;
  /** Makes a new chat's folder absolute, where the client and the daemon share a disk. */
  resolveFolder?(cwd: string | undefined): string;
}

/** One page: a connection to a daemon, and any number of tabs over it. */
export class Client {
  /** The link's state, its notifications and its actor. */
  readonly connection: Connection;
  /** The last steps that this client's machines took, for `replayTrace` and the inspector. */
  readonly recorder: FlightRecorder;
  readonly #page: Page;
  readonly #host: HostLink | undefined;
  readonly #onUnsent: (prompt: UnsentPrompt) => void;
  readonly #tabs = new Set<Tab>();
  readonly #life = new AbortController();
  /** Prompts that were handed back, until a tab shows their chat. */
  #unsent: ReturnedPrompt[] = [];
  /** The journal's entries, as the host hands them to this page. */
  readonly #entries = new Subject<JournalEntry>();
  #closed: Promise<void> | undefined;
  #tabsOpened = 0;

  /** @internal */
  constructor(options: DialledClientOptions) {
    const { dial, name, probed, resolveFolder, daemon = randomId(), replay = true } = options;
    const { inspect } = options;
    const given = runtimeOf({
      ...options,
      inspect: typeof inspect === 'boolean' ? undefined : inspect,
    });
    this.recorder = new FlightRecorder(given);
    const runtime = { ...given, inspect: this.recorder.inspect };
    this.#onUnsent = guarded(
      options.onUnsent ?? ((prompt) => runtime.onError(notSent(prompt))),
      runtime.onError,
    );
    this.#host = this.#linkToHost(
      options.pageHost ?? new PageHost({ clock: runtime.clock }),
      runtime,
    );
    const connection = new Connection({ dial, runtime, name, probed });
    this.connection = connection;
    if (inspect === true) reportSteps(this.recorder, connection);
    const news = new Subject<News>();
    connection.notifications.subscribe((notification) => {
      for (const item of newsOf(notification)) news.next(item);
    });
    const handBack = (prompt: ReturnedPrompt): void => this.#handBack(prompt);
    const journal = replay ? this.#host : undefined;
    this.#page = {
      runtime,
      connection,
      news,
      handBack,
      placed: (chat) =>
        resolveFolder && !chat.peer ? { ...chat, cwd: resolveFolder(chat.cwd) } : chat,
      tails: new KeptTails(daemon, this.#host),
      outbox: new Outbox({ runtime, connection, daemon, journal, handBack }),
      takeUnsent: (chat) => this.#takeUnsent(chat),
      opening: (chat) => {
        for (const tab of this.#tabs) if (tab.view.chat === chat) tab.handOver();
      },
    };
    this.#entries.subscribe(
      (entry) => this.#life.signal.aborted || this.#page.outbox.resume(entry),
    );
    this.#watchWindow(options.window ?? globalThis);
  }

  /** Any method of the wire. It waits for a link, and is never sent twice. */
  request<M extends Method>(
    method: M,
    params: ParamsOf<M>,
    options?: RequestOptions,
  ): Promise<ResultOf<M>> {
    return this.connection.request(method, params, options);
  }

  /** Every chat of the daemon and its peers, newest first, however many pages that takes. */
  async list(options: ListOptions = {}): Promise<ListedChat[]> {
    checkOptions('list', options, LIST_RULES);
    return listChats(this.connection, this.#page.runtime, options);
  }

  /** The list of chats, kept current across reconnects. */
  watch(options: WatchOptions = {}): ChatList {
    checkOptions('watch', options, WATCH_RULES);
    return new ChatList(this.connection, this.#page.runtime, options);
  }

  /** Waits until chats are ready, or need a permission, or meet another condition. */
  async wait(options: WaitOptions = {}): Promise<WaitResult> {
    checkOptions('wait', options, WAIT_RULES);
    return waitForChats(this.connection, options);
  }

  /** Opens a tab on a chat, by id, name or prefix. With none, its first prompt makes a chat. */
  openTab(chat: string | null = null, options: TabOptions = {}): Tab {
    checkValue('A tab’s chat', chat, CHAT_KEY);
    checkOptions('openTab', options, TAB_RULES);
    return this.#openTab(chat, options);
  }

  /** Makes a chat, and gives a tab that is live on it. */
  async newChat(options: NewChatOptions & TabOptions & RequestOptions = {}): Promise<Tab> {
    checkOptions('newChat', options, NEW_CHAT_RULES);
    const { signal } = options;
    const key = randomId();
    const chat = await this.connection.untilAnswered(
      (link) => makeChat(link, this.#page.placed(options), key, signal),
      // Without keys, a request that may have run could make a second chat.
      { signal, repeatOn: (link) => link.supports('newKey') },
    );
    const tab = this.#openTab(chat, options);
    await tab.ready({ signal }).catch((error: unknown) => {
      tab.close();
      throw error;
    });
    return tab;
  }

  /**
   * Clears the kept tails and the journal, here and in the page host, and closes every client of
   * that host. Gives this page's undelivered prompts, and any that no page held.
   */
  async signOut(): Promise<UnsentPrompt[]> {
    const unsent = this.#forgetAll();
    this.#entries.subscribe((entry) => unsent.push(returnedOf(entry, NOT_SENT.signedOut)));
    await this.#close(this.#host?.tell('page.signOut', {}));
    return unsent.map(unsentOf);
  }

  /** Closes every tab and the connection. Undelivered prompts stay in the journal. */
  close(): Promise<void> {
    return this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #openTab(chat: string | null, options: TabOptions): Tab {
    this.#life.signal.throwIfAborted();
    const tab = new Tab(this.#page, `${++this.#tabsOpened}`, options);
    this.#tabs.add(tab);
    tab.signal.addEventListener('abort', () => this.#tabs.delete(tab));
    if (chat === null) tab.redraw();
    else tab.select(chat);
    return tab;
  }

  #close(lastWord?: Promise<void>): Promise<void> {
    this.#closed ??= (async () => {
      for (const tab of this.#tabs) tab.send({ type: 'page.closed' });
      this.#page.outbox.close();
      this.#life.abort(clientClosed());
      this.connection.close();
      await lastWord;
      await this.#host?.close();
    })();
    return this.#closed;
  }

  #forgetAll(): ReturnedPrompt[] {
    this.#page.tails.clear();
    this.#unsent = [];
    return this.#page.outbox.withdrawAll(NOT_SENT.signedOut);
  }

  #linkToHost(host: Required<ClientOptions>['pageHost'], { clock }: Runtime): HostLink | undefined {
    if (!host) return undefined;
    const channel = 'postMessage' in host ? portChannel(host, 'client') : host.connect();
    return new HostLink(channel, clock, {
      entry: (entry) => this.#entries.next(entry),
      orphans: () => this.#page.outbox.claimOrphans(),
      signedOut: () => {
        this.#forgetAll();
        void this.close();
      },
    });
  }

  #watchWindow(window: Partial<Pick<EventTarget, 'addEventListener'>>): void {
    const hidden = (event: Event): void => {
      for (const tab of this.#tabs) tab.send({ type: 'page.hidden' });
      // The page is not coming back, so its prompts are for the next one to send.
      if ('persisted' in event && !event.persisted) this.#host?.post('page.leave', {});
    };
    // Phones may discard a page that went out of sight without any `pagehide`.
    for (const type of ['pagehide', 'visibilitychange']) {
      window.addEventListener?.(type, hidden, { signal: this.#life.signal });
    }
  }

  #handBack(prompt: ReturnedPrompt): void {
    this.#unsent = [...this.#unsent, prompt].slice(-JOURNAL_PROMPTS);
    for (const tab of this.#tabs) tab.redraw();
    this.#onUnsent(unsentOf(prompt));
  }

  #takeUnsent(chat: string | null): ReturnedPrompt[] {
    const taken = this.#unsent.filter((prompt) => prompt.chat === chat);
    if (taken.length > 0) this.#unsent = this.#unsent.filter((prompt) => prompt.chat !== chat);
    return taken;
  }
}

function notSent(prompt: UnsentPrompt): StatechatError {
  const { chat, problem } = prompt;
  const message = `A prompt for ${chat ?? 'a new chat'} was not sent. ${problem.message}`;
  return new StatechatError(problem.reason, message, { data: { prompt } });
}

/** The client, once its first attempt has connected. If that fails, it is closed. */
export async function connected(client: Client, options: RequestOptions): Promise<Client> {
  try {
    await client.connection.opened(options);
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}
