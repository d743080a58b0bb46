import { invalidParams, unknownChat } from '../../model/errors.js';
import { chatKey } from '../../model/summary.js';
import type { Chat, ChatFinder } from './source.js';

const NAMED_IN_ERROR = 5;
/** A mistyped name such as "a" would too often be the start of some other chat's id. */
const TOO_SHORT_FOR_AN_ID = /^[\da-f]{1,3}$/;
/** Once `claude-1` has gone, what is meant for it must not go to `claude-12`. */
const NUMBERED_NAME = /(^|\/)(?![\da-f]{8}-)[^/]*-\d+$/;

function only(key: string, chats: Chat[]): Chat {
  const [first] = chats;
  const keys = [...new Set(chats.map((chat) => chatKey(chat.ref)))];
  if (!first) throw unknownChat(key);
  if (keys.length === 1) return first;
  const some = keys.slice(0, NAMED_IN_ERROR).join(', ');
  throw invalidParams(
    'session.ambiguous',
    `${JSON.stringify(key)} matches several chats (${some}). Give a whole name or id.`,
  );
}

/** The chat that a key names: an id or a name, in the earliest source; else a prefix of just one. */
export async function resolveChat(sources: readonly ChatFinder[], key: string): Promise<Chat> {
  for (const source of sources) {
    const chats = await source.find(key, 'exact');
    if (chats.length > 0) return only(key, chats);
  }
  if (TOO_SHORT_FOR_AN_ID.test(key) || NUMBERED_NAME.test(key)) throw unknownChat(key);
  return only(key, (await Promise.all(sources.map((source) => source.find(key, 'prefix')))).flat());
}
