import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { PromptSend, SendPhase } from '../../actors/client/prompt-send.js';
import { Composer, contentOf } from '../../model/client/composer.js';
import type { PromptTarget } from '../../model/client/journal.js';
import { randomId } from '../../model/client/random-id.js';
import type { SavedComposer } from '../../model/client/saved-composer.js';
import type { ComposerView } from '../../model/client/view.js';
import type { Page } from './page.js';

export interface SendIds {
  promptId?: string;
  replaces?: string[];
}

/** A tab's composers, one for each chat that it has been typed in, and the sends that they began. */
export class Composers {
  readonly #page: Page;
  readonly #changed: () => void;
  /** Null is the chat that an empty tab's first prompt will make. */
  readonly #byChat = new Map<string | null, Composer>();
  readonly #sends = new Map<PromptSend, Composer>();
  #isClosed = false;

  constructor(page: Page, changed: () => void) {
    this.#page = page;
    this.#changed = changed;
  }

  of(chat: string | null): Composer {
    const composer = this.#byChat.get(chat) ?? new Composer();
    this.#byChat.set(chat, composer);
    for (const prompt of this.#page.takeUnsent(chat)) composer.takeBack(prompt);
    return composer;
  }

  /** The chat's composer, less the sends that its log now shows. */
  view(chat: string | null, shows?: (promptId: string) => boolean): ComposerView {
    const composer = this.of(chat);
    if (shows) {
      const unfinished = new Set([...this.#sends.keys()].map(({ entry }) => entry.promptId));
      composer.removeSends(({ promptId }) => shows(promptId) || !unfinished.has(promptId));
      for (const { promptId, named } of composer.returned) {
        if (!named && shows(promptId)) composer.landed(promptId);
      }
    }
    return composer.view();
  }

  saved(): SavedComposer[] {
    return [...this.#byChat].flatMap(([chat, it]) => (it.isBlank ? [] : [it.saved(chat)]));
  }

  restore(saved: SavedComposer): void {
    this.of(saved.chat).absorb(Composer.restored(saved));
  }

  /** Forgets a chat's composer if there is nothing in it. */
  leave(chat: string | null): void {
    const composer = this.#byChat.get(chat);
    if (composer?.isBlank && ![...this.#sends.values()].includes(composer)) {
      this.#byChat.delete(chat);
    }
  }

  /** What was known as `key` is the chat `id`. */
  rename(key: string | null, id: string): void {
    const composer = this.#byChat.get(key);
    if (key === id || !composer) return;
    const earlier = this.#byChat.get(id);
    if (earlier) composer.absorb(earlier);
    for (const [send, owner] of this.#sends) if (owner === earlier) this.#sends.set(send, composer);
    this.#byChat.delete(key);
    this.#byChat.set(id, composer);
  }

  /** Makes the send of a prompt typed in a chat. The caller starts it. */
  send(
    chat: string | null,
    target: PromptTarget,
    blocks: ContentBlock[],
    ids: SendIds,
  ): PromptSend {
    const composer = this.of(chat);
    const content = contentOf(blocks);
    const named = ids.promptId !== undefined;
    const { same, replaces } = composer.take(content, named);
    this.#dismissReturned((it, owner) => !owner.returned.some(hasIdOf(it)));
    const promptId = ids.promptId ?? same?.promptId ?? randomId();
    const send = this.#page.outbox.create({
      target,
      promptId,
      prompt: same?.blocks ?? blocks,
      replaces: [...replaces, ...(ids.replaces ?? [])],
      resend: same?.inDoubt ?? false,
      named,
    });
    composer.addSend({ promptId, ...content, status: 'sending' });
    this.#sends.set(send, composer);
    send.phases.subscribe({
      next: (phase) => this.#follow(send, phase),
      complete: () => this.#sends.delete(send),
    });
    return send;
  }

  /** Sends go on. One that comes back from now on goes to the client. */
  close(): void {
    this.#isClosed = true;
    this.#dismissReturned(() => true);
  }

  /** Gives the client the prompts that came back in other chats than the one shown, still unread. */
  handBackUnseen(shown: string | null): void {
    for (const [chat, composer] of this.#byChat) {
      if (chat === shown || !composer.view().notice) continue;
      this.#byChat.delete(chat);
      for (const prompt of composer.returned) this.#page.handBack(prompt);
    }
  }

  #dismissReturned(isDone: (send: PromptSend, owner: Composer) => boolean): void {
    for (const [send, owner] of this.#sends) {
      if (send.phase === 'returned' && isDone(send, owner)) send.send({ type: 'dismiss' });
    }
  }

  #follow(send: PromptSend, phase: SendPhase): void {
    const composer = this.#sends.get(send) as Composer;
    const { promptId } = send.entry;
    if (phase === 'returned' && this.#isClosed) {
      this.#page.handBack(send.returned);
      send.send({ type: 'dismiss' });
    } else if (phase === 'returned') composer.takeBack(send.returned);
    else if (phase === 'landedLate') composer.landed(promptId);
    else if (phase === 'ended') composer.markSend(promptId, 'delivered');
    else if (phase !== 'abandoned' && phase !== 'dismissed') composer.markSend(promptId, phase);
    if (phase === 'ended' || phase === 'abandoned') this.#sends.delete(send);
    this.#changed();
  }
}

const hasIdOf =
  ({ entry }: PromptSend) =>
  ({ promptId }: { promptId: string }): boolean =>
    promptId === entry.promptId;
