import { objectOf, stringOf } from '../fold/loose.js';
import { isObject, type JsonObject } from '../json.js';
import { blocksOf, isCommandOutput, itemsOfUserBlocks } from './claude-prompt.js';
import { itemOfToolResult, itemOfToolUse } from './claude-tools.js';
import { type Format, type Item, type TranscriptHead, timeOf } from './format.js';
import {
  blocksText,
  compacted,
  delegated,
  glimpsed,
  notice,
  oversizedResult,
  speech,
  turnEnd,
} from './items.js';

/** The parent of a first prompt, so that rewinding to before it is a rewind like any other. */
const ROOT = 'root';

/** By record type: the field that holds a title. The worst comes first. */
const TITLES = [
  ['summary', 'summary'],
  ['ai-title', 'aiTitle'],
  ['custom-title', 'customTitle'],
] as const;

/** Claude Code: a chain of records, each of which names its parent. */
export const claude: Format = {
  name: 'claude',
  titled: /"(customTitle|aiTitle|summary)"/,
  promptless: /"attachment":\s*\{|"type":\s*"(file-history-snapshot|queue-operation|progress)"/,

  recognises: ({ type, uuid, sessionId, leafUuid, message }) =>
    type === 'file-history-snapshot' ||
    (typeof type === 'string' && typeof (sessionId ?? leafUuid) === 'string') ||
    ((type === 'user' || type === 'assistant') && (isObject(message) || uuid !== undefined)),

  factsOf(entry) {
    const createdAt = timeOf(entry.timestamp);
    if (entry.uuid === undefined && entry.message === undefined) return { createdAt };
    const [cwd, sessionId] = [stringOf(entry.cwd), stringOf(entry.sessionId)];
    return entry.isSidechain === true
      ? {
          createdAt,
          cwd,
          isChild: true,
          parentId: sessionId,
          mayBeParent: entry.agentId === undefined,
        }
      : { createdAt, cwd, isChild: false, id: sessionId };
  },

  itemsOf(entry, head) {
    if (isInlineSubagent(entry.isSidechain, head) || entry.type === 'progress') return [];
    return chained(shownItems(entry), entry);
  },

  itemsOfGlimpse(glimpse, head) {
    const toolCallId = glimpsed(glimpse, 'tool_use_id');
    if (!toolCallId || isInlineSubagent(/"isSidechain":\s*true/.test(glimpse), head)) return [];
    return [
      oversizedResult(toolCallId, /"is_error":\s*true/.test(glimpse) ? 'failed' : 'presumed'),
    ];
  },

  leavesTurnOpen(entry) {
    if (entry.isSidechain) return undefined;
    const { content, stop_reason: stopReason } = objectOf(entry.message);
    if (entry.type === 'assistant') {
      // Older versions give no stop reason, and then only text can be a turn's last word.
      return stopReason === 'tool_use' || blocksOf(content).at(-1)?.type !== 'text';
    }
    if (isCommandOutput(content ?? entry.content)) return false;
    const last = shownItems(entry).at(-1);
    if (!last || ('kind' in last && last.msg.reason === 'compacted')) return undefined;
    return 'update' in last || last.kind === 'user_message' || last.kind === 'command';
  },

  titleOf(entry) {
    const rank = TITLES.findIndex(([type]) => type === entry.type);
    const text = stringOf(entry[TITLES[rank]?.[1] ?? '']);
    return text ? { text, rank } : undefined;
  },
};

function isInlineSubagent(isSidechain: unknown, head: TranscriptHead): boolean {
  return isSidechain === true && !head.isChild;
}

/** Gives a line's items their place in the chain. The last one answers to the line's own id. */
function chained(items: Item[], entry: JsonObject): Item[] {
  const uuid = stringOf(entry.uuid);
  if (uuid === undefined) return items;
  if (items.length === 0) items.push({ kind: 'link', msg: mentionedFile(entry) });
  let parent = stringOf(entry.parentUuid);
  return items.map((item, index) => {
    const id = index === items.length - 1 ? uuid : `${uuid}#${index}`;
    const isRoot = entry.parentUuid === null && 'kind' in item && item.kind === 'user_message';
    const hints = { ...item.hints, id, parent: parent ?? (isRoot ? ROOT : undefined) };
    parent = id;
    return { ...item, hints };
  });
}

/** A file that the person named with an @. It makes no row, but it is one of the chat's artifacts. */
function mentionedFile({ attachment, isSidechain }: JsonObject): JsonObject {
  const { type, filename } = objectOf(attachment);
  const isAttached = type === 'file' && typeof filename === 'string' && !isSidechain;
  return isAttached ? { attached: filename } : {};
}

function shownItems(entry: JsonObject): Item[] {
  switch (entry.type) {
    case 'user':
      return itemsOfUser(entry);
    case 'assistant':
      return itemsOfAssistant(entry);
    case 'system':
      return itemsOfSystem(entry);
    case 'attachment': {
      const { type, commandMode = 'prompt', prompt, isMeta } = objectOf(entry.attachment);
      const isTyped = type === 'queued_command' && commandMode === 'prompt' && !isMeta;
      return isTyped && !entry.isSidechain ? typedMidTurn(prompt, 'queued') : [];
    }
    case 'queue-operation':
      return entry.reason === 'absorbed_mid_turn' ? typedMidTurn(entry.content, 'absorbed') : [];
    default:
      return [];
  }
}

function typedMidTurn(content: unknown, form: string): Item[] {
  return itemsOfUserBlocks(blocksOf(content), { form, midTurn: true });
}

function itemsOfUser(entry: JsonObject): Item[] {
  const blocks = blocksOf(objectOf(entry.message).content);
  const results = blocks.filter(({ type }) => type === 'tool_result').map(itemOfToolResult);
  if (entry.isMeta || entry.isCompactSummary) return results;
  const others = blocks.filter(({ type }) => type !== 'tool_result');
  if (entry.isSidechain) return [...results, ...delegated(blocksText(others))];
  if (results.length === 0) return itemsOfUserBlocks(others, { form: 'user' });
  // A picture beside a result is the tool's, and words beside one were typed during the turn.
  const words = others.filter(({ type }) => type === 'text');
  return [...results, ...typedMidTurn(words, 'user')];
}

function itemsOfAssistant(entry: JsonObject): Item[] {
  const { content, model } = objectOf(entry.message);
  const blocks = blocksOf(content);
  if (entry.isApiErrorMessage) return [turnEnd('failed', blocksText(blocks))];
  if (model === '<synthetic>') return [notice('synthetic', blocksText(blocks))];
  return blocks.flatMap((block) => {
    const type = String(block.type);
    if (type === 'text') return speech('message', stringOf(block.text));
    if (type === 'thinking') return speech('thought', stringOf(block.thinking));
    if (type === 'image' || type === 'document') return speech('message', `[${type}]`);
    // Tools that the API runs itself have a prefix, and their results stand in the reply.
    if (type.endsWith('tool_use')) return itemOfToolUse(block, stringOf(entry.cwd));
    return type.endsWith('tool_result') ? itemOfToolResult(block) : [];
  });
}

function itemsOfSystem({ subtype, content }: JsonObject): Item[] {
  if (subtype === 'compact_boundary') return [compacted()];
  if (subtype === 'turn_duration') return [turnEnd('completed')];
  if (subtype !== 'local_command') return [];
  const items = itemsOfUserBlocks(blocksOf(content), { midTurn: true });
  return items.filter((item) => 'kind' in item && item.kind !== 'user_message');
}
