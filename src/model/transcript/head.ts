import type { JsonObject } from '../json.js';
import { FORMATS } from './decode.js';
import type { TranscriptHead } from './format.js';

/** What is known of a file after one more of its first lines. Undefined until one shows its format. */
export function headAfter(
  head: TranscriptHead | undefined,
  entry: JsonObject,
): TranscriptHead | undefined {
  const format = head
    ? FORMATS[head.format]
    : Object.values(FORMATS).find((it) => it.recognises(entry));
  if (!format) return undefined;
  const facts = format.factsOf(entry);
  // A fork or a subagent goes on to repeat its parent's header, which does not rename it.
  const isRenamed = head?.isChild === undefined || (head.mayBeParent && facts.isChild === false);
  const { id, isChild, parentId, mayBeParent } = isRenamed ? facts : head;
  const cwd = head?.cwd ?? facts.cwd;
  return {
    format: format.name,
    id,
    isChild,
    parentId,
    mayBeParent,
    cwd,
    createdAt: head?.createdAt ?? facts.createdAt,
  };
}

/** Whether later lines have nothing to add. */
export function isSettled(head: TranscriptHead | undefined): boolean {
  return head?.isChild !== undefined && head.cwd !== undefined && !head.mayBeParent;
}
