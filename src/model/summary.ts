import type {
  AgentCapabilities,
  AvailableCommand,
  Implementation,
  SessionConfigOption,
  SessionModeState,
  StopReason,
  UsageUpdate,
} from '@agentclientprotocol/sdk';
import type { Policy } from './policy.js';
import type { MuxMessages, PromptIds, TurnStatus } from './record.js';

export const CHAT_STATUSES = [
  'idle',
  'ready',
  'running',
  'waiting',
  'disconnected',
  'closed',
  'unreachable',
] as const;

export type ChatStatus = (typeof CHAT_STATUSES)[number];

/** Names one chat in a fleet. Two hosts may use the same id, so the peer is part of it. */
export interface ChatRef {
  sessionId: string;
  peer?: string;
}

/** A chat's identity as one string, which every method also takes as its `sessionId`. */
export function chatKey({ sessionId, peer }: ChatRef): string {
  return peer ? `${peer}/${sessionId}` : sessionId;
}

export interface QueuedPrompt extends PromptIds {
  client: string;
  /** The start of the prompt's text. */
  prompt: string;
  queuedAt: number;
}

export interface OpenTurn extends PromptIds {
  client: string;
  prompt: string;
  startedAt: number;
  turnSeq: number;
}

export interface EndedTurn extends PromptIds {
  status: TurnStatus;
  stopReason?: StopReason;
  errorText?: string;
  endedAt: number;
}

/** Our additions to a summary. */
export interface SummaryMeta {
  source?: 'hosted' | 'transcript';
  /** The agent's own id for the chat, which also names its transcript. */
  agentSessionId?: string;
  /** The transcript's file. */
  path?: string;
  /** For a subagent or reviewer, the chat that it nests under. */
  parentId?: string;
}

/** One row of the chat list. */
export interface ChatSummary extends ChatRef {
  name: string;
  title: string | null;
  harness: string;
  family: string;
  cwd: string;
  status: ChatStatus;
  createdAt: number;
  updatedAt: number;
  lastSeq: number;
  /** The seq of the last record that changed status, turn, queue or permissions. */
  stateSeq: number;
  turnCount: number;
  unread: boolean;
  attached: number;
  queued: number;
  pendingPermissions: number;
  lastPrompt: string | null;
  preview: string | null;
  model: string | null;
  currentModeId: string | null;
  policy: Policy;
  tags: string[];
  tools?: unknown;
  queue: QueuedPrompt[];
  turn: OpenTurn | null;
  lastTurn: EndedTurn | null;
  _meta?: { statechat?: SummaryMeta };
}

export type PendingPermission = MuxMessages['permission_request'];

/** ACP's older way to offer models, which some agents still use. */
export interface ModelState {
  currentModelId: string;
  availableModels: { modelId: string; name: string }[];
}

/** What an agent says of itself and of the chat's settings. */
export interface AgentOffer {
  modes: SessionModeState | null;
  configOptions: SessionConfigOption[] | null;
  models: ModelState | null;
  agentInfo: Implementation | null;
  agentCapabilities: AgentCapabilities | null;
  usage: UsageUpdate | null;
  availableCommands: AvailableCommand[];
}

export const NO_OFFER: AgentOffer = {
  modes: null,
  configOptions: null,
  models: null,
  agentInfo: null,
  agentCapabilities: null,
  usage: null,
  availableCommands: [],
};

export interface ChatDetail extends ChatSummary, AgentOffer {
  pending: PendingPermission[];
}

/** Why a chat is where it is, from `_statechat/diagnose`. */
export interface Diagnosis {
  /** In words, such as "the agent to finish its turn". */
  waitingFor: string;
  since: number;
  agentPid: number | null;
  /** The last lines of the agent's stderr, and of anything on its stdout that was not ACP. */
  stderr: string[];
}

/** A change to the chat list. `kind` is the kind of the record that caused it, or `purged`. */
export type SummaryChange =
  { kind: string; seq: number; summary: ChatSummary } | { kind: 'purged'; ref: ChatRef };

/** The summary of a chat in which nothing has happened. */
export function blankSummary(
  known: Pick<ChatSummary, 'sessionId' | 'name' | 'harness' | 'family' | 'cwd' | 'createdAt'>,
): ChatSummary {
  return {
    title: null,
    status: 'idle',
    updatedAt: known.createdAt,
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
    ...known,
  };
}
