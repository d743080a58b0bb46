import type { Diff, ToolCallLocation, ToolKind } from '@agentclientprotocol/sdk';
import { isObject, type JsonObject } from '../json.js';
import { TOOL_OUTPUT_CHARS } from '../limits.js';
import { type ChatRecord, updateOf } from '../record.js';
import type { ToolRow } from '../row.js';
import { head } from '../text.js';
import { objectOf, objectsOf, stringOf } from './loose.js';

/** The fields of a tool's row that one update replaces. */
export type ToolChange = Partial<
  Pick<
    ToolRow,
    'text' | 'toolKind' | 'status' | 'input' | 'output' | 'fullOutputAt' | 'diffs' | 'locations'
  >
>;

export function toolChangeOf(update: JsonObject, seq: number): ToolChange {
  const change: ToolChange = {};
  const { title, kind, status, rawInput, locations, content } = update;
  if (typeof title === 'string' && title) change.text = title;
  if (typeof kind === 'string') change.toolKind = kind as ToolKind;
  if (status === 'completed' || status === 'failed') change.status = status;
  if (status === 'pending' || status === 'in_progress') change.status = 'running';
  if (rawInput != null) change.input = rawInput;
  if (Array.isArray(locations)) change.locations = withPaths<ToolCallLocation>(locations);
  const diffs = withPaths<Diff>(objectsOf(content).filter(({ type }) => type === 'diff'));
  if (diffs.length > 0) change.diffs = diffs;
  const output = outputOf(update);
  if (output === undefined) return change;
  change.output = head(output, TOOL_OUTPUT_CHARS);
  if (output.length > TOOL_OUTPUT_CHARS) change.fullOutputAt = seq;
  // A slice keeps the whole output alive; a clone does not.
  if (output.length > 2 * TOOL_OUTPUT_CHARS) change.output = structuredClone(change.output);
  return change;
}

/** A tool's whole output, from the record that its row names in `fullOutputAt`. */
export function toolOutputOf(record: ChatRecord): string {
  return outputOf(objectOf(updateOf(record))) ?? '';
}

function withPaths<T>(items: unknown): T[] {
  return objectsOf(items).filter(({ path }) => typeof path === 'string') as T[];
}

function outputOf({ content, rawOutput }: JsonObject): string | undefined {
  const blocks = objectsOf(content).filter(({ type }) => type === 'content');
  if (blocks.length > 0) return blocks.map((item) => blockText(objectOf(item.content))).join('\n');
  if (rawOutput == null) return undefined;
  return stringOf(rawOutput) ?? JSON.stringify(rawOutput, withoutMedia, 2);
}

function blockText({ type, text, resource, uri }: JsonObject): string {
  const link = type === 'resource_link' ? stringOf(uri) : undefined;
  const shown = stringOf(text) ?? stringOf(objectOf(resource).text) ?? link;
  return shown ?? `[${stringOf(type) ?? 'content'}]`;
}

function withoutMedia(_key: string, value: unknown): unknown {
  if (typeof value === 'string' && /^data:[\w/+.-]+;base64,/.test(value)) return '[data]';
  const isMedia = isObject(value) && (value.type === 'image' || value.type === 'audio');
  return isMedia ? `[${value.type}]` : value;
}
