import type { Step } from './step.js';

/** The tool call that a step reads or changes, if any. */
export function toolOf({ effect }: Step): string | undefined {
  return effect.type === 'tool' || effect.type === 'ask' ? effect.toolCallId : undefined;
}

/**
 * Where each record id and tool call id is last named. Only through these does a step reach across
 * the start of a turn, so they tell how far the effects of an older page can go.
 */
export class LastUses {
  readonly #positions = new Map<string, number>();
  #notedTo = Number.NEGATIVE_INFINITY;

  /** Takes in the steps that were appended since the last call. */
  catchUp(steps: readonly Step[]): void {
    const noted = steps.findLastIndex(({ position }) => position <= this.#notedTo);
    this.note(steps.slice(noted + 1));
  }

  note(steps: readonly Step[]): void {
    for (const step of steps) {
      for (const id of [step.hints?.id, step.hints?.parent, toolOf(step)]) {
        if (id !== undefined) this.#positions.set(id, Math.max(this.of(id), step.position));
      }
      this.#notedTo = Math.max(this.#notedTo, step.position);
    }
  }

  /** The position of the last step that names the id, or else 0. */
  of(id: string | undefined): number {
    return id === undefined ? 0 : (this.#positions.get(id) ?? 0);
  }
}
