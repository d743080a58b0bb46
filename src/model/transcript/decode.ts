import { objectOf, objectsOf } from '../fold/loose.js';
import { isObject, type JsonObject, parseJson } from '../json.js';
import { TOOL_OUTPUT_CHARS } from '../limits.js';
import type { ChatRecord } from '../record.js';
import { head as firstChars } from '../text.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import {
  type Format,
  type FormatName,
  type Item,
  type TranscriptHead,
  timeOf,
  type Update,
} from './format.js';
import { glimpsed } from './items.js';

export const FORMATS: Record<FormatName, Format> = { codex, claude };

/** One line of a file: its text or, if it is oversized, the text of its two ends. */
export type Line = { start: number; bytes: number } & ({ text: string } | { glimpse: string });

export interface Decoding {
  sessionId: string;
  head: TranscriptHead;
  /** Whether tool output is given whole, rather than just past what a row shows. */
  whole?: boolean;
  /** Whether the lines that a subagent wrote into its parent's file are read too. */
  inlineSubagents?: boolean;
}

/** The object on a line, if there is one. Trimming takes off a byte order mark too. */
export function entryOf(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A line's records. They depend on that line and the file's head alone, and each one's seq is the
 * line's offset, plus one, plus its index, so any range of a file can be read without the rest.
 */
export function recordsOf(line: Line, decoding: Decoding): ChatRecord[] {
  const [items, timestamp] = itemsOf(line, decoding);
  const at = timeOf(timestamp) ?? decoding.head.createdAt ?? 0;
  return items.map((item, index) => recordOf(item, line.start + 1 + index, at, decoding));
}

function itemsOf(line: Line, { head, inlineSubagents }: Decoding): [Item[], timestamp?: unknown] {
  const format = FORMATS[head.format];
  if ('glimpse' in line) {
    const text = `A record of ${line.bytes.toLocaleString('en-US')} bytes is too large to show.`;
    const items = [
      unsupported('oversized_record', text, line),
      ...format.itemsOfGlimpse(line.glimpse, head),
    ];
    return [items, glimpsed(line.glimpse, 'timestamp')];
  }
  if (line.text.trim() === '') return [[]];
  const entry = entryOf(line.text);
  try {
    const owner = inlineSubagents && entry?.isSidechain ? { ...head, isChild: true } : head;
    if (entry) return [format.itemsOf(entry, owner), entry.timestamp];
  } catch {
    // A field of a type that no version writes. It costs this line, like any other damage.
  }
  return [[unsupported('malformed_record', 'This line of the transcript is damaged.', line)]];
}

function unsupported(reason: string, text: string, { bytes }: Line): Item {
  return { kind: 'unsupported', msg: { reason, text, bytes } };
}

function recordOf(item: Item, seq: number, at: number, decoding: Decoding): ChatRecord {
  const { sessionId } = decoding;
  const isMux = 'kind' in item;
  const msg = isMux ? item.msg : messageFor(item.update, seq, decoding);
  const kind = isMux ? item.kind : item.update.sessionUpdate;
  if (kind === 'user_message' || kind === 'turn_result') {
    msg.promptId = `p${seq}`;
    msg.turnId = `t${seq}`;
  }
  if (item.hints) msg._meta = { statechat: item.hints };
  return {
    sessionId,
    seq,
    at,
    dir: isMux ? 'mux' : 'in',
    kind,
    msg,
    _meta: { statechat: { line: null } },
  };
}

function messageFor(update: Update, seq: number, { sessionId, whole }: Decoding): JsonObject {
  // Each block is a message of its own, which an id keeps apart from its neighbours.
  if (update.sessionUpdate.endsWith('_chunk')) update.messageId = `m${seq}`;
  if (update.sessionUpdate === 'tool_call_update' && !whole) cutOutput(update);
  return { jsonrpc: '2.0', method: 'session/update', params: { sessionId, update } };
}

/** Keeps a little more than a row shows, so that the fold can tell that there is more. */
function cutOutput(update: JsonObject): void {
  const block = objectOf(objectsOf(update.content)[0]?.content);
  if (typeof block.text !== 'string' || block.text.length <= TOOL_OUTPUT_CHARS + 2) return;
  update._meta = { statechat: { cutFromChars: block.text.length } };
  block.text = firstChars(block.text, TOOL_OUTPUT_CHARS + 2);
}
