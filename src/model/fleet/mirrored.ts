import * as v from 'valibot';
import { isObject } from '../json.js';
import { MAX_ID_CHARS } from '../limits.js';
import type { ChatSummary } from '../summary.js';

/** The last moment that a Date can hold. */
const LAST_TIME = 8.64e15;

const text = v.fallback(v.string(), '');
const textOrNull = v.fallback(v.nullable(v.string()), null);
const number = v.fallback(v.pipe(v.number(), v.minValue(0), v.maxValue(LAST_TIME)), 0);
const object = v.custom(isObject);
const listOf = (item: v.GenericSchema) => v.fallback(v.array(item), () => []);

/** Whatever another daemon sends, our clients get fields of the types that they expect. */
const summary = v.looseObject({
  sessionId: v.pipe(v.string(), v.nonEmpty(), v.maxLength(MAX_ID_CHARS)),
  name: text,
  title: textOrNull,
  harness: text,
  family: text,
  cwd: text,
  status: v.fallback(v.pipe(v.string(), v.regex(/^\w{1,32}$/)), 'idle'),
  createdAt: number,
  updatedAt: number,
  lastSeq: number,
  stateSeq: number,
  turnCount: number,
  unread: v.fallback(v.boolean(), false),
  attached: number,
  queued: number,
  pendingPermissions: number,
  lastPrompt: textOrNull,
  preview: textOrNull,
  model: textOrNull,
  currentModeId: textOrNull,
  policy: v.fallback(v.string(), 'ask'),
  tags: listOf(v.string()),
  queue: listOf(object),
  turn: v.fallback(v.nullable(object), null),
  lastTurn: v.fallback(v.nullable(object), null),
});

/**
 * A peer's summary as we list it. There is none for what is no summary, nor for a chat that the
 * peer itself only mirrors: that is what keeps rings of daemons from multiplying rows.
 */
export function mirrored(peer: string, theirs: unknown): ChatSummary | undefined {
  const { success, output } = v.safeParse(summary, theirs);
  if (!success || output.peer) return undefined;
  output.peer = peer;
  output.name = `${peer}/${output.name || output.sessionId}`;
  return output as ChatSummary;
}
