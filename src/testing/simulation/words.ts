import assert from 'node:assert/strict';
import type { PromptHandle } from '../../host/client/prompt-handle.js';
import { hasReason } from '../../model/errors.js';

/** All that is said in a simulation is made of such words, each said once and in one chat. */
const WORD = /word\d+/g;

export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

export interface Typed {
  /** `unknown`: its page went away, and the journal may not have had it. */
  fate: 'pending' | 'accepted' | 'handedBack' | 'unknown';
  /** The person was told that it had landed, so sending it again is their own choice. */
  mayRepeat?: true;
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

  /** Follows a prompt to its acceptance, or back to its sender. */
  follow(text: string, handle: PromptHandle, isJournalled: () => boolean): void {
    this.note(text, 'pending');
    handle.accepted.then(
      () => this.note(text, 'accepted'),
      (error: unknown) => {
        if (hasReason(error, 'prompt.original_landed')) this.#mark(text, { mayRepeat: true });
        if (!hasReason(error, 'client.closed')) this.note(text, 'handedBack');
        else if (!isJournalled()) this.note(text, 'unknown');
      },
    );
  }

  note(text: string, fate: Typed['fate']): void {
    this.#mark(text, { fate });
  }

  #mark(text: string, change: Partial<Typed>): void {
    for (const word of wordsIn(text)) {
      this.typed.set(word, { fate: 'pending', ...this.typed.get(word), ...change });
    }
  }
}
