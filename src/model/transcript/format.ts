import type { FoldHints } from '../fold/hints.js';
import type { JsonObject } from '../json.js';

export type FormatName = 'claude' | 'codex';

/** What the start of a transcript says of the whole. */
export interface TranscriptHead {
  format: FormatName;
  /** The agent's id for the chat. */
  id?: string;
  cwd?: string;
  createdAt?: number;
  /** Whether this is the chat of a subagent or a reviewer, whose prompts no person typed. */
  isChild?: boolean;
  /** So far it holds only a subagent's lines, of the kind that old versions wrote into the parent's file. */
  mayBeParent?: boolean;
  /** The agent's id for the chat that started this one. */
  parentId?: string;
}

export type Update = { sessionUpdate: string } & JsonObject;

/** One record that a line gives, before it has a place. */
export type Item = { hints?: FoldHints } & ({ update: Update } | { kind: string; msg: JsonObject });

/** A title, and how good a one: of two, the higher rank wins, and then the later. */
export interface Title {
  text: string;
  rank: number;
}

/** One agent's way of writing transcripts. Each function sees a single line, parsed. */
export interface Format {
  readonly name: FormatName;
  recognises(entry: JsonObject): boolean;
  /** What the line says of its file. Of each fact, the first word stands. */
  factsOf(entry: JsonObject): Omit<TranscriptHead, 'format'>;
  itemsOf(entry: JsonObject, head: TranscriptHead): Item[];
  /** What can be told from the two ends of a line that is too large to parse. */
  itemsOfGlimpse(glimpse: string, head: TranscriptHead): Item[];
  /** Whether a turn is open after this line, if the line tells. */
  leavesTurnOpen(entry: JsonObject): boolean | undefined;
  titleOf(entry: JsonObject): Title | undefined;
  /** Matches the start of a line that may hold a title. */
  readonly titled: RegExp;
  /** Matches the start of a line that cannot hold a prompt. */
  readonly promptless: RegExp;
}

export function timeOf(timestamp: unknown): number | undefined {
  return (typeof timestamp === 'string' && Date.parse(timestamp)) || undefined;
}
