import { Client, type DialledClientOptions } from '../../host/client/client.js';
import type { Tab } from '../../host/client/tab.js';
import type { TabView } from '../../model/client/view.js';

type Awaitable<T> = T | Promise<T>;

export type TabName = 'one' | 'two';

/** What a person sees in one tab. */
export interface Screen {
  /** The text of each bubble in order, those that are still being sent included. */
  messages: string[];
  /** The title of each tool call that waits for permission. */
  permissions: string[];
  draft: string;
  running: boolean;
  /** Whether the composer says "Not sent". */
  notSent: boolean;
  /** Whether a bubble says that it waits for a connection. */
  reconnecting: boolean;
}

/** Does to a UI what a person would, and reads what it shows. No method waits for the daemon. */
export interface UiDriver {
  /** Opens the tab on a chat, or switches it. With null, its first prompt makes a chat. */
  show(tab: TabName, chat: string | null): Awaitable<void>;
  /** Replaces the draft. */
  type(tab: TabName, text: string): Awaitable<void>;
  send(tab: TabName): Awaitable<void>;
  stop(tab: TabName): Awaitable<void>;
  /** Allows the first request that the tab shows. */
  allow(tab: TabName): Awaitable<void>;
  /** Does nothing if the tab offers no older turns. */
  loadOlder(tab: TabName): Awaitable<void>;
  closeTab(tab: TabName): Awaitable<void>;
  read(tab: TabName): Awaitable<Screen>;
  /** For a UI with a clock of its own, such as a browser's: lets that much time pass on it. */
  advance?(ms: number): Awaitable<void>;
  close(): Awaitable<void>;
}

/** Starts a UI. Pass the options on to its client: they hold the `dial` and the `clock`. */
export type StartUi = (options: DialledClientOptions) => Awaitable<UiDriver>;

/** The screen that a view describes. */
export function screenOf(view: TabView): Screen {
  return {
    messages: [
      ...view.rows.filter(({ kind }) => kind === 'message').map(({ text }) => text),
      ...view.queue.map(({ prompt }) => prompt),
      ...view.sends.map(({ text }) => text),
    ],
    permissions: view.permissions.map(({ request }) => `${request.toolCall.title}`),
    draft: view.draft,
    running: view.running,
    notSent: view.notice?.message.startsWith('Not sent') ?? false,
    reconnecting: view.sends.some(({ status }) => status === 'waiting'),
  };
}

/** The UI that shows a tab's view as it is, so that the models judge the client itself. */
export function bareUi(options: DialledClientOptions): UiDriver {
  const client = new Client(options);
  const tabs = new Map<TabName, Tab>();
  const tabOf = (name: TabName): Tab => {
    const tab = tabs.get(name) ?? client.openTab(null);
    if (!tabs.has(name)) tab.subscribe(() => {});
    tabs.set(name, tab);
    return tab;
  };
  // What a person learns of a failure, they learn from the screen.
  const begin = (work: Promise<unknown>): void => void work.catch(() => {});
  return {
    show: (name, chat) => tabOf(name).select(chat),
    type: (name, text) => tabOf(name).setDraft(text),
    send: (name) => void tabOf(name).prompt(),
    stop: (name) => begin(tabOf(name).cancel()),
    allow: (name) => {
      const tab = tabOf(name);
      begin(tab.answer(`${tab.view.permissions[0]?.permissionId}`, 'allow'));
    },
    loadOlder: (name) => begin(tabOf(name).loadOlder()),
    closeTab: (name) => {
      tabOf(name).close();
      tabs.delete(name);
    },
    read: (name) => screenOf(tabOf(name).view),
    close: () => client.close(),
  };
}
