import type { ContentBlock, McpServer } from '@agentclientprotocol/sdk';
import { isObject } from '../json.js';
import type { Policy } from '../policy.js';

/** What to make a chat with. The daemon's defaults fill in the rest. */
export interface NewChatOptions {
  harness?: string;
  cwd?: string;
  name?: string;
  model?: string;
  policy?: Policy;
  /** The peer to make it on. */
  peer?: string;
  mcpServers?: McpServer[];
}

/** Where a prompt goes. */
export type PromptTarget =
  /** A chat's lasting key. */
  | { chat: string }
  /** A name or prefix, which may mean another chat tomorrow. Nothing is sent to it as it is. */
  | { name: string }
  /** A chat still to be made. All prompts with one `key` make the same one. */
  | { key: string; newChat: NewChatOptions };

/** A prompt that no daemon is known to have taken. */
export interface JournalEntry {
  /** Letters and digits. It names the entry, since a promptId is unique only within its chat. */
  id: string;
  daemon: string;
  target: PromptTarget;
  promptId: string;
  prompt: ContentBlock[];
  /** The ids of earlier versions of the prompt. */
  replaces: string[];
  /** When it was typed; `order` tells apart those of one millisecond. */
  at: number;
  order: number;
}

export function inOrderTyped(one: JournalEntry, two: JournalEntry): number {
  return one.at - two.at || one.order - two.order;
}

export function isJournalEntry(value: unknown): value is JournalEntry {
  return (
    isObject(value) &&
    typeof value.id === 'string' &&
    /^[a-z0-9]{1,64}$/i.test(value.id) &&
    typeof value.daemon === 'string' &&
    typeof value.promptId === 'string' &&
    typeof value.at === 'number' &&
    isObject(value.target) &&
    Array.isArray(value.replaces) &&
    Array.isArray(value.prompt) &&
    value.prompt.every(isObject)
  );
}

/**
 * Where a page host keeps its journal. An entry is claimed by one storage at a time, until that
 * releases it or its process ends. A host makes one call at a time.
 */
export interface JournalStorage {
  /** Stores an entry, claimed, in place of any with its id. */
  save(entry: JournalEntry): void | Promise<void>;
  erase(id: string): void | Promise<void>;
  release(id: string): void | Promise<void>;
  /** Claims and gives every unclaimed entry of one daemon, or of all. */
  claim(daemon?: string): JournalEntry[] | Promise<JournalEntry[]>;
}

/** A journal that lasts as long as its page host does. */
export function memoryJournal(): JournalStorage {
  const slots = new Map<string, { entry: JournalEntry; claimed: boolean }>();
  return {
    save: (entry) => void slots.set(entry.id, { entry, claimed: true }),
    erase: (id) => void slots.delete(id),
    release(id) {
      const slot = slots.get(id);
      if (slot) slot.claimed = false;
    },
    claim(daemon) {
      const free = [...slots.values()].filter(
        ({ entry, claimed }) => !claimed && entry.daemon === (daemon ?? entry.daemon),
      );
      for (const slot of free) slot.claimed = true;
      return free.map(({ entry }) => entry);
    },
  };
}
