import { dequal } from 'dequal/lite';
import type { Row } from '../row.js';

/** A prompt and what followed it. Rewinds make the turns a tree, of which one path is live. */
export interface Turn {
  parent: Turn | undefined;
  readonly slots: Slot[];
  /** Where its slots begin among the live ones; undefined while it is withdrawn. */
  offset: number | undefined;
  /** Set once it has been withdrawn, even if it has come back since. */
  wasLeft?: true;
}

/** The position of a turn's first row. */
export const startOf = ({ slots }: Turn): number | undefined => slots[0]?.row.position;

/** The place of one row, whose value is replaced as it grows. */
export interface Slot<R extends Row = Row> {
  row: R;
  hidden: boolean;
  readonly turn: Turn;
  readonly index: number;
}

/** Keeps the rows of the live path in order. A change costs what it touches, not what came before. */
export class Thread {
  #tip: Turn = { parent: undefined, slots: [], offset: 0 };
  /** A hidden slot leaves a hole, so that no other has to move. */
  #live: (Row | undefined)[] = [];
  #rows: readonly Row[] | undefined = [];
  /** While this is set, it collects the slots that change or come. */
  touched: Set<Slot> | undefined;

  get tip(): Turn {
    return this.#tip;
  }

  get rows(): readonly Row[] {
    this.#rows ??= this.#live.includes(undefined)
      ? this.#live.filter((row) => row !== undefined)
      : (this.#live.slice() as Row[]);
    return this.#rows;
  }

  shows(slot: Slot): boolean {
    return !slot.hidden && slot.turn.offset !== undefined;
  }

  append<R extends Row>(row: R, hidden = false): Slot<R> {
    const slot = { row, hidden, turn: this.#tip, index: this.#tip.slots.length };
    this.#tip.slots.push(slot);
    this.#show(slot);
    return slot;
  }

  replace<R extends Row>(slot: Slot<R>, row: R, hidden = slot.hidden): void {
    slot.row = row;
    slot.hidden = hidden;
    this.#show(slot);
  }

  /** Swaps each live row for its equal among `earlier`, so that a row that is unchanged is the same object. */
  reuse(earlier: readonly Row[]): void {
    let index = earlier.length - 1;
    for (let turn: Turn | undefined = this.#tip; turn; turn = turn.parent) {
      for (const slot of turn.slots.toReversed()) {
        while ((earlier[index]?.position ?? 0) > slot.row.position) index--;
        const row = earlier[index];
        if (row && dequal(row, slot.row)) this.replace(slot, row);
      }
    }
  }

  /** Gives a way to find the turn that begins at a position, unless it was ever withdrawn. Ask in order. */
  steadyTurns(): (position: number) => Turn | undefined {
    const ahead: Turn[] = [];
    for (let turn = this.#tip; turn.parent; turn = turn.parent) if (!turn.wasLeft) ahead.push(turn);
    return (position) => {
      const next = ahead.at(-1);
      return next && startOf(next) === position ? ahead.pop() : undefined;
    };
  }

  /** Replaces the turns before `seam` with those before the tip of `older`, which is its copy. */
  replaceBefore(seam: Turn, older: Thread): void {
    const [from = 0, to = 0] = [seam.offset, older.#tip.offset];
    older.reuse(this.#live.slice(0, from).filter((row) => row !== undefined));
    seam.parent = undefined;
    for (let turn: Turn | undefined = this.#tip; turn; turn = turn.parent) {
      turn.offset = (turn.offset ?? 0) + to - from;
    }
    seam.parent = older.#tip.parent;
    this.#live = older.#live.slice(0, to).concat(this.#live.slice(from));
    this.#rows = undefined;
  }

  openTurn(): void {
    this.#tip = { parent: this.#tip, slots: [], offset: this.#live.length };
  }

  /** Makes `target` the last live turn: those after it go, and if it had gone it comes back. */
  moveTo(target: Turn): void {
    const returning: Turn[] = [];
    let common = target;
    for (; common.offset === undefined && common.parent; common = common.parent) {
      returning.push(common);
    }
    for (; this.#tip !== common && this.#tip.parent; this.#tip = this.#tip.parent) {
      this.#live.length = this.#tip.offset ?? 0;
      this.#tip.offset = undefined;
      this.#tip.wasLeft = true;
      this.#rows = undefined;
    }
    for (const turn of returning.reverse()) {
      this.#tip = turn;
      turn.offset = this.#live.length;
      for (const slot of turn.slots) this.#show(slot);
    }
  }

  #show(slot: Slot): void {
    if (slot.turn.offset === undefined) return;
    this.#live[slot.turn.offset + slot.index] = slot.hidden ? undefined : slot.row;
    this.#rows = undefined;
    this.touched?.add(slot);
  }
}
