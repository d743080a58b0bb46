import type { Diff, PermissionOption } from '@agentclientprotocol/sdk';
import { isObject } from '../../model/json.js';
import { optionFor } from '../../model/policy.js';
import type { PermissionRequest } from '../../model/record.js';
import { literalText } from '../terminal-text.js';

const DIFF_SIDE_LINES = 20;

export type Answer = 'deny' | { optionId: string };

export function titleOf({ toolCall }: PermissionRequest): string {
  return toolCall.title ?? toolCall.kind ?? 'a tool call';
}

function diffSide(mark: string, text: string | null | undefined): string[] {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  const more = lines.length - DIFF_SIDE_LINES;
  const shown = lines.slice(0, DIFF_SIDE_LINES).map((line) => `${mark} ${line}`);
  return more > 0 ? [...shown, `${mark} … and ${more} more lines`] : shown;
}

function diffLines({ oldText, newText }: Diff): string[] {
  return [...diffSide('-', oldText), ...diffSide('+', newText)];
}

/** What the agent asks to do, indented. A command is never cut, since its end may matter most. */
export function describeRequest(request: PermissionRequest): string {
  const { rawInput, locations, content } = request.toolCall;
  const title = titleOf(request);
  const diffs = (content ?? []).filter((item) => item.type === 'diff');
  const command = isObject(rawInput) ? [rawInput.command ?? []].flat().join(' ') : '';
  const paths = new Set([...(locations ?? []), ...diffs].map(({ path }) => path));
  const facts = [command, ...paths].filter((fact) => !title.includes(fact));
  // A tool of an unknown shape, such as an MCP server's, is known by its input alone.
  if (!command && paths.size === 0 && rawInput) facts.push(JSON.stringify(rawInput));
  const lines = [title, ...facts, ...diffs.flatMap(diffLines)];
  return literalText(lines.join('\n')).replace(/^/gm, '  ');
}

/** The key that picks an option: y and n for the plain answers, and its number for any other. */
function keyOf(option: PermissionOption, options: readonly PermissionOption[]): string {
  if (option === optionFor(options, 'allow')) return 'y';
  return option === optionFor(options, 'deny') ? 'n' : String(options.indexOf(option) + 1);
}

export function describeOptions(options: readonly PermissionOption[]): string {
  const lines = options.map((option) => `  [${keyOf(option, options)}] ${option.name}`);
  return lines.map((line) => literalText(line.replaceAll('\n', ' '))).join('\n');
}

/** What a typed line answers, if it is an answer. No is one even where no option says it. */
export function answerIn(line: string, options: readonly PermissionOption[]): Answer | undefined {
  const key = line
    .trim()
    .toLowerCase()
    .replace(/^(y)es$|^(n)o$/, '$1$2');
  if (key === 'n') return 'deny';
  const option = options.find((it) => keyOf(it, options) === key);
  return option && { optionId: option.optionId };
}
