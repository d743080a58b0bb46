import type { ListedChat } from '../../client.js';

const MOST_FOLDERS = 100;

export interface ListFilter {
  text: string;
  /** Empty for every folder. */
  folder: string;
}

export const parentOf = (chat: ListedChat): string | undefined => chat._meta?.statechat?.parentId;

const searchTexts = new WeakMap<ListedChat, string>();

function searchTextOf(chat: ListedChat): string {
  let text = searchTexts.get(chat);
  if (text === undefined) {
    text = [chat.title, chat.name, chat.cwd, chat.harness, chat.peer].join('\n').toLowerCase();
    searchTexts.set(chat, text);
  }
  return text;
}

function matcher({ text, folder }: ListFilter): (chat: ListedChat) => boolean {
  const words = text.toLowerCase().match(/\S+/g) ?? [];
  return (chat) => {
    // Even with no words, so that it is made as rows come and not at the first key.
    const searched = searchTextOf(chat);
    return (!folder || chat.cwd === folder) && words.every((word) => searched.includes(word));
  };
}

const lastResults = new WeakMap<object, ListFilter & { passing: ListedChat[] }>();

/** Another key can only narrow a search, so it looks only among what the last one found. */
function filtered(all: readonly ListedChat[], filter: ListFilter): ListedChat[] {
  const last = lastResults.get(all);
  const narrows = last?.folder === filter.folder && filter.text.startsWith(last.text);
  const passing = (narrows ? last.passing : all).filter(matcher(filter));
  lastResults.set(all, { ...filter, passing });
  return passing;
}

export interface Arrangement {
  chats: readonly ListedChat[];
  /** Those that stand under their parent. */
  nested: ReadonlySet<ListedChat>;
}

/** The chats that pass a filter, newest first, with each subagent's under the chat that began it. */
export function arrange(all: readonly ListedChat[], filter: ListFilter): Arrangement {
  const passing = filtered(all, filter);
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
