import type { NewChatOptions, SavedComposer, Tab } from '../../client.js';

const SAVED_KEY = 'statechat.tabs';

export interface TabStart {
  chat: string | null;
  composers?: SavedComposer[];
  newChat?: NewChatOptions;
}

export interface SavedTabs {
  tabs: TabStart[];
  active: number;
}

/** Storage holds about 5 MB, which images can exceed. Each of these keeps less than the last. */
const EXPORTS: ((tab: Tab) => SavedComposer[])[] = [
  (tab) => tab.exportComposers(),
  (tab) => tab.exportComposers({ attachments: false }),
  () => [],
];

export function saveTabs(tabs: readonly Tab[], active: number): void {
  for (const composersOf of EXPORTS) {
    const starts = tabs.map((tab) => ({
      chat: tab.view.chat,
      composers: composersOf(tab),
      newChat: tab.newChat,
    }));
    try {
      sessionStorage.setItem(SAVED_KEY, JSON.stringify({ tabs: starts, active }));
      return;
    } catch (error) {
      if (!(error instanceof DOMException && error.name === 'QuotaExceededError')) throw error;
    }
  }
}

export function savedTabs(): SavedTabs | null {
  return JSON.parse(sessionStorage.getItem(SAVED_KEY) ?? 'null');
}

export function forgetSavedTabs(): void {
  sessionStorage.removeItem(SAVED_KEY);
}
