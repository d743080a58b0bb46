import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { WireError } from '../errors.js';
import type { Row } from '../row.js';
import type { ChatDetail, ChatSummary, PendingPermission, QueuedPrompt } from '../summary.js';

/** What went wrong, as plain data. `reason` is stable; `message` is for people. */
export interface Problem {
  reason: string;
  message: string;
}

export function problemOf({ message, data }: WireError): Problem {
  return { reason: data?.reason ?? 'internal', message };
}

/** What names a chat on screen. A kept tail has this much, and nothing of the chat's state. */
export type ChatHeading = Pick<
  ChatSummary,
  'sessionId' | 'peer' | 'name' | 'title' | 'harness' | 'cwd' | 'createdAt'
>;

/** A prompt as it was typed. */
export interface TypedPrompt {
  promptId: string;
  text: string;
  /** Its blocks that are not text, whole. */
  attachments: readonly ContentBlock[];
}

/** A prompt that is not yet among the rows or in the queue. Draw it after them. */
export interface PendingSend extends TypedPrompt {
  /** `waiting` is for a connection: the prompt is in the journal, and goes out on the next one. */
  status: 'sending' | 'waiting' | 'delivered';
}

/** A prompt that was not sent, handed back whole. */
export interface UnsentPrompt extends TypedPrompt {
  /** The chat that it was typed in; null if it would have begun one. */
  chat: string | null;
  problem: Problem;
}

/** The part of a view that comes from the chat. */
export interface ChatView {
  heading: ChatHeading | null;
  /** Modes, options, usage and the rest, kept current. Null until the daemon has answered. */
  detail: ChatDetail | null;
  /** A row that has not changed keeps its identity from one view to the next. */
  rows: readonly Row[];
  /** Changes when a transcript's file is replaced: its rows then start afresh, and reuse ids. */
  epoch: string | null;
  canLoadOlder: boolean;
  running: boolean;
  queue: readonly QueuedPrompt[];
  /** The requests that wait for `tab.answer`. */
  permissions: readonly PendingPermission[];
}

/** The part of a view that comes from the person. A tab keeps one for each chat that it shows. */
export interface ComposerView {
  draft: string;
  attachments: readonly ContentBlock[];
  sends: readonly PendingSend[];
  /** Why a prompt is back in the draft ("Not sent: …"), or that it was delivered after all. */
  notice: Problem | null;
}

/** All that a tab shows. It is immutable, and replaced whenever anything in it changes. */
export interface TabView extends ChatView, ComposerView {
  /** While `opening`, any rows come from a kept tail. An `empty` tab's first prompt makes a chat. */
  status: 'empty' | 'opening' | 'live' | 'reconnecting' | 'failed' | 'closed';
  /** The chat's key: as it was given until the daemon answers, and then its id. */
  chat: string | null;
  loadingOlder: boolean;
  /** Why the chat could not be opened or read. */
  error: Problem | null;
}

export const NO_CHAT: ChatView = {
  heading: null,
  detail: null,
  rows: [],
  epoch: null,
  canLoadOlder: false,
  running: false,
  queue: [],
  permissions: [],
};

export const EMPTY_VIEW: TabView = {
  ...NO_CHAT,
  draft: '',
  attachments: [],
  sends: [],
  notice: null,
  status: 'empty',
  chat: null,
  loadingOlder: false,
  error: null,
};

/** Leaves out whatever else the object holds. */
export function unsentOf({
  promptId,
  text,
  attachments,
  chat,
  problem,
}: UnsentPrompt): UnsentPrompt {
  return { promptId, text, attachments, chat, problem };
}
