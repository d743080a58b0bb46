// The names that a snippet of the docs may use without making them.

declare const client: import('statechat/client').Client;
declare const tab: import('statechat/client').Tab;
declare const journal: import('statechat/client').JournalStorage;
declare const url: string;
declare const token: string;
declare const port: MessagePort;
declare const worker: SharedWorker;
declare const useSyncExternalStore: typeof import('react').useSyncExternalStore;
/** A SharedWorker's global. */
declare let onconnect: (event: MessageEvent) => void;
