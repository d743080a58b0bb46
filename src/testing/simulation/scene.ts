import assert from 'node:assert/strict';
import type { Client, DialledClientOptions } from '../../host/client/client.js';
import type { PromptHandle } from '../../host/client/prompt-handle.js';
import type { Tab } from '../../host/client/tab.js';
import type { ChatList } from '../../host/list-client/index.js';
import type { TabView } from '../../model/client/view.js';
import { GIVE_UP_MS } from '../../model/limits.js';
import { screenOf } from '../models/ui-driver.js';
import type { Route } from '../network/route.js';
import type { PuppetTurn } from '../world/puppet.js';
import type { SimulatedDaemon } from '../world/simulated-daemon.js';
import type { World } from '../world/world.js';
import { Replies } from './replies.js';
import { type Sender, Words, wordsIn } from './words.js';

/** Each page's daemon. All pages share one page host. */
export const PAGES = {
  A: 'home',
  B: 'home',
  C: 'lab',
  spareAtHome: 'home',
  spareAtLab: 'lab',
} as const;
/** Each tab's page, the chat that it opens on, and how many records it opens with. */
export const TABS = {
  A1: { page: 'A', chat: 'a', history: 400 },
  A2: { page: 'A', chat: 'b', history: 4 },
  /** As a script's tab: it shows only what follows. */
  A0: { page: 'A', chat: 'new', history: 0 },
  B1: { page: 'B', chat: 'a', history: 4 },
  C1: { page: 'C', chat: 'a', history: 400 },
} as const;
/** Each chat's daemon. `file` is a transcript. */
export const CHATS = { a: 'home', b: 'home', file: 'home', remote: 'lab' } as const;

export type PageName = keyof typeof PAGES;
export type TabName = keyof typeof TABS;
export type ChatName = keyof typeof CHATS;
export type DaemonName = 'home' | 'lab';

export interface OpenPage extends Sender {
  client: Client;
  window: EventTarget;
  watch?: ChatList;
  lastList?: Promise<unknown>;
}

export interface OpenTab {
  tab: Tab;
  /** The id of the chat that the person chose. None after they asked for a new one. */
  chosen: string | undefined;
  lastPrompt?: { handle: PromptHandle; waiting: AbortController; text?: Promise<string> };
}

/** The cast of one schedule. Pages and tabs open when a move first needs them. */
export class Scene {
  readonly words = new Words();
  readonly replies = new Replies();
  readonly pages = new Map<PageName, OpenPage>();
  readonly tabs = new Map<TabName, OpenTab>();
  readonly ids = new Map<ChatName, string>();
  /** The ids of chats that somebody has tried to delete. */
  readonly deleted = new Set<string>();
  /** When each prompt that is neither accepted nor handed back was sent. */
  readonly #unsettled = new Map<PromptHandle, number>();

  constructor(readonly world: World) {}

  /** Starts the daemons, and gives each chat a past. */
  async begin(fleet: 'alone' | 'peers' | 'nats'): Promise<void> {
    const hasPeer = fleet !== 'alone';
    const towards = (peer: DaemonName) => ({
      peers: fleet === 'peers' ? [peer] : [],
      nats: fleet === 'nats',
    });
    const home = await this.world.startDaemon('home', towards('lab'));
    if (hasPeer) await this.world.startDaemon('lab', towards('home'));
    this.ids.set('file', home.transcript.chat);
    home.transcript.rotate([this.word('file')]);
    for (const chat of ['a', 'b', ...(hasPeer ? (['remote'] as const) : [])] as const) {
      const daemon = this.daemon(CHATS[chat]);
      const { sessionId } = await daemon.request('session/new', {
        _meta: { acpmux: { name: `chat-${chat}` } },
      });
      this.ids.set(chat, sessionId);
      await daemon.prompt(sessionId, this.word(chat));
    }
    await this.world.clock.advance(hasPeer ? 250 : 0);
  }

  daemon(name: DaemonName): SimulatedDaemon {
    return this.world.daemons.find((daemon) => daemon.name === name) as SimulatedDaemon;
  }

