import type { ChatRecord } from '../record.js';

/**
 * What a transcript's line says of its place in the chat. A line is decoded without its
 * neighbours, so that any page can be read alone; the fold settles these against the rest.
 */
export interface FoldHints {
  /** A second record with the same id is a copy, and is dropped. */
  id?: string;
  /** The id that this record follows. A prompt that follows an earlier turn is a rewind. */
  parent?: string;
  /** Which of the forms that a prompt is written in this is. Different forms of one text show once. */
  form?: string;
  /** The prompt was typed while a turn ran, and does not begin one. */
  midTurn?: true;
  /** This result does not say that its tool succeeded. It shows as completed, but proves nothing. */
  presumed?: true;
  /** This tool update adds to a call, and makes no row if the call has none. */
  amends?: true;
}

export function hintsOf({ msg }: ChatRecord): FoldHints | undefined {
  return (msg as { _meta?: { statechat?: FoldHints } } | null | undefined)?._meta?.statechat;
}
