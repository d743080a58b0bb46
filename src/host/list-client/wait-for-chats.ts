import type { Connection } from '../../actors/connection.js';
import type { RequestOptions } from '../../actors/link.js';
import { StatechatError } from '../../model/errors.js';
import { CLIENT_LIST_PAGE_BYTES } from '../../model/limits.js';
import { filledOut, type ListedChat } from '../../model/list/listed.js';
import type { WaitCondition, WaitedChat } from '../../model/list/wire.js';

export interface WaitOptions extends RequestOptions {
  /** Ids, names or prefixes. By default, every chat that is busy now. */
  sessions?: string[];
  /** By default `ready` or `permission`. */
  until?: WaitCondition[];
  /** Whether every chat must meet a condition, rather than any one. */
  all?: boolean;
  /** By chat key, a `stateSeq` that the chat must have passed. */
  afterSeq?: Record<string, number>;
  timeoutMs?: number;
}

export interface WaitResult {
  sessions: (WaitedChat & ListedChat)[];
  /** Those of `sessions` that met a condition. */
  resolved: (WaitedChat & ListedChat)[];
  timedOut: boolean;
}

/** Waits at the daemon for chats to reach a state, and joins the pages of its answer. */
export async function waitForChats(
  connection: Connection,
  { signal, ...asked }: WaitOptions = {},
): Promise<WaitResult> {
  const params = { ...asked, _meta: { statechat: { pageBytes: CLIENT_LIST_PAGE_BYTES } } };
  const pages = [await connection.request('_acpmux/wait', params, { signal })];
  const followed = new Set<string>();
  for (let cursor = pages[0]?.nextCursor; cursor; cursor = pages.at(-1)?.nextCursor) {
    if (followed.has(cursor)) {
      const message = 'The daemon repeats a cursor of its answer. Update or restart that daemon.';
      throw new StatechatError('list.endless', message);
    }
    followed.add(cursor);
    pages.push(await connection.request('_acpmux/wait', { ...params, cursor }, { signal }));
  }
  const sessions = pages.flatMap((page) => page.sessions.map(filledOut));
  const resolved = sessions.filter((chat) => chat.resolved);
  return { sessions, resolved, timedOut: pages.some((page) => page.timedOut) };
}
