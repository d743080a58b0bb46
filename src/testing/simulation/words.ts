import assert from 'node:assert/strict';
import type { PromptHandle } from '../../host/client/prompt-handle.js';
import { hasReason } from '../../model/errors.js';

/** All that is said in a simulation is made of such words, each said once and in one chat. */
const WORD = /word\d+/g;

export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

export interface Typed {
  /** As its handle tells. `unknown`: its page went away, and the journal may not have had it. */
  fate: 'pending' | 'accepted' | 'refused' | 'unknown';
  /** Since it was last sent, the person has had its text again: in a draft, or by `onUnsent`. */
  isBack?: boolean;
  /** Whether the page that it was typed in is still open. A page's drafts close with it. */
  hasPage?(): boolean;
  /** The person was told that it had landed, so sending it again is their own choice. */
  mayRepeat?: true;
}

/** The page that a prompt is typed in. */
export interface Sender {
  isOpen: boolean;
  /** False once a prompt that it closes on may have missed the journal. */
  isJournalled: boolean;
}

/** The simulation's own account of who said what where, kept apart from the system that it judges. */
export class Words {
  /** The words of prompts. */
  readonly typed = new Map<string, Typed>();
  readonly #chats = new Map<string, string | undefined>();

  /** A new word for a chat, by its id. A first prompt's has none until its chat is made. */
  coin(chat: string | undefined): string {
    const word = `word${this.#chats.size + 1}`;
    this.#chats.set(word, chat);
    return word;
  }

  chatOf(word: string): string | undefined {
    return this.#chats.get(word);
  }

  checkBelongs(text: string, chat: string): void {
    for (const word of wordsIn(text)) {
      const home = this.#chats.get(word) ?? chat;
      this.#chats.set(word, home);
      assert.ok(home === chat, `${word} shows in a chat that it was not said in`);
    }
  }

  /** Sends a prompt, and follows it to its acceptance or its refusal. */
  follow(text: string, page: Sender, send: () => PromptHandle): PromptHandle {
    this.#mark(text, { fate: 'pending', isBack: false, hasPage: () => page.isOpen });
    const handle = send();
    handle.accepted.then(
      () => this.#mark(text, { fate: 'accepted' }),
      (error: unknown) => {
        if (hasReason(error, 'prompt.original_landed')) this.#mark(text, { mayRepeat: true });
        if (!hasReason(error, 'client.closed')) this.#mark(text, { fate: 'refused' });
        else if (!page.isJournalled) this.#mark(text, { fate: 'unknown' });
      },
    );
    return handle;
  }

  cameBack(text: string): void {
    for (const word of wordsIn(text)) if (this.typed.has(word)) this.#mark(word, { isBack: true });
  }

  #mark(text: string, change: Partial<Typed>): void {
    for (const word of wordsIn(text)) {
      this.typed.set(word, { fate: 'pending', ...this.typed.get(word), ...change });
    }
  }
}
