import { type ChatSummary, chatKey } from '../summary.js';
import type { ChatStub, Omission } from './wire.js';

/** A row of the list. With `omitted`, it was too large to send, and only its keys are real. */
export type ListedChat = ChatSummary & { omitted?: Omission };

/** Gives a stub the fields that it lacks, so that readers need no second kind of row. */
export function filledOut<R extends ChatSummary | ChatStub>(row: R): R & ListedChat {
  if ('name' in row) return row as R & ListedChat;
  const blank: Omit<ChatSummary, keyof ChatStub> = {
    name: chatKey(row),
    title: null,
    harness: '',
    family: '',
    cwd: '',
    createdAt: row.updatedAt,
    lastSeq: 0,
    stateSeq: 0,
    turnCount: 0,
    unread: false,
    attached: 0,
    queued: 0,
    pendingPermissions: 0,
    lastPrompt: null,
    preview: null,
    model: null,
    currentModeId: null,
    policy: 'ask',
    tags: [],
    queue: [],
    turn: null,
    lastTurn: null,
  };
  return { ...blank, ...row } as R & ListedChat;
}
