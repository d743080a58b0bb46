import type { ContentBlock, McpServer, StopReason } from '@agentclientprotocol/sdk';
import type { WireError } from './errors.js';
import type { PromptIds, TurnStatus } from './record.js';
import type { AgentOffer, ChatDetail, ChatSummary } from './summary.js';

/** What a person chose for a chat. It is applied to every agent process that serves the chat. */
export interface Choices {
  modeId?: string;
  modelId?: string;
  options: Record<string, string | boolean>;
}

/** What the hub keeps about a hosted chat besides what clients see. */
export interface ChatSetup {
  mcpServers: McpServer[];
  choices: Choices;
  /** Whether the agent's session has heard a prompt. Agents cannot load one that has not. */
  hasContext: boolean;
  /** For an adopted chat, the transcript that holds its records up to `lastSeq`. */
  inherited?: Inherited;
}

export interface Inherited {
  path: string;
  lastSeq: number;
  /** Of the file up to `lastSeq`, so that another at the same path is not taken for it. */
  digest: string;
}

/** The part of a detail that a summary leaves out. */
export type DetailExtras = AgentOffer & Pick<ChatDetail, 'pending'>;

export function splitDetail(detail: ChatDetail): { summary: ChatSummary; extras: DetailExtras } {
  const { modes, configOptions, models, agentInfo, agentCapabilities, ...rest } = detail;
  const { usage, availableCommands, pending, ...summary } = rest;
  const offer = { modes, configOptions, models, agentInfo, agentCapabilities };
  return { summary, extras: { ...offer, usage, availableCommands, pending } };
}

/** Whether only a chat with an agent has this status. */
export const needsAgent = (status: string): boolean =>
  ['ready', 'running', 'waiting'].includes(status);

/** Whether a hub that starts and finds this summary has something to finish or correct. */
export function isUnsettled({ status, turn, queued }: ChatSummary): boolean {
  return turn !== null || queued > 0 || needsAgent(status);
}

export interface Prompt extends PromptIds {
  client: string;
  blocks: ContentBlock[];
}

/** How a turn ended. */
export type TurnEnd = { stopReason: StopReason } | { error: WireError };

/** What a prompt's sender is told, the first time and on every repeat. */
export interface Outcome {
  status: TurnStatus | 'withdrawn';
  turnSeq?: number;
  stopReason?: StopReason;
  error?: WireError;
}

/**
 * A promptId's entry in the ledger. Only `sent` may have reached the agent, so only `accepted` can
 * safely run after a crash. A `barred` id was replaced by an edited copy before it arrived.
 */
export interface LedgerEntry {
  state: 'accepted' | 'sent' | 'ended' | 'barred';
  turnId: string;
  digest: string;
  outcome: Outcome | null;
}
