import { isOfPrompt, seqBeforeTurn } from '../../actors/client/chat-requests.js';
import { RunningTab, UNSEEN } from '../../actors/client/running-tab.js';
import type { Link } from '../../actors/link.js';
import { fromWireError } from '../../model/errors.js';
import type { ChatRecord } from '../../model/record.js';
import type { Page } from './page.js';

const ENDS = ['turn_result', 'queue_removed'];

export interface Turn {
  chat: string;
  promptId: string;
  /** Whether it is known to be over with no record of its end, as acpmux's log may leave one. */
  isCutOff(): boolean;
}

/**
 * The records of an accepted prompt's turn, in batches, from its start to its result. A tab of
 * its own reads them, so they go on across reconnects, and whatever the prompt's tab does.
 */
export async function* turnRecords(
  { runtime, connection, news }: Page,
  { chat, promptId, isCutOff }: Turn,
  signal: AbortSignal,
): AsyncGenerator<readonly ChatRecord[]> {
  const find = (link: Link): Promise<number> => seqBeforeTurn(link, chat, promptId, signal);
  const afterSeq = await connection.untilAnswered(find, { signal });
  const inbox: ChatRecord[][] = [];
  let wake = (): void => {};
  const reader = new RunningTab({
    id: `turn-${promptId}`,
    runtime,
    connection,
    news,
    ...UNSEEN,
    taken: (_, records) => void inbox.push([...records]),
  });
  const onChange = (): void => wake();
  reader.actor.subscribe({ next: onChange, error: onChange });
  signal.addEventListener('abort', onChange);
  reader.select(chat, afterSeq);

  try {
    for (let hasBegun = false; ; ) {
      signal.throwIfAborted();
      const records = inbox.splice(0).flat();
      const begins = (it: ChatRecord) => it.kind === 'turn_started' && isOfPrompt(it, promptId);
      const start: number = hasBegun ? 0 : records.findIndex(begins);
      const end = records.findIndex((it) => ENDS.includes(it.kind) && isOfPrompt(it, promptId));
      hasBegun = start >= 0;
      const ours = hasBegun ? records.slice(start, end < 0 ? undefined : end + 1) : [];
      if (ours.length > 0) yield ours;
      if (end >= 0) return;
      if (inbox.length > 0 || signal.aborted) continue;
      const { context, status, error } = reader.actor.getSnapshot();
      if (status === 'error') throw error;
      if (context.view.status === 'failed' && context.error) throw fromWireError(context.error);
      if (context.view.status === 'live' && isCutOff()) return;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    signal.removeEventListener('abort', onChange);
    reader.send({ type: 'close' });
  }
}
