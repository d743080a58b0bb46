import type { Observable } from 'rxjs';
import type { News } from '../../actors/client/inbox.js';
import type { KeptTails } from '../../actors/client/kept-tails.js';
import type { Outbox } from '../../actors/client/outbox.js';
import type { Connection } from '../../actors/connection.js';
import type { Runtime } from '../../actors/runtime.js';
import type { ReturnedPrompt } from '../../model/client/composer.js';
import type { NewChatOptions } from '../../model/client/journal.js';

/** What the tabs of one client share. None of it is any one chat's state. */
export interface Page {
  runtime: Runtime;
  connection: Connection;
  news: Observable<News>;
  tails: KeptTails;
  outbox: Outbox;
  /** A new chat's options, with its folder as the daemon must be told it. */
  placed(chat: NewChatOptions): NewChatOptions;
  /** Has every tab that shows the chat hand over its tail, for a tab that is about to. */
  opening(chat: string): void;
  /** A prompt came back, and its tab is gone. */
  handBack(prompt: ReturnedPrompt): void;
  /** Takes the prompts that were handed back for a chat that no tab showed. */
  takeUnsent(chat: string | null): ReturnedPrompt[];
}
