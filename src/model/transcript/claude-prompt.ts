import type { Attachment } from '../content.js';
import type { FoldHints } from '../fold/hints.js';
import { objectOf, objectsOf, stringOf } from '../fold/loose.js';
import type { JsonObject } from '../json.js';
import type { Item } from './format.js';
import { command, notice, prompt, tagged, turnEnd } from './items.js';

/** Context that the CLI puts around what was typed. */
const WRAPPERS = [
  'system-reminder',
  'ide_opened_file',
  'ide_selection',
  'session-start-hook',
  'user-prompt-submit-hook',
];
const COMMAND_OUTPUTS = [
  'local-command-stdout',
  'local-command-stderr',
  'bash-stdout',
  'bash-stderr',
];
const COMMAND_OUTPUT = new RegExp(`^<(${COMMAND_OUTPUTS.join('|')})>`);
const INJECTED =
  /^(<local-command-caveat>|<task-notification>|<teammate-message|Stop hook feedback:)/;
const INTERRUPT = /^\[Request interrupted by user( for tool use)?\]$/;

/** A message's content is a string or a list of blocks. */
export function blocksOf(content: unknown): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);
}

/** Sorts what is written in the user's name into a prompt, commands, and what the CLI itself said. */
export function itemsOfUserBlocks(blocks: readonly JsonObject[], hints: FoldHints): Item[] {
  const items: Item[] = [];
  const typed: string[] = [];
  const attachments: Attachment[] = [];
  for (const { type, text, source } of blocks) {
    if (type === 'image' || type === 'document') {
      const mimeType = stringOf(objectOf(source).media_type);
      attachments.push(mimeType ? { type, mimeType } : { type });
    } else if (typeof text === 'string') {
      const bare = unwrapped(text);
      const written = itemsOfCliText(bare.trim(), !hints.midTurn);
      if (written) items.push(...written);
      else if (bare.trim() !== '') typed.push(bare);
    }
  }
  return [...items, ...prompt(typed.join('\n'), attachments, hints)];
}

/** A command that the CLI ran by itself ends with its output, which may be empty. */
export function isCommandOutput(content: unknown): boolean {
  return COMMAND_OUTPUT.test(stringOf(blocksOf(content)[0]?.text) ?? '');
}

/** Undefined if the text is a person's own. */
function itemsOfCliText(text: string, opensTurn: boolean): Item[] | undefined {
  if (INJECTED.test(text)) return [];
  if (INTERRUPT.test(text)) return [turnEnd('cancelled')];
  if (COMMAND_OUTPUT.test(text)) {
    const output = COMMAND_OUTPUTS.flatMap((tag) => tagged(text, tag) || []).join('\n');
    return output ? [notice('command_output', output)] : [];
  }
  const shell = text.startsWith('<bash-input>') ? tagged(text, 'bash-input') : undefined;
  if (shell !== undefined) return [command(`!${shell}`, opensTurn)];
  if (!/^<command-(name|message|args)>/.test(text)) return undefined;
  const name = tagged(text, 'command-name') ?? tagged(text, 'command-message') ?? '';
  const line = `/${name.replace(/^\//, '')} ${tagged(text, 'command-args') ?? ''}`;
  return [command(line.trimEnd(), opensTurn)];
}

/** Strips wrappers from both ends. One in the middle is something that the person wrote about. */
function unwrapped(text: string): string {
  let rest = text;
  for (let before = ''; before.length !== rest.length; ) {
    before = rest;
    for (const tag of WRAPPERS) {
      const [open, close] = [`<${tag}>`, `</${tag}>`];
      const closedAt = rest.trimStart().startsWith(open) ? rest.indexOf(close) : -1;
      if (closedAt >= 0) rest = rest.slice(closedAt + close.length).trimStart();
      const openedAt = rest.trimEnd().endsWith(close) ? rest.lastIndexOf(`\n${open}`) : -1;
      if (openedAt >= 0) rest = rest.slice(0, openedAt).trimEnd();
    }
  }
  return rest;
}
