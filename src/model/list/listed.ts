import { blankSummary, type ChatSummary, chatKey } from '../summary.js';
import type { ChatStub, Omission } from './wire.js';

/** A row of the list. With `omitted`, it was too large to send, and only its keys are real. */
export type ListedChat = ChatSummary & { omitted?: Omission };

/** Gives a stub the fields that it lacks, so that readers need no second kind of row. */
export function filledOut<R extends ChatSummary | ChatStub>(row: R): R & ListedChat {
  if ('name' in row) return row as R & ListedChat;
  const unknown = { harness: '', family: '', cwd: '', createdAt: row.updatedAt };
  const blank = blankSummary({ ...unknown, sessionId: row.sessionId, name: chatKey(row) });
  return { ...blank, ...row } as R & ListedChat;
}
