import { type Chart, type ChartState, statesOf } from '../../src/model/trace/chart.js';

/** More states than this are too small to read at the width of a page. */
const STATES_A_DRAWING = 16;
/** The same for a part of a machine, which also shows its ways out. */
const ARROWS_A_PART = 14;
/** A group this small is never worth a drawing of its own. */
const SMALL_GROUP = 3;

export interface Drawing {
  /** The path of the group that it shows, which is empty for the whole machine. */
  path: string;
  mermaid: string;
}

/** Mermaid's ids are global and hold no dots. */
const idOf = (path: string): string => `s_${path.replaceAll('.', '_')}`;
const indent = (line: string): string => `  ${line}`;
const sizeOf = (state: ChartState): number => statesOf(state).length - 1;
const isWithin = (path: string, group: string): boolean =>
  group === '' || `${path}.`.startsWith(`${group}.`);

/** One drawing of a machine. In a large one, each big group is a box with a drawing of its own. */
export function drawingsOf(chart: Chart, top: ChartState = chart.root): Drawing[] {
  const moves = chart.transitions.filter(
    (it) => it.targets.length > 0 && isWithin(it.source, top.path),
  );
  const isCrowded = top.path ? moves.length > ARROWS_A_PART : sizeOf(top) > STATES_A_DRAWING;
  const folded = top.children.filter((child) => isCrowded && sizeOf(child) > SMALL_GROUP);
  const mermaid = new Sheet(top, folded).draw(chart);
  return [{ path: top.path, mermaid }, ...folded.flatMap((group) => drawingsOf(chart, group))];
}

/**
 * Mermaid tangles arrows that start or end at the border of a group. So one that leaves a group
 * starts at an "any" box inside it, and one that enters a group ends at the state entered first.
 */
class Sheet {
  readonly #top: ChartState;
  readonly #folded: ChartState[];
  readonly #arrows = new Map<string, Set<string>>();
  /** The groups that arrows leave, and the states beyond this sheet that arrows go to. */
  readonly #left = new Set<string>();
  readonly #beyond = new Set<string>();

  constructor(top: ChartState, folded: ChartState[]) {
    this.#top = top;
    this.#folded = folded;
  }

  draw({ transitions }: Chart): string {
    for (const { source, targets, trigger, guard } of transitions) {
      if (!isWithin(source, this.#top.path)) continue;
      const box = this.#foldedAround(source);
      const label = guard && !box ? `${trigger} [${guard}]` : trigger;
      for (const target of targets) {
        // The first is on an inner sheet, and the second on the outer one.
        if (box && isWithin(target, box)) continue;
        if (source === this.#top.path && !isWithin(target, source)) continue;
        const arrow = `${box ? idOf(box) : this.#tail(source)} --> ${this.#head(target)}`;
        this.#arrows.set(arrow, (this.#arrows.get(arrow) ?? new Set<string>()).add(label));
      }
    }
    const { initial, path } = this.#top;
    const lines = [
      ...this.#inside(this.#top),
      ...(initial ? [`[*] --> ${this.#head(path)}`] : []),
      ...[...this.#beyond].map((outer) => `state "to ${outer}" as ${idOf(outer)}`),
      ...[...this.#arrows].map(([arrow, labels]) => `${arrow}: ${[...labels].join('<br>')}`),
      'classDef aside stroke-dasharray: 4 4, fill: none',
      ...[...this.#left].map((group) => `class ${idOf(group)}_any aside`),
      ...[...this.#beyond].map((outer) => `class ${idOf(outer)} aside`),
    ];
    return ['stateDiagram-v2', ...lines.map(indent)].join('\n');
  }

  #foldedAround(path: string): string | undefined {
    return this.#folded.find((group) => isWithin(path, group.path))?.path;
  }

  #stateAt(path: string): ChartState | undefined {
    return statesOf(this.#top).find((state) => state.path === path);
  }

  #tail(source: string): string {
    if (!this.#stateAt(source)?.children.length) return idOf(source);
    this.#left.add(source);
    return `${idOf(source)}_any`;
  }

  #head(target: string): string {
    const [box, state] = [this.#foldedAround(target), this.#stateAt(target)];
    if (!state) this.#beyond.add(target);
    const first = !box && (state?.initial ?? state?.children[0]?.path);
    return first ? this.#head(first) : idOf(box ?? target);
  }

  #inside({ path, key, children }: ChartState): string[] {
    const any = `state "any ${path ? `in ${key}` : 'state'}" as ${idOf(path)}_any`;
    return [
      ...children.flatMap((child) => this.#declare(child)),
      ...(this.#left.has(path) ? [any] : []),
    ];
  }

  #declare(state: ChartState): string[] {
    const { key, path, type, initial, children } = state;
    const named = (note = ''): string => `state "${key}${note}" as ${idOf(path)}`;
    if (this.#folded.includes(state)) return [named(' (see below)')];
    if (children.length === 0) return [named(type === 'final' ? ' (final)' : '')];
    // A mark that pointed into an inner group would pull its state out of that group.
    const isMarked =
      initial &&
      this.#head(initial) === idOf(initial) &&
      !(this.#top.initial && idOf(initial) === this.#head(this.#top.path));
    const body = [...this.#inside(state), ...(isMarked ? [`[*] --> ${idOf(initial)}`] : [])];
    return [`${named(type === 'parallel' ? ' (in parallel)' : '')} {`, ...body.map(indent), '}'];
  }
}
