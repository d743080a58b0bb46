import type { ContentBlock, PermissionOption, PlanEntry } from '@agentclientprotocol/sdk';
import { type Attachment, attachmentOf } from '../content.js';
import type { JsonObject } from '../json.js';
import { type ChatRecord, firstSeqOf, omittedBytesOf, updateOf } from '../record.js';
import type { MessageRow, StatusRow } from '../row.js';
import { type FoldHints, hintsOf } from './hints.js';
import { objectOf, objectsOf, stringOf } from './loose.js';
import { type ToolChange, toolChangeOf } from './tool-change.js';

export type Speech = Pick<MessageRow, 'role' | 'kind' | 'text' | 'promptId' | 'attachments'>;
export type Notice = Pick<StatusRow, 'kind' | 'text' | 'reason' | 'bytes'>;

/** What a record does to the rows. It keeps none of the record that rows do not show. */
export type Effect =
  | { type: 'prompt'; speech: Speech; opensTurn: boolean }
  | { type: 'chunk'; speech: Speech; messageId: string | undefined }
  | { type: 'supersede'; messageId: string }
  | { type: 'tool'; toolCallId: string; isCall: boolean; change: ToolChange }
  | { type: 'plan'; entries: PlanEntry[] }
  | {
      type: 'ask';
      permissionId: string;
      toolCallId: string;
      title: string | undefined;
      options: PermissionOption[];
      /** Set if a policy answered at once. */
      answer?: { optionId: unknown };
    }
  | { type: 'answer'; permissionId: string; optionId: unknown }
  | { type: 'end'; completed: boolean; notice: Notice | undefined }
  | { type: 'notice'; notice: Notice }
  | { type: 'rollback'; turns: number }
  | { type: 'link' };

export interface Step<E extends Effect = Effect> {
  effect: E;
  position: number;
  seq: number | null;
  at: number;
  hints: FoldHints | undefined;
}

const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;

const EARLY_STOPS = new Map<unknown, string>([
  ['max_tokens', 'The agent stopped at its token limit.'],
  ['max_turn_requests', 'The agent stopped at its limit of requests for one turn.'],
  ['refusal', 'The agent refused to go on.'],
]);

/** Reads a record of any shape. One that does nothing to the rows gives no step. */
export function stepOf(record: ChatRecord): Step | undefined {
  const effect = effectOf(record);
  if (!effect) return undefined;
  const position = firstSeqOf(record);
  const line = record._meta?.statechat?.line;
  const seq = line === undefined ? position : line;
  return { effect, position, seq, at: record.at, hints: hintsOf(record) };
}

function effectOf(record: ChatRecord): Effect | undefined {
  if (String(record.kind).endsWith('.replay')) return undefined;
  const update = updateOf(record);
  if (update) return effectOfUpdate(objectOf(update), record.seq);
  const bytes = omittedBytesOf(record);
  if (bytes !== undefined) {
    const text = `A record of ${bytes} bytes is too large to show.`;
    const notice: Notice = { kind: 'unsupported', reason: 'oversized_record', text, bytes };
    return { type: 'notice', notice };
  }
  return record.dir === 'mux' ? effectOfMux(record, objectOf(record.msg)) : undefined;
}

function effectOfUpdate(update: JsonObject, seq: number): Effect | undefined {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      return chunk('agent', 'message', update);
    case 'agent_thought_chunk':
      return chunk('agent', 'thought', update);
    case 'user_message_chunk':
      return chunk('user', 'message', update);
    case 'tool_call':
    case 'tool_call_update':
      return {
        type: 'tool',
        toolCallId: stringOf(update.toolCallId) ?? `unnamed-${seq}`,
        isCall: update.sessionUpdate === 'tool_call',
        change: toolChangeOf(update, seq),
      };
    case 'plan': {
      const entries = objectsOf(update.entries).filter((it) => typeof it.content === 'string');
      return { type: 'plan', entries: entries as unknown as PlanEntry[] };
    }
    default:
      return undefined;
  }
}

function chunk(role: Speech['role'], kind: Speech['kind'], update: JsonObject): Effect {
  const block = objectOf(update.content);
  const speech: Speech = { role, kind, text: stringOf(block.text ?? update.content) ?? '' };
  if (typeof block.type === 'string' && block.type !== 'text') {
    speech.attachments = [attachmentOf(block as ContentBlock)];
  }
  return { type: 'chunk', speech, messageId: stringOf(update.messageId) };
}

function effectOfMux(record: ChatRecord, msg: JsonObject): Effect | undefined {
  const text = stringOf(msg.text) ?? '';
  const permissionId = stringOf(msg.permissionId) ?? '';
  switch (record.kind) {
    case 'user_message': {
      const hints = hintsOf(record);
      // A transcript tells its commands from its prompts; a hosted chat has only the text.
      const kind = !hints && SLASH_COMMAND.test(text) ? 'command' : 'message';
      const speech: Speech = { role: 'user', kind, text };
      if (typeof msg.promptId === 'string') speech.promptId = msg.promptId;
      const attachments = objectsOf(msg.attachments) as unknown as Attachment[];
      if (attachments.length > 0) speech.attachments = attachments;
      return { type: 'prompt', speech, opensTurn: !hints?.midTurn };
    }
    case 'command': {
      const speech: Speech = { role: 'user', kind: 'command', text };
      return { type: 'prompt', speech, opensTurn: msg.opensTurn === true };
    }
    case 'permission_request':
    case 'permission_auto': {
      const { toolCall, options } = objectOf(msg.request);
      return {
        type: 'ask',
        permissionId,
        toolCallId: stringOf(objectOf(toolCall).toolCallId) ?? '',
        title: stringOf(objectOf(toolCall).title),
        options: objectsOf(options) as unknown as PermissionOption[],
        answer: record.kind === 'permission_auto' ? { optionId: msg.optionId } : undefined,
      };
    }
    case 'permission_decision':
      return { type: 'answer', permissionId, optionId: objectOf(msg.outcome).optionId };
    case 'turn_result':
      return { type: 'end', completed: msg.status === 'completed', notice: endNotice(msg) };
    case 'message_superseded':
      return { type: 'supersede', messageId: stringOf(msg.oldMessageId) ?? '' };
    case 'hub_notice':
    case 'unsupported': {
      const kind = record.kind === 'unsupported' ? 'unsupported' : 'status';
      const notice: Notice = { kind, text, reason: stringOf(msg.reason) ?? 'unknown' };
      if (typeof msg.bytes === 'number') notice.bytes = msg.bytes;
      return { type: 'notice', notice };
    }
    case 'rollback':
      return { type: 'rollback', turns: typeof msg.turns === 'number' ? msg.turns : 0 };
    case 'link':
      return { type: 'link' };
    default:
      return undefined;
  }
}

function endNotice({ status, stopReason, errorText, detail }: JsonObject): Notice | undefined {
  if (status === 'cancelled') {
    return { kind: 'status', reason: 'cancelled', text: 'The turn was cancelled.' };
  }
  if (status === 'failed') {
    const text = stringOf(errorText) ?? 'The turn failed.';
    return { kind: 'status', reason: stringOf(detail) ?? 'failed', text };
  }
  const text = EARLY_STOPS.get(stopReason);
  return text ? { kind: 'status', reason: String(stopReason), text } : undefined;
}
