import type { ToolKind } from '@agentclientprotocol/sdk';
import { objectOf, objectsOf, stringOf } from '../fold/loose.js';
import { isObject, type JsonObject, parseJson } from '../json.js';
import type { Item } from './format.js';
import { blocksText, type Outcome, toolCall, toolResult } from './items.js';
import { startingFrom } from './paths.js';

const KINDS = new Map<string, ToolKind>([
  ['shell', 'execute'],
  ['local_shell', 'execute'],
  ['shell_command', 'execute'],
  ['exec_command', 'execute'],
  ['exec', 'execute'],
  ['write_stdin', 'execute'],
  ['view_image', 'read'],
  ['update_plan', 'think'],
  ['web_search', 'fetch'],
  ['tool_search', 'search'],
]);

/** The API runs these itself, and their one record is both call and result. */
const SELF_CONTAINED = new Set(['web_search_call', 'image_generation_call']);
/** Only LF ends a patch's line. A file's text may hold the other breaks that `^` would match after. */
const PATCHED_FILE = /\n\*\*\* (?:Add File|Update File|Delete File|Move to): ([^\n]+)/g;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const FAILURE =
  /^(Script failed|aborted|unable to|failed|error\b|unsupported|user (rejected|cancelled)|[\w ]{0,40}(failed|rejected)\b)/i;
const SUCCESS = /^(Success\.|Script completed|attached local image)/;
/** A result's header, which says how it went, is no longer than this. */
const HEADER_CHARS = 300;

export function itemOfCall(item: JsonObject): Item {
  const type = String(item.type);
  const name = stringOf(item.name) ?? type.replace(/_call$/, '');
  const input = parsedIfJson(item.arguments) ?? item.input ?? item.action ?? item.revised_prompt;
  const fields = objectOf(input);
  const toolCallId = stringOf(item.call_id ?? item.id);
  const patch = patchOf(name, input);
  if (patch !== undefined) {
    const paths = [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path.trim());
    const folder = stringOf(fields.workdir);
    return toolCall({
      toolCallId,
      name,
      input,
      kind: 'edit',
      subject: paths.join(', '),
      paths: paths.map((path) => startingFrom(folder, path)),
    });
  }
  const subject = commandLine(fields.command ?? fields.cmd ?? fields.path ?? fields.query ?? input);
  const ended = item.status === 'failed' ? 'failed' : 'completed';
  const status = SELF_CONTAINED.has(type) ? ended : undefined;
  const kind = KINDS.get(name) ?? 'other';
  const paths = kind === 'read' && typeof fields.path === 'string' ? [fields.path] : [];
  return toolCall({ toolCallId, name, input, kind, subject, paths, status });
}

export function itemOfOutput({ call_id, output, tools }: JsonObject): Item {
  const toolCallId = stringOf(call_id);
  const value = parsedIfJson(output);
  const { metadata, content, success, output: inner } = objectOf(value);
  const blocks = objectsOf(Array.isArray(value) ? value : content);
  const isBlocks =
    blocks.length > 0 &&
    blocks.every(
      ({ type, text, data, image_url }) => type && (text ?? data ?? image_url) !== undefined,
    );
  const wrapped =
    metadata !== undefined || isObject(output) ? stringOf(inner ?? content) : undefined;
  const text = isBlocks
    ? blocksText(blocks)
    : (wrapped ?? stringOf(output) ?? JSON.stringify(output ?? tools ?? ''));
  const exitCode = objectOf(metadata).exit_code;
  if (typeof exitCode === 'number') return toolResult(toolCallId, outcomeOfExit(exitCode), text);
  if (success === false) return toolResult(toolCallId, 'failed', text);
  const showsImage = isBlocks && blocks.some(({ type }) => type === 'input_image');
  return toolResult(toolCallId, showsImage ? 'completed' : outcomeOfText(text), text);
}

/** A patch can also be applied from a shell or a script, and then only its event names the files. */
export function itemsOfAppliedPatch(toolCallId: unknown, changes: unknown): Item[] {
  const paths = Object.entries(objectOf(changes)).map(
    ([path, change]) => stringOf(objectOf(change).move_path) ?? path,
  );
  const locations = paths.map((path) => ({ path }));
  const update = {
    sessionUpdate: 'tool_call_update',
    toolCallId,
    kind: 'edit',
    status: 'completed',
    locations,
  };
  return typeof toolCallId === 'string' ? [{ update, hints: { amends: true } }] : [];
}

/** Codex has no flag for failure: a refusal, too, is only text. */
export function outcomeOfText(text: string): Outcome {
  const [header = ''] = text
    .slice(0, HEADER_CHARS)
    .replace(/^Wall time:.*\n(?!Output:)/, '')
    .split('\nOutput:');
  // First, because an error may go on to quote anything.
  if (FAILURE.test(header)) return 'failed';
  const exitCode = EXIT_CODE.exec(header)?.[1];
  if (exitCode !== undefined) return outcomeOfExit(Number(exitCode));
  return SUCCESS.test(header) ? 'completed' : 'presumed';
}

function outcomeOfExit(code: number): Outcome {
  return code === 0 ? 'completed' : 'failed';
}

/** A patch comes as a tool's raw input, as its `input` field, or as a shell's second argument. */
function patchOf(name: string, input: unknown): string | undefined {
  const { command, input: field } = objectOf(input);
  if (name === 'apply_patch') return stringOf(field ?? input);
  return Array.isArray(command) && command[0] === 'apply_patch' ? stringOf(command[1]) : undefined;
}

function commandLine(command: unknown): string | undefined {
  if (!Array.isArray(command)) return stringOf(command);
  const words = command.filter((word) => typeof word === 'string');
  return (/^-l?c$/.test(words[1] ?? '') ? words.slice(2) : words).join(' ');
}

function parsedIfJson(value: unknown): unknown {
  if (typeof value !== 'string' || !/^[{[]/.test(value)) return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}
