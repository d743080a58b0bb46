import type { ChatLogs } from '../../io/store/chat-logs.js';
import type { Store } from '../../io/store/store.js';
import type { ChatSummary } from '../../model/summary.js';
import type { Launcher } from './launcher.js';
import type { Supervisor } from './supervisor.js';

/** What the methods of hosted chats work with. */
export interface Hosting {
  store: Store;
  logs: ChatLogs;
  launcher: Launcher;
  supervisor: Supervisor;
  /** The chat's committed summary, as clients see it. */
  summary(sessionId: string): ChatSummary;
  /** Deletes a chat. Resolves once its agent's processes have gone. */
  purge(sessionId: string): Promise<void>;
}
