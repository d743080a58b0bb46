import type { NewChatOptions } from '../../model/client/journal.js';
import { TAB_PAGE_RECORDS } from '../../model/client/limits.js';
import { promptShownBy } from '../../model/client/loaded-log.js';
import { type ChatRecord, isMux } from '../../model/record.js';
import { chatKey } from '../../model/summary.js';
import type { Link } from '../link.js';

const NEWEST = Number.MAX_SAFE_INTEGER;
/** A turn that is looked for has nearly always just begun. */
const FIRST_LOOK_RECORDS = 4;

/** Makes a chat and gives its key. On a statechat daemon, all requests with one `key` make one. */
export async function makeChat(
  link: Link,
  { cwd, mcpServers = [], harness, name, model, policy, peer }: NewChatOptions,
  key: string,
  signal?: AbortSignal,
): Promise<string> {
  const _meta = { acpmux: { harness, name, model, policy, peer }, statechat: { key } };
  const made = await link.request('session/new', { cwd, mcpServers, _meta }, { signal });
  const summary = made._meta?.acpmux;
  return summary?.sessionId ? chatKey(summary) : made.sessionId;
}

/** Whether any of the prompts is in the chat's recent log, for a daemon that cannot bar them. */
export async function anyLanded(
  link: Link,
  sessionId: string,
  promptIds: readonly string[],
  signal: AbortSignal,
): Promise<boolean> {
  const kinds = ['user_message', 'queued'];
  const params = { sessionId, kinds, beforeSeq: NEWEST, limit: TAB_PAGE_RECORDS };
  const { events } = await link.request('_acpmux/events', params, { signal });
  return events.some((record) => promptIds.includes(promptShownBy(record) ?? ''));
}

export function isOfPrompt(record: ChatRecord, promptId: string): boolean {
  return isMux(record) && 'promptId' in record.msg && record.msg.promptId === promptId;
}

/** A seq after which all of an accepted prompt's turn comes, be it over, running or queued. */
export async function seqBeforeTurn(
  link: Link,
  sessionId: string,
  promptId: string,
  signal: AbortSignal,
): Promise<number> {
  const kinds = ['turn_started', 'queue_removed'];
  const read = (beforeSeq: number, limit: number) =>
    link.request('_acpmux/events', { sessionId, kinds, beforeSeq, limit }, { signal });
  const newest = await read(NEWEST, FIRST_LOOK_RECORDS);
  for (let page = newest; ; page = await read(page.events[0]?.seq ?? 0, TAB_PAGE_RECORDS)) {
    const start = page.events.find((record) => isOfPrompt(record, promptId));
    if (start) return start.seq - 1;
    if (!page.hasMore || (page === newest && (await isQueued()))) return newest.lastSeq;
  }

  async function isQueued(): Promise<boolean> {
    const { queue } = await link.request('_acpmux/info', { sessionId }, { signal });
    return queue.some((queued) => queued.promptId === promptId);
  }
}

/** Takes a delivered prompt out of the queue, or cancels its turn. Another's turn is left alone. */
export async function stopPrompt(link: Link, sessionId: string, promptId: string): Promise<void> {
  const { removed } = await link.request('_acpmux/queue_remove', { sessionId, promptId });
  if (removed) return;
  const { turn } = await link.request('_acpmux/info', { sessionId });
  if (turn?.promptId !== promptId) return;
  // The turn may end while this is on its way.
  await link.request('session/cancel', { sessionId, _meta: { statechat: { promptId } } });
}
