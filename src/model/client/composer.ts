import type { ContentBlock } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal/lite';
import { textOf } from '../content.js';
import { invalidParams } from '../errors.js';
import { isObject } from '../json.js';
import type { SavedComposer } from './saved-composer.js';
import type { ComposerView, PendingSend, Problem, TypedPrompt, UnsentPrompt } from './view.js';

/** The words and attachments of a prompt, or of a draft. */
export type Content = Pick<TypedPrompt, 'text' | 'attachments'>;

/** A prompt that came back. */
export interface ReturnedPrompt extends UnsentPrompt {
  blocks: ContentBlock[];
  /** The ids of its own earlier versions. */
  replaces: string[];
  /** Whether it may have been sent with no answer seen, and so may yet land. */
  inDoubt: boolean;
  /** Whether its caller chose its id, and so decides alone what repeats or replaces it. */
  named: boolean;
}

/** What a prompt takes over from those that came back. */
export interface Lineage {
  /** The same prompt again, whose id it keeps. */
  same?: ReturnedPrompt;
  replaces: string[];
}

const NOTHING: Content = { text: '', attachments: [] };

/** Refusals which show that there is no earlier version left to bar. */
const SETTLED = ['prompt.original_landed', 'prompt.conflict', 'prompt.replaced'];

const LANDED_LATE: Problem = {
  reason: 'prompt.landed_late',
  message: 'The prompt that came back was delivered after all.',
};

export function contentOf(blocks: readonly ContentBlock[]): Content {
  return { text: textOf(blocks), attachments: blocks.filter(({ type }) => type !== 'text') };
}

export function blocksOf({ text, attachments }: Content): ContentBlock[] {
  return [...(text ? [{ type: 'text' as const, text }] : []), ...attachments];
}

/** A caller's prompt as blocks of our own, which its later changes to the array cannot touch. */
export function promptBlocks(input: string | readonly ContentBlock[]): ContentBlock[] {
  const blocks = typeof input === 'string' ? blocksOf({ text: input, attachments: [] }) : input;
  if (!Array.isArray(blocks) || blocks.some((block) => !isObject(block))) {
    throw invalidParams('prompt.invalid', 'A prompt is a string, or an array of content blocks.');
  }
  if (blocks.length === 0) throw invalidParams('prompt.empty', 'The prompt is empty.');
  return [...blocks];
}

function joined(parts: readonly Content[]): Content {
  return {
    text: parts.flatMap(({ text }) => text || []).join('\n\n'),
    attachments: parts.flatMap(({ attachments }) => attachments),
  };
}

const isSame = (one: Content, two: Content): boolean =>
  one.text === two.text && dequal(one.attachments, two.attachments);

/** What one tab holds for one chat: the draft, prompts on their way, and prompts that came back. */
export class Composer {
  draft: Content = NOTHING;
  #notice: Problem | null = null;
  #returned: ReturnedPrompt[] = [];
  #sends: readonly PendingSend[] = [];

  static restored({ chat, draft, notice, returned }: SavedComposer): Composer {
    const composer = new Composer();
    composer.draft = draft;
    composer.#notice = notice;
    composer.#returned = returned.map((it) => ({ ...it, ...contentOf(it.blocks), chat }));
    return composer;
  }

  get isBlank(): boolean {
    const count = this.#sends.length + this.#returned.length;
    return isSame(this.draft, NOTHING) && !this.#notice && count === 0;
  }

  get returned(): readonly ReturnedPrompt[] {
    return this.#returned;
  }

  view(): ComposerView {
    const { text: draft, attachments } = this.draft;
    return { draft, attachments, sends: this.#sends, notice: this.#notice };
  }

  saved(chat: string | null): SavedComposer {
    const returned = this.#returned.map(({ chat, text, attachments, ...kept }) => kept);
    return { chat, draft: this.draft, notice: this.#notice, returned };
  }

  /**
   * Gives up what a prompt that is about to be sent stands for: the draft, if it is that, and the
   * prompts that came back. Unless it repeats one of those, it counts as an edited copy of them.
   */
  take(content: Content, named: boolean): Lineage {
    const open = this.#returned.filter((it) => !it.named && !SETTLED.includes(it.problem.reason));
    const same = named ? undefined : open.find((it) => isSame(it, content));
    if (same) this.#drop((it) => it === same);
    else this.#drop((it) => !named || it.named);
    if (isSame(this.draft, content)) this.draft = NOTHING;
    if (this.#returned.length === 0) this.#notice = null;
    if (same || named) return { same, replaces: same?.replaces ?? [] };
    return {
      replaces: open.flatMap((it) => [...it.replaces, ...(it.inDoubt ? [it.promptId] : [])]),
    };
  }

  dismissNotice(): void {
    this.#notice = null;
  }

  addSend(send: PendingSend): void {
    this.#sends = [...this.#sends, send];
  }

  markSend(promptId: string, status: PendingSend['status']): void {
    if (!this.#sends.some((it) => it.promptId === promptId && it.status !== status)) return;
    this.#sends = this.#sends.map((it) => (it.promptId === promptId ? { ...it, status } : it));
  }

  removeSends(isDone: (send: PendingSend) => boolean): void {
    if (this.#sends.some(isDone)) this.#sends = this.#sends.filter((send) => !isDone(send));
  }

  /** Puts a prompt back in the draft, after whatever is there. */
  takeBack(prompt: ReturnedPrompt): void {
    this.removeSends(({ promptId }) => promptId === prompt.promptId);
    this.#returned.push(prompt);
    this.draft = joined([this.draft, prompt]);
    this.#notice = { ...prompt.problem, message: `Not sent: ${prompt.problem.message}` };
  }

  /** A prompt that came back has shown in its chat after all. */
  landed(promptId: string): void {
    if (!this.#returned.some((it) => it.promptId === promptId)) return;
    this.#drop((it) => it.promptId === promptId);
    this.#notice = LANDED_LATE;
  }

  /** Takes over another composer of the same chat: a restored one, or one that a name had hidden. */
  absorb(other: Composer): void {
    this.draft = joined([other.draft, this.draft]);
    this.#notice ??= other.#notice;
    this.#returned.unshift(...other.#returned);
    this.#sends = [...other.#sends, ...this.#sends];
  }

  /** Their text leaves the draft too, unless the person has changed it since. */
  #drop(isDropped: (prompt: ReturnedPrompt) => boolean): void {
    const isUntouched = isSame(this.draft, joined(this.#returned));
    this.#returned = this.#returned.filter((prompt) => !isDropped(prompt));
    if (isUntouched) this.draft = joined(this.#returned);
  }
}
