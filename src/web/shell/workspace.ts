import type { Client, Tab, TabView } from '../../client.js';
import { Store } from '../ui/store.js';
import { readRoute, writeRoute } from './route.js';
import { forgetSavedTabs, savedTabs, saveTabs, type TabStart } from './saved-tabs.js';

export interface OpenTab {
  id: number;
  tab: Tab;
}

export interface Layout {
  tabs: readonly OpenTab[];
  active: OpenTab;
  /** Set while the inspector covers the tabs. With no chat, it shows every actor. */
  inspector: { chat: string | null } | null;
}

/** No row in the list would lead back to it, so its tab must stay as it is. */
function holdsFirstPrompt({ chat, draft, attachments, sends }: TabView): boolean {
  return chat === null && draft.trim().length + attachments.length + sends.length > 0;
}

/** The page's tabs, kept in step with its address, and brought back after a reload. */
export class Workspace {
  readonly layout: Store<Layout>;
  readonly #client: Client;
  readonly #life = new AbortController();
  #tabsOpened = 0;

  constructor(client: Client) {
    this.#client = client;
    const saved = savedTabs();
    const restored = saved?.tabs.map((it) => this.#create(it)) ?? [];
    const active = restored[saved?.active ?? 0] ?? this.#create({ chat: null });
    const tabs = restored.length > 0 ? restored : [active];
    this.layout = new Store<Layout>({ tabs, active, inspector: null });
    this.#followRoute();
    const on = (type: string, listener: () => void): void =>
      addEventListener(type, listener, { signal: this.#life.signal });
    on('hashchange', () => this.#followRoute());
    on('pagehide', () => this.#save());
    // Phones may discard a page that went out of sight without any `pagehide`.
    on('visibilitychange', () => this.#save());
    on('visibilitychange', () => this.#markVisible());
  }

  /** Goes to the tab that has the chat, or else shows it in the current tab. */
  open(chat: string | null): void {
    const { tabs, active } = this.layout.value;
    const having = [active, ...tabs].find(({ tab }) => tab.view.chat === chat);
    if (!having && holdsFirstPrompt(active.tab.view)) {
      this.openInNewTab(chat);
      return;
    }
    const shown = having ?? active;
    // Selecting a chat that could not be opened tries it again.
    shown.tab.select(chat);
    this.activate(shown);
  }

  /** A new chat is offered the harness, folder and host of the one that was in front. */
  openInNewTab(chat: string | null): void {
    const { harness, cwd, peer } = this.layout.value.active.tab.view.heading ?? {};
    const active = this.#create({ chat, newChat: { harness, cwd, peer } });
    this.#change({ tabs: [...this.layout.value.tabs, active], active, inspector: null });
  }

  /** Gives a prompt that came back a tab in the background, since only a tab outlasts a reload. */
  keepUnsent(chat: string | null): void {
    const { tabs } = this.layout.value;
    if (this.#life.signal.aborted || tabs.some(({ tab }) => tab.view.chat === chat)) return;
    this.#change({ tabs: [...tabs, this.#create({ chat })] });
    this.#save();
  }

  activate(active: OpenTab): void {
    this.#change({ active, inspector: null });
  }

  /** Goes so many tabs to the right, around the ends. */
  step(by: number): void {
    const { tabs, active } = this.layout.value;
    this.activate(tabs.at((tabs.indexOf(active) + by) % tabs.length) ?? active);
  }

  close(closing: OpenTab): void {
    const { tabs, active } = this.layout.value;
    const at = tabs.indexOf(closing);
    const next =
      closing === active ? (tabs[at + 1] ?? tabs[at - 1] ?? this.#create({ chat: null })) : active;
    const rest = tabs.filter((it) => it !== closing);
    this.#change({ tabs: rest.length > 0 ? rest : [next], active: next });
    closing.tab.close();
  }

  /** Empties the tabs that show a chat, as when it has been deleted. */
  forget(chat: string): void {
    for (const { tab } of this.layout.value.tabs) if (tab.view.chat === chat) tab.select(null);
  }

  /** Readies a chat for another browser tab, which will draw it from the page host. */
  handOver(chat: string): void {
    for (const { tab } of this.layout.value.tabs) if (tab.view.chat === chat) tab.handOver();
  }

  inspect(chat: string | null): void {
    this.#change({ inspector: { chat } });
  }

  /** Leaves nothing for a reload to bring back. */
  end(): void {
    this.#life.abort();
    forgetSavedTabs();
  }

  #create({ chat, composers = [], newChat }: TabStart): OpenTab {
    const tab = this.#client.openTab(chat, { newChat });
    tab.restoreComposers(composers);
    let { notice } = tab.view;
    tab.subscribe((view) => {
      this.#showRoute();
      // A prompt that came back has left the journal, and a page that crashes gets no event.
      if (view.notice !== notice && !this.#life.signal.aborted) this.#save();
      ({ notice } = view);
    });
    return { id: ++this.#tabsOpened, tab };
  }

  #change(change: Partial<Layout>): void {
    this.layout.set({ ...this.layout.value, ...change });
    this.#showRoute();
    this.#markVisible();
  }

  #followRoute(): void {
    const { chat, inspector, code } = readRoute();
    if (code) return;
    if (chat && !inspector) this.layout.value.active.tab.select(chat);
    this.#change({ inspector: inspector ? { chat } : null });
  }

  #showRoute(): void {
    const { active, inspector } = this.layout.value;
    writeRoute({ chat: (inspector ?? active.tab.view).chat, inspector: inspector !== null });
  }

  /** A turn that ends in a tab that nobody is looking at leaves its chat unread. */
  #markVisible(): void {
    const { tabs, active, inspector } = this.layout.value;
    const seen = document.hidden || inspector ? undefined : active;
    for (const open of tabs) open.tab.setVisible(open === seen);
  }

  #save(): void {
    const { tabs, active } = this.layout.value;
    saveTabs(
      tabs.map(({ tab }) => tab),
      tabs.indexOf(active),
    );
  }
}