  word(chat: ChatName): string {
    return this.words.coin(this.ids.get(chat));
  }

  /** The turn that a chat's agent had last. */
  agent(chat: ChatName): PuppetTurn | undefined {
    const isOurs = (word: string): boolean => this.words.chatOf(word) === this.ids.get(chat);
    return this.daemon(CHATS[chat]).puppet.turn((prompt) => wordsIn(prompt).some(isOurs));
  }

  /** A page's way to its daemon, or a daemon's to its peer. */
  route(from: PageName | DaemonName): Route {
    const to = { ...PAGES, home: 'lab', lab: 'home' }[from];
    return this.world.network.route(from, to);
  }

  hostRoute(page: PageName): Route {
    return this.world.routesOf(page).host;
  }

  page(name: PageName, options: Partial<DialledClientOptions> = {}): OpenPage {
    const open = this.pages.get(name);
    if (open) return open;
    const window = new EventTarget();
    const client = this.world.openPage(name, {
      daemon: PAGES[name],
      window,
      onUnsent: ({ text }) => this.words.cameBack(text),
      ...options,
    });
    const page = { client, window, isOpen: true, isJournalled: options.replay !== false };
    this.pages.set(name, page);
    return page;
  }

  closePage(name: PageName): void {
    const page = this.pages.get(name);
    if (!page) return;
    page.isOpen = false;
    void page.client.close();
    this.pages.delete(name);
    for (const tab of this.tabs.keys()) if (TABS[tab].page === name) this.tabs.delete(tab);
  }

  tab(name: TabName, first: ChatName | 'new' = TABS[name].chat): OpenTab {
    const known = this.tabs.get(name);
    if (known) return known;
    const { page, history } = TABS[name];
    const open: OpenTab = {
      tab: this.page(page).client.openTab(null, { history }),
      chosen: undefined,
    };
    open.tab.subscribe((view) => this.#checkView(view, open));
    this.tabs.set(name, open);
    this.show(name, first);
    return open;
  }

  show(name: TabName, chat: ChatName | 'new', by: 'id' | 'name' = 'id'): void {
    const open = this.tab(name, chat);
    if (chat === 'new') {
      open.chosen = undefined;
      open.tab.select(null);
      return;
    }
    open.chosen = this.ids.get(chat);
    const peer = CHATS[chat] === PAGES[TABS[name].page] ? '' : `${CHATS[chat]}/`;
    open.tab.select(peer + (by === 'name' && chat !== 'file' ? `chat-${chat}` : open.chosen));
  }

  /** Sends a tab's draft. */
  send(name: TabName): void {
    const open = this.tab(name);
    const page = this.page(TABS[name].page);
    const text = open.tab.view.draft;
    const waiting = new AbortController();
    const { signal } = waiting;
    const handle = this.words.follow(text, page, () => open.tab.prompt(undefined, { signal }));
    open.lastPrompt = { handle, waiting };
    this.#unsettled.set(handle, this.world.clock.now());
    const settled = (): void => void this.#unsettled.delete(handle);
    handle.accepted.then(settled, settled);
  }

  get isSending(): boolean {
    return this.#unsettled.size > 0;
  }

  checkNoSendWaitsTooLong(): void {
    const waited = this.world.clock.now() - Math.min(...this.#unsettled.values());
    assert.ok(
      waited <= GIVE_UP_MS,
      `a prompt has been neither taken nor handed back for ${waited} ms`,
    );
  }

  /** Runs on every view that a tab publishes, so that even a flash of another chat is caught. */
  #checkView(view: TabView, { chosen }: OpenTab): void {
    if (view.notice) this.words.cameBack(view.draft);
    const chat = view.heading?.sessionId;
    if (chat === undefined) {
      assert.deepEqual([...view.rows, ...view.permissions], [], 'a tab with no chat shows nothing');
      return;
    }
    assert.ok(chosen === undefined || chosen === chat, 'a tab shows the chat that was chosen');
    const { messages, permissions } = screenOf(view);
    this.words.checkBelongs([...messages, ...permissions].join(' '), chat);
  }
}
