import type { ToolKind } from '@agentclientprotocol/sdk';
import type { Attachment } from '../content.js';
import type { FoldHints } from '../fold/hints.js';
import type { JsonObject } from '../json.js';
import { PREVIEW_CHARS } from '../limits.js';
import type { TurnStatus } from '../record.js';
import { head } from '../text.js';
import type { Item, Update } from './format.js';

const DATA_URL = /data:[\w/+.-]{1,64};base64,[\w+/=]{64}[\w+/=]*/g;
const DATA_FIELD = /("(?:data|blob)":\s?)"[\w+/=]{256}[\w+/=]*"/g;

/** Text as a row may hold it: a picture that stands in it, as a URL or as JSON, becomes a placeholder. */
function withoutData(text: string): string {
  return text.replace(DATA_URL, '[data]').replace(DATA_FIELD, '$1"[data]"');
}

export function prompt(text: string, attachments: Attachment[], hints: FoldHints): Item[] {
  if (text.trim() === '' && attachments.length === 0) return [];
  const msg: JsonObject = { text: withoutData(text), client: 'transcript' };
  if (attachments.length > 0) msg.attachments = attachments;
  return [{ kind: 'user_message', msg, hints }];
}

export function command(text: string, opensTurn: boolean): Item {
  return { kind: 'command', msg: { text, opensTurn } };
}

export function notice(reason: string, text: string): Item {
  return { kind: 'hub_notice', msg: { reason, text: withoutData(text) } };
}

export const compacted = (): Item => notice('compacted', 'The conversation was compacted.');

/** What a parent agent asked of its subagent. */
export function delegated(text: string): Item[] {
  return text.trim() === '' ? [] : [notice('delegated', text)];
}

export function turnEnd(status: TurnStatus, errorText?: string): Item {
  return { kind: 'turn_result', msg: errorText ? { status, errorText } : { status } };
}

export function speech(kind: 'message' | 'thought', text: string | undefined): Item[] {
  if (!text?.trim()) return [];
  const content = { type: 'text', text: withoutData(text) };
  return [{ update: { sessionUpdate: `agent_${kind}_chunk`, content } }];
}

export interface ToolUse {
  toolCallId: string | undefined;
  name: string;
  kind: ToolKind;
  /** What the call is about, such as its command. */
  subject: string | undefined;
  input: unknown;
  paths?: string[];
  diffs?: JsonObject[];
  status?: 'completed' | 'failed';
}

export function toolCall(use: ToolUse): Item {
  const { toolCallId, name, kind, subject, input, paths, diffs, status = 'in_progress' } = use;
  const title = subject ? `${name} ${head(subject, PREVIEW_CHARS)}` : name;
  const update: Update = {
    sessionUpdate: 'tool_call',
    toolCallId,
    title,
    kind,
    status,
    rawInput: input,
  };
  if (paths?.length) update.locations = paths.map((path) => ({ path }));
  if (diffs?.length) update.content = diffs.map((diff) => ({ type: 'diff', ...diff }));
  return { update };
}

/** `presumed`: the result names neither success nor failure. It shows as completed. */
export type Outcome = 'completed' | 'failed' | 'presumed';

export function toolResult(toolCallId: string | undefined, outcome: Outcome, output: string): Item {
  const content = [{ type: 'content', content: { type: 'text', text: withoutData(output) } }];
  const status = outcome === 'failed' ? outcome : 'completed';
  const update = { sessionUpdate: 'tool_call_update', toolCallId, status, content };
  return outcome === 'presumed' ? { update, hints: { presumed: true } } : { update };
}

export function oversizedResult(toolCallId: string, outcome: Outcome): Item {
  return toolResult(toolCallId, outcome, '[The result is too large to show.]');
}

/** The text of blocks, with a placeholder for each block that has none. */
export function blocksText(blocks: readonly JsonObject[]): string {
  const textOf = ({ type, text, tool_name: tool }: JsonObject): string =>
    typeof text === 'string' ? text : `[${String(tool ?? type).replace(/^(in|out)put_/, '')}]`;
  return blocks.map(textOf).join('\n');
}

/** What stands between the first `<tag>` and the `</tag>` after it. */
export function tagged(text: string, tag: string): string | undefined {
  const open = text.indexOf(`<${tag}>`);
  const close = open < 0 ? -1 : text.indexOf(`</${tag}>`, open);
  return close < 0 ? undefined : text.slice(open + tag.length + 2, close).trim();
}

/** The first string under `key` in a piece of JSON text. Inside a string its quotes would be escaped. */
export function glimpsed(glimpse: string, key: string): string | undefined {
  return new RegExp(`"${key}":\\s*"([^"\\\\]*)"`).exec(glimpse)?.[1];
}
