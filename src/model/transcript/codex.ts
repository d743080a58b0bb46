import type { Attachment } from '../content.js';
import { objectOf, objectsOf, stringOf } from '../fold/loose.js';
import { isObject, type JsonObject } from '../json.js';
import { itemOfCall, itemOfOutput, itemsOfAppliedPatch, outcomeOfText } from './codex-tools.js';
import { type Format, type Item, type TranscriptHead, timeOf } from './format.js';
import {
  blocksText,
  command,
  compacted,
  delegated,
  glimpsed,
  notice,
  oversizedResult,
  prompt,
  speech,
  tagged,
  turnEnd,
} from './items.js';

const ENVELOPES = new Set<unknown>([
  'session_meta',
  'response_item',
  'event_msg',
  'turn_context',
  'compacted',
]);

/** Context that Codex sends to the model in the user's name. */
const INJECTED =
  /^(<(environment_context|user_instructions|turn_aborted|subagent_notification|skill|recommended_plugins|goal_context|codex_internal_context)\b|# AGENTS\.md instructions|<image( name=[^>]*)?>$|<\/image>$)/;
/** Newer versions add more of it, always in a tag. Had a person typed this, its twin would show it. */
const WHOLLY_TAGGED = /^<([a-z]+(?:_[a-z]+)+)[\s>].*<\/\1>$/s;
/** Nor has a warning to the model any twin. */
const WARNING =
  /^Warning: (apply_patch was requested via|The maximum number of unified exec|Your account was flagged)/;
/** An editor puts its open files before the prompt, and this between the two. */
const IDE_CONTEXT =
  /^\s*# (Context from my IDE setup|Files mentioned by the user):.*?## My request for Codex:\s*/s;

/**
 * Codex writes most things twice: as an item for the model and as an event for the screen. Replies
 * and tools are read from items alone, which every era has. Prompts are read from both, as twins.
 */
export const codex: Format = {
  name: 'codex',
  titled: /"thread_name_updated"/,
  promptless:
    /"role":\s*"developer"|"type":\s*"(turn_context|world_state|compacted)"|"text":\s*"(# AGENTS|<environment_|<user_instr)/,

  recognises: (entry) =>
    (ENVELOPES.has(entry.type) && isObject(entry.payload)) ||
    isOldHeader(entry) ||
    entry.record_type === 'state' ||
    (entry.type === 'message' && objectsOf(entry.content)[0]?.type === 'input_text'),

  factsOf(entry) {
    const createdAt = timeOf(entry.timestamp);
    if (isOldHeader(entry)) return { createdAt, id: stringOf(entry.id), isChild: false };
    const payload = objectOf(entry.payload);
    if (entry.type !== 'session_meta') {
      const context = stringOf(objectsOf(entry.content)[0]?.text) ?? '';
      const isContext = context.startsWith('<environment_context>');
      return { createdAt, cwd: isContext ? tagged(context, 'cwd') : stringOf(payload.cwd) };
    }
    const { id, cwd, source, session_id: root, parent_thread_id: parent } = payload;
    const { subagent } = objectOf(source);
    const spawner = objectOf(objectOf(subagent).thread_spawn).parent_thread_id;
    const parentId = stringOf(parent ?? spawner ?? (root === id ? undefined : root));
    const isChild = parentId !== undefined || subagent !== undefined;
    return { createdAt, id: stringOf(id), cwd: stringOf(cwd), isChild, parentId };
  },

  itemsOf(entry, head) {
    if (entry.type === 'compacted') return [compacted()];
    if (entry.type === 'turn_context') return itemsOfContext(objectOf(entry.payload));
    if (entry.type === 'event_msg') return itemsOfEvent(objectOf(entry.payload), head);
    return itemsOfResponse(responseOf(entry), head);
  },

  itemsOfGlimpse(glimpse) {
    const isResult =
      /"type":\s*"\w+_call_output"/.test(glimpse) && !/"type":\s*"compacted"/.test(glimpse);
    const toolCallId = isResult && glimpsed(glimpse, 'call_id');
    if (!toolCallId) return [];
    const output = /"output":\s*"(.*)/.exec(glimpse)?.[1]?.replaceAll('\\n', '\n') ?? '';
    return [oversizedResult(toolCallId, outcomeOfText(output))];
  },

  leavesTurnOpen(entry) {
    if (entry.type === 'event_msg') {
      const { type } = objectOf(entry.payload);
      if (type === 'task_complete' || type === 'turn_aborted') return false;
      return type === 'task_started' || type === 'user_message' ? true : undefined;
    }
    const item = responseOf(entry);
    // Older versions do not write a turn's end, so a reply that is not commentary has to do.
    if (item.type === 'message' && item.role === 'assistant') return item.phase === 'commentary';
    const [first] = itemsOfResponse(item, { format: 'codex' });
    return first && ('update' in first || first.kind === 'user_message') ? true : undefined;
  },

  titleOf({ payload }) {
    const { type, thread_name: text } = objectOf(payload);
    return type === 'thread_name_updated' && typeof text === 'string'
      ? { text, rank: 0 }
      : undefined;
  },
};

function isOldHeader(entry: JsonObject): boolean {
  const { type, id, timestamp } = entry;
  const hasOwnField = 'instructions' in entry || 'git' in entry;
  return type === undefined && typeof id === 'string' && timestamp !== undefined && hasOwnField;
}

/** A chat can be resumed in another folder. That makes no row, but its relative paths start there. */
function itemsOfContext({ cwd }: JsonObject): Item[] {
  return typeof cwd === 'string' ? [{ kind: 'link', msg: { cwd } }] : [];
}

/** The oldest layout has no envelope around its items. */
function responseOf(entry: JsonObject): JsonObject {
  return entry.type === 'response_item' ? objectOf(entry.payload) : entry;
}

function itemsOfResponse(item: JsonObject, head: TranscriptHead): Item[] {
  const type = stringOf(item.type) ?? '';
  if (type.endsWith('_call')) return [itemOfCall(item)];
  if (type.endsWith('_output') && 'call_id' in item) return [itemOfOutput(item)];
  if (type === 'reasoning') {
    const parts = [...objectsOf(item.summary), ...objectsOf(item.content)];
    return speech('thought', parts.flatMap(({ text }) => stringOf(text) ?? []).join('\n\n'));
  }
  if (type !== 'message') return [];
  const blocks = objectsOf(item.content);
  if (item.role === 'assistant') return speech('message', blocksText(blocks));
  return item.role === 'user' ? itemsOfUserItem(blocks, head) : [];
}

function itemsOfUserItem(blocks: JsonObject[], head: TranscriptHead): Item[] {
  const texts = blocks.flatMap(({ text }) => stringOf(text) ?? []);
  const shell = texts.find((text) => text.trimStart().startsWith('<user_shell_command>'));
  if (shell) {
    const line = tagged(shell, 'command') ?? tagged(shell, 'user_shell_command') ?? '';
    return [command(`!${line}`, false)];
  }
  const own = texts.filter(
    (text) => ![INJECTED, WHOLLY_TAGGED, WARNING].some((it) => it.test(text.trim())),
  );
  if (head.isChild) return delegated(own.join('\n'));
  // Pictures with no words and no wrapper are those that a tool put before the model.
  if (own.length === 0) return [];
  const images = blocks.filter(({ type }) => type === 'input_image');
  return typed(
    own.join('\n'),
    images.map(({ image_url }) => imageOf(image_url)),
    'item',
  );
}

function itemsOfEvent(event: JsonObject, head: TranscriptHead): Item[] {
  switch (event.type) {
    case 'user_message': {
      const text = stringOf(event.message) ?? '';
      if (head.isChild || (event.kind ?? 'plain') !== 'plain' || INJECTED.test(text.trim()))
        return [];
      const images = [event.images, event.local_images].flat().filter(Boolean);
      return typed(text, images.map(imageOf), 'event');
    }
    case 'item_completed': {
      const { type, content, id, status, changes } = objectOf(event.item);
      if (type === 'FileChange' && status === 'completed') return itemsOfAppliedPatch(id, changes);
      if (head.isChild || type !== 'UserMessage') return [];
      const blocks = objectsOf(content);
      const images = blocks.filter((block) => /image$/.test(stringOf(block.type) ?? ''));
      const text = blocks.flatMap((block) => stringOf(block.text) ?? []).join('\n');
      return typed(
        text,
        images.map(({ path, image_url }) => imageOf(path ?? image_url)),
        'completed',
      );
    }
    case 'patch_apply_end':
      return event.success === true ? itemsOfAppliedPatch(event.call_id, event.changes) : [];
    case 'task_complete':
      return [turnEnd('completed')];
    case 'turn_aborted':
      return [turnEnd('cancelled')];
    case 'error':
      return [notice('error', stringOf(event.message) ?? 'Codex reported an error.')];
    case 'thread_rolled_back':
      return [{ kind: 'rollback', msg: { turns: event.num_turns } }];
    default:
      return [];
  }
}

function typed(text: string, attachments: Attachment[], form: string): Item[] {
  return prompt(text.replace(IDE_CONTEXT, ''), attachments, { form });
}

/** A picture is given as a data URL, a web address or a path. */
function imageOf(source: unknown): Attachment {
  const uri = stringOf(source) ?? '';
  if (uri !== '' && !uri.startsWith('data:')) return { type: 'image', uri };
  const mimeType = /^data:([\w/+.-]{1,64});/.exec(uri)?.[1];
  return mimeType ? { type: 'image', mimeType } : { type: 'image' };
}
