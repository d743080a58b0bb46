import { isObject } from '../json.js';
import { KEPT_TAIL_RECORDS, PAGE_TAIL_UTF16_UNITS } from '../limits.js';
import { type ChatRecord, firstSeqOf, isRecord } from '../record.js';
import { chatKey, type QueuedPrompt } from '../summary.js';
import type { ChatHeading } from './view.js';

/** The end of a chat as it was last read: enough to draw it, and nothing of its running state. */
export interface KeptTail {
  summary: ChatHeading;
  epoch?: string;
  /** Oldest first, with none missing in between. */
  events: readonly ChatRecord[];
  queue: readonly QueuedPrompt[];
  /** Whether the first of `events` is the chat's first. */
  historyExhausted: boolean;
}

/** The newest records that fit a page's bound, with the rest of the tail counted in. */
export function boundTail(tail: KeptTail): KeptTail | undefined {
  const rest = JSON.stringify({ ...tail, events: [], historyExhausted: false });
  // Each record is counted with a comma, and the first needs none.
  let room = PAGE_TAIL_UTF16_UNITS - rest.length + 1;
  const lastLeftOut = tail.events.findLastIndex((record) => {
    room -= JSON.stringify(record).length + 1;
    return room < 0;
  });
  const events = tail.events.slice(lastLeftOut + 1);
  if (events.length === 0) return undefined;
  return { ...tail, events, historyExhausted: tail.historyExhausted && lastLeftOut < 0 };
}

const isText = (value: unknown): value is string => typeof value === 'string';

function isHeading(value: unknown): value is ChatHeading {
  return (
    isObject(value) &&
    [value.sessionId, value.name, value.harness, value.cwd, value.title ?? ''].every(isText)
  );
}

function isQueued(value: unknown): value is QueuedPrompt {
  return isObject(value) && isText(value.promptId) && isText(value.prompt);
}

/** The newest run of sound records. Dropping one from the middle would leave a hole unseen. */
function newestRun(values: readonly unknown[]): ChatRecord[] {
  const run: ChatRecord[] = [];
  for (const value of values.toReversed()) {
    const newer = run.at(-1);
    if (isRecord(value) && (!newer || value.seq < firstSeqOf(newer))) run.push(value);
    else if (newer) break;
  }
  return run.slice(0, KEPT_TAIL_RECORDS).reverse();
}

/** What can be trusted of a host's answer for a chat, if anything. */
export function readTail(answer: unknown, chat: string): KeptTail | undefined {
  if (!isObject(answer) || !Array.isArray(answer.events)) return undefined;
  const { summary, epoch, queue, historyExhausted } = answer;
  const events = newestRun(answer.events);
  if (!isHeading(summary) || chatKey(summary) !== chat || events.length === 0) return undefined;
  return {
    summary: headingOf(summary),
    epoch: isText(epoch) ? epoch : undefined,
    events,
    queue: Array.isArray(queue) ? queue.filter(isQueued) : [],
    historyExhausted: historyExhausted === true && events.length === answer.events.length,
  };
}

export function headingOf(chat: ChatHeading): ChatHeading {
  const { sessionId, peer, name, title, harness, cwd, createdAt } = chat;
  return { sessionId, ...(peer && { peer }), name, title, harness, cwd, createdAt };
}
