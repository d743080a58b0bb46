import { closeSync, openSync } from 'node:fs';
import { objectOf, stringOf } from '../../model/fold/loose.js';
import type { JsonObject } from '../../model/json.js';
import { FIRST_READ_BYTES, PREVIEW_CHARS } from '../../model/limits.js';
import { head as firstChars } from '../../model/text.js';
import { entryOf, FORMATS } from '../../model/transcript/decode.js';
import type { Format, Title, TranscriptHead } from '../../model/transcript/format.js';
import { headAfter, isSettled } from '../../model/transcript/head.js';
import {
  HEAD_BYTES,
  HEAD_LINES,
  TITLE_HEAD_BYTES,
  TITLE_TAIL_BYTES,
} from '../../model/transcript/limits.js';
import type { Bytes } from './access.js';
import { bytesOf, isPacked, OPEN_TO_READ, unpacked } from './descriptor.js';
import { LineReader, NEWLINE } from './line-reader.js';

/** How much of a line is looked at to see whether it is worth parsing. */
const PEEK_BYTES = 300;
const tail = Buffer.allocUnsafeSlow(TITLE_TAIL_BYTES);

/** What a list shows of a transcript. */
export interface Listing {
  path: string;
  head: TranscriptHead;
  /** Its title or, failing that, how its first prompt began. */
  title: string | undefined;
  size: number;
  mtimeMs: number;
}

/** Reads each file's two ends. A path that holds no transcript, for whatever reason, gives nothing. */
export function list(paths: string[], cancelled: Int32Array): (Listing | undefined)[] {
  return paths.map((path) => withFile(path, cancelled, listingOf));
}

/** The latest name of each Codex thread, by id. */
export function threadNames(path: string, cancelled: Int32Array): Map<string, string> {
  const names = new Map<string, string>();
  withFile(path, cancelled, (bytes) => {
    const { size } = bytes.stamp();
    const reader = new LineReader(bytes);
    for (const span of reader.forwards(Math.max(0, size - FIRST_READ_BYTES), size)) {
      const line = reader.line(span);
      const { id, thread_name: name } = objectOf('text' in line && entryOf(line.text));
      if (typeof id === 'string' && typeof name === 'string') names.set(id, firstLine(name));
    }
  });
  return names;
}

function withFile<T>(
  path: string,
  cancelled: Int32Array,
  read: (bytes: Bytes) => T,
): T | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, OPEN_TO_READ);
    return read(bytesOf(fd, path, cancelled));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function firstLine(text: string): string {
  return firstChars(text.trim(), PREVIEW_CHARS).split('\n', 1)[0] ?? '';
}

export function listingOf(file: Bytes): Listing | undefined {
  const { path } = file;
  const { size, mtimeMs } = file.stamp();
  const [bytes, length] = isPacked(path) ? unpackedStart(file) : [file, size];
  const reader = new LineReader(bytes);
  let head: TranscriptHead | undefined;
  let title: Title | undefined;
  let opening: string | undefined;
  let parsed = 0;
  for (const span of reader.forwards(0, Math.min(length, HEAD_BYTES))) {
    const { start, end } = span;
    if (start >= TITLE_HEAD_BYTES && head?.isChild !== undefined) break;
    const peek = head && isSettled(head) && reader.text(start, Math.min(end, start + PEEK_BYTES));
    if (head && peek && FORMATS[head.format].promptless.test(peek)) continue;
    if (++parsed > HEAD_LINES) break;
    const line = reader.line(span);
    const entry = 'text' in line ? entryOf(line.text) : undefined;
    head = entry ? headAfter(head, entry) : head;
    if (!head || !entry) continue;
    title = better(title, FORMATS[head.format].titleOf(entry));
    opening ??= openingOf(entry, head);
    if (opening !== undefined && isSettled(head)) break;
  }
  if (!head) return undefined;
  for (const found of titlesAtEnd(bytes, length, FORMATS[head.format]))
    title = better(title, found);
  return { path, head, title: firstLine(title?.text ?? opening ?? '') || undefined, size, mtimeMs };
}

function better(earlier: Title | undefined, later: Title | undefined): Title | undefined {
  return later && later.rank >= (earlier?.rank ?? 0) ? later : earlier;
}

/** A prompt, a parent's brief, or a command with arguments: `/clear` says nothing of a chat. */
function openingOf(entry: JsonObject, head: TranscriptHead): string | undefined {
  for (const item of FORMATS[head.format].itemsOf(entry, head)) {
    const { text, reason } = objectOf('msg' in item && item.msg);
    const kind = 'kind' in item && item.kind;
    const isTelling = kind === 'command' && /^\/\S+ /.test(String(text));
    if (text && (kind === 'user_message' || reason === 'delegated' || isTelling))
      return stringOf(text);
  }
  return undefined;
}

function* titlesAtEnd(bytes: Bytes, size: number, format: Format): Generator<Title | undefined> {
  const held = tail.subarray(
    0,
    bytes.read(tail.subarray(0, size), Math.max(0, size - tail.length)),
  );
  for (let start = 0, end = 0; start < held.length; start = end) {
    end = held.indexOf(NEWLINE, start) + 1 || held.length;
    if (!format.titled.test(held.toString('latin1', start, Math.min(end, start + PEEK_BYTES))))
      continue;
    yield format.titleOf(entryOf(held.toString('utf8', start, end)) ?? {});
  }
}

function unpackedStart(packed: Bytes): [Bytes, number] {
  const blocks: Uint8Array[] = [];
  let length = 0;
  for (const block of unpacked(packed)) {
    blocks.push(block);
    length += block.length;
    if (length >= TITLE_HEAD_BYTES) break;
  }
  const start = Buffer.concat(blocks);
  return [{ ...packed, read: (into, position) => start.copy(into, 0, position) }, length];
}
