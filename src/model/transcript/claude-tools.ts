import type { ToolKind } from '@agentclientprotocol/sdk';
import { objectOf, objectsOf, stringOf } from '../fold/loose.js';
import type { JsonObject } from '../json.js';
import { blocksOf } from './claude-prompt.js';
import type { Item } from './format.js';
import { blocksText, toolCall, toolResult } from './items.js';
import { startingFrom } from './paths.js';

const KINDS = new Map<string, ToolKind>([
  ['Read', 'read'],
  ['NotebookRead', 'read'],
  ['Write', 'edit'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Bash', 'execute'],
  ['Glob', 'search'],
  ['Grep', 'search'],
  ['LS', 'search'],
  ['WebFetch', 'fetch'],
  ['WebSearch', 'fetch'],
  ['Task', 'think'],
  ['Agent', 'think'],
  ['TodoWrite', 'think'],
  ['ExitPlanMode', 'switch_mode'],
]);

/** The input that best says what a call is about, first choice first. */
const SUBJECTS = [
  'command',
  'file_path',
  'notebook_path',
  'pattern',
  'url',
  'query',
  'description',
  'path',
];

/** `cwd` is the line's own, which moves with the agent's shell. */
export function itemOfToolUse(block: JsonObject, cwd: string | undefined): Item {
  const name = stringOf(block.name) ?? 'Tool';
  const input = objectOf(block.input);
  const named = stringOf(input.file_path ?? input.notebook_path ?? input.path);
  const path = named && KINDS.has(name) && startingFrom(cwd, named);
  return toolCall({
    toolCallId: stringOf(block.id),
    name,
    kind: KINDS.get(name) ?? 'other',
    subject: SUBJECTS.map((key) => stringOf(input[key])).find(Boolean),
    input: block.input,
    paths: path ? [path] : [],
    diffs: path && KINDS.get(name) === 'edit' ? diffsOf(path, input) : [],
  });
}

export function itemOfToolResult({ tool_use_id, is_error, content }: JsonObject): Item {
  const outcome = is_error ? 'failed' : 'completed';
  return toolResult(stringOf(tool_use_id), outcome, blocksText(blocksOf(content)));
}

function diffsOf(path: string, input: JsonObject): JsonObject[] {
  return [input, ...objectsOf(input.edits)].flatMap((edit) => {
    const newText = stringOf(edit.new_string ?? edit.content);
    return newText === undefined
      ? []
      : { path, oldText: stringOf(edit.old_string) ?? null, newText };
  });
}
