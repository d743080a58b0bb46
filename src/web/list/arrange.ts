import type { ListedChat } from '../../client.js';

const MOST_FOLDERS = 100;

export interface ListFilter {
  text: string;
  /** Empty for every folder. */
  folder: string;
}

export const parentOf = (chat: ListedChat): string | undefined => chat._meta?.statechat?.parentId;

function matcher({ text, folder }: ListFilter): (chat: ListedChat) => boolean {
  // Unlike lower-casing, a pattern makes no copy of each field of each chat.
  const words = (text.match(/\S+/g) ?? []).map(
    (word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i'),
  );
  return (chat) =>
    (!folder || chat.cwd === folder) &&
    words.every(
      (word) =>
        word.test(chat.title ?? '') ||
        word.test(chat.name) ||
        word.test(chat.cwd) ||
        word.test(chat.harness) ||
        word.test(chat.peer ?? ''),
    );
}

export interface Arrangement {
  chats: readonly ListedChat[];
  /** Those that stand under their parent. */
  nested: ReadonlySet<ListedChat>;
}

/** The chats that pass a filter, newest first, with each subagent's under the chat that began it. */
export function arrange(all: readonly ListedChat[], filter: ListFilter): Arrangement {
  const passing = filter.text || filter.folder ? all.filter(matcher(filter)) : all;
  const children = new Map<string, ListedChat[]>();
  for (const chat of passing) {
    const parent = parentOf(chat);
    if (parent)
      children
        .set(parent, children.get(parent) ?? [])
        .get(parent)
        ?.push(chat);
  }
  const nested = new Set<ListedChat>();
  if (children.size === 0) return { chats: passing, nested };

  const childrenOf = (chat: ListedChat): ListedChat[] =>
    (!parentOf(chat) && children.get(chat.sessionId)?.filter(({ peer }) => peer === chat.peer)) ||
    [];
  for (const chat of passing) for (const child of childrenOf(chat)) nested.add(child);
  const chats: ListedChat[] = [];
  for (const chat of passing) if (!nested.has(chat)) chats.push(chat, ...childrenOf(chat));
  return { chats, nested };
}

/** The project folders that were used last. The text filter finds any other. */
export function recentFolders(
  all: readonly ListedChat[],
  passes = (_: ListedChat) => true,
): string[] {
  const folders = new Set<string>();
  for (const chat of all) {
    if (chat.cwd && passes(chat)) folders.add(chat.cwd);
    if (folders.size === MOST_FOLDERS) break;
  }
  return [...folders];
}
