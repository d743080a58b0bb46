import { type ChatRecord, firstSeqOf } from '../record.js';
import type { Row } from '../row.js';
import { LastUses, toolOf } from './last-uses.js';
import { RowBuilder } from './row-builder.js';
import { type Step, stepOf } from './step.js';
import { startOf } from './thread.js';

export { toolOutputOf } from './tool-change.js';

/**
 * Turns a chat's records into the rows that a person sees. The rows are always the fold of the
 * whole loaded range, however it arrived, and no record makes it throw.
 */
export class Fold {
  /** Kept because an older page can change what any later record means. */
  #steps: Step[] = [];
  #builder = new RowBuilder();
  readonly #lastUses = new LastUses();
  readonly #lines = new Map<number, number>();
  #firstSeq = Number.POSITIVE_INFINITY;
  #lastSeq = Number.NEGATIVE_INFINITY;

  /** Never mutated. A row that has not changed is the same object as before. */
  get rows(): readonly Row[] {
    return this.#builder.thread.rows;
  }

  /**
   * Appends records, oldest first, and drops those that are not past the last one. Gives the rows
   * that came or changed, in the chat's order.
   */
  add(records: Iterable<ChatRecord>): Row[] {
    const { thread } = this.#builder;
    thread.touched = new Set();
    for (const record of records) {
      if (record.seq <= this.#lastSeq) continue;
      this.#lastSeq = record.seq;
      this.#firstSeq = Math.min(this.#firstSeq, firstSeqOf(record));
      const step = stepOf(record);
      if (!step) continue;
      this.#builder.apply(step);
      keep(this.#steps, step);
    }
    const shown = [...thread.touched].filter((slot) => thread.shows(slot));
    return shown.map(({ row }) => row).sort((a, b) => a.position - b.position);
  }

  /** Adds the page before the first record, oldest first. It may merge or withdraw later rows. */
  prepend(records: readonly ChatRecord[]): void {
    const older = records.filter(({ seq }) => seq < this.#firstSeq);
    const steps: Step[] = [];
    for (const record of older) {
      this.#firstSeq = Math.min(this.#firstSeq, firstSeqOf(record));
      this.#lastSeq = Math.max(this.#lastSeq, record.seq);
      const step = stepOf(record);
      if (step) keep(steps, step);
    }
    if (steps.length === 0) return;
    this.#lastUses.catchUp(this.#steps);
    this.#lastUses.note(steps);
    this.#steps = steps.concat(this.#steps);
    this.#refold();
  }

  /** The wire seqs whose lines the rows wait for. */
  unnumbered(): number[] {
    return [...this.#builder.unnumbered.keys()];
  }

  /** Numbers rows in place, from the line of each wire seq. */
  number(lines: ReadonlyMap<number, number | null>): void {
    const { thread, unnumbered } = this.#builder;
    for (const [position, seq] of lines) {
      const slot = unnumbered.get(position);
      if (!slot || seq === null) continue;
      unnumbered.delete(position);
      this.#lines.set(position, seq);
      thread.replace(slot, { ...slot.row, seq });
    }
  }

  /** Folds from the first step on, as far as a turn from which all is as it was. */
  #refold(): void {
    const [known, fresh, uses] = [this.#builder, new RowBuilder(), this.#lastUses];
    const steadyTurnAt = known.thread.steadyTurns();
    let reach = 0;
    for (const [index, step] of this.#steps.entries()) {
      step.seq ??= this.#lines.get(step.position) ?? null;
      fresh.apply(step);
      reach = Math.max(reach, uses.of(step.hints?.parent), uses.of(toolOf(step)));
      const seam = steadyTurnAt(step.position);
      if (seam && reach <= step.position && startOf(fresh.thread.tip) === step.position) {
        known.replaceBefore(seam, fresh, this.#steps.slice(0, index));
        return;
      }
      // After the test, since the id of a seam's own prompt means the same turn in both.
      reach = Math.max(reach, uses.of(step.hints?.id));
    }
    fresh.thread.reuse(known.thread.rows);
    this.#builder = fresh;
  }
}

/** Keeps a step, as part of the one before if both are text of one message. */
function keep(steps: Step[], step: Step): void {
  const last = steps.at(-1)?.effect;
  const next = step.effect;
  const continues =
    last?.type === 'chunk' &&
    next.type === 'chunk' &&
    !step.hints &&
    !steps.at(-1)?.hints &&
    !next.speech.attachments &&
    last.messageId === next.messageId &&
    last.speech.kind === next.speech.kind &&
    last.speech.role === next.speech.role;
  if (continues) last.speech.text += next.speech.text;
  else steps.push(step);
}
