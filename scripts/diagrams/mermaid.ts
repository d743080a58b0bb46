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
const nameIn = (frame: ChartState, { path }: ChartState): string =>
  frame.path ? path.slice(frame.path.length + 1) : path;

/** One drawing of a machine. In a large one, each big group is a box with a drawing of its own. */
export function drawingsOf(chart: Chart, top: ChartState = chart.root): Drawing[] {
  const moves = chart.transitions.filter(
    (it) => it.targets.length > 0 && isWithin(it.source, top.path),
  );
  // Arrows out of several framed regions overprint, so a part's regions get a sheet each.
  const steersRegions = moves.some(
    ({ source, targets }) => source === top.path && targets.some((it) => isWithin(it, source)),
  );
  if (top.path && top.type === 'parallel' && !steersRegions) {
    return top.children.flatMap((region) => drawingsOf(chart, region));
  }
  const isCrowded = top.path ? moves.length > ARROWS_A_PART : sizeOf(top) > STATES_A_DRAWING;
  const folded = top.children.filter((child) => isCrowded && sizeOf(child) > SMALL_GROUP);
  const mermaid = new Sheet(top, folded).draw(chart);
  return [{ path: top.path, mermaid }, ...folded.flatMap((group) => drawingsOf(chart, group))];
}

/**
 * Mermaid tangles arrows that cross the border of a group, and piles labels on a loop. So only
 * parallel regions are framed: a state in any other group bears its group's name, an arrow that
 * leaves a group starts at an "any" box, and a state lists the events that re-enter it.
 */
class Sheet {
  readonly #top: ChartState;
  readonly #folded: ChartState[];
  /** The labels of the arrows, by tail and then by head. */
  readonly #arrows = new Map<string, Map<string, Set<string>>>();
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
      const label = guard ? `${trigger} [${guard}]` : trigger;
      for (const target of targets) {
        // The first is on an inner sheet, and the second on the outer one.
        if (box && isWithin(target, box)) continue;
        if (source === this.#top.path && !isWithin(target, source)) continue;
        this.#join(box ? idOf(box) : this.#tail(source), this.#head(target), label);
      }
    }
    const arrows = [...this.#arrows].flatMap(([tail, heads]) =>
      [...heads]
        .filter(([head]) => head !== tail)
        .map(([head, labels]) => `${tail} --> ${head}: ${[...labels].join('<br>')}`),
    );
    const lines = [
      ...this.#frame(this.#top),
      ...[...this.#beyond].map((outer) => `state "to ${outer}" as ${idOf(outer)}`),
      ...arrows,
      'classDef aside stroke-dasharray: 4 4, fill: none',
      ...[...this.#left].map((group) => `class ${idOf(group)}_any aside`),
      ...[...this.#beyond].map((outer) => `class ${idOf(outer)} aside`),
    ];
    return ['stateDiagram-v2', ...lines.map(indent)].join('\n');
  }

  #join(tail: string, head: string, label: string): void {
    const heads = this.#arrows.get(tail) ?? new Map<string, Set<string>>();
    this.#arrows.set(tail, heads.set(head, (heads.get(head) ?? new Set<string>()).add(label)));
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

  /** All that is in a sheet or a region, and the mark of where it begins. */
  #frame(frame: ChartState): string[] {
    const isMarked = frame.initial !== undefined && this.#beginsInOneBox(frame);
    const start = isMarked ? [`[*] --> ${this.#head(frame.path)}`] : [];
    return [...this.#inside(frame, frame), ...start];
  }

  /** Regions have start marks of their own, and one more would read as an arrow into the first. */
  #beginsInOneBox({ type, initial, path }: ChartState): boolean {
    if (this.#foldedAround(path)) return true;
    const first = initial === undefined ? undefined : this.#stateAt(initial);
    return first ? this.#beginsInOneBox(first) : type !== 'parallel';
  }

  #inside(group: ChartState, frame: ChartState): string[] {
    const { path, key, type, children } = group;
    const any = `state "any ${path ? `in ${key}` : 'state'}" as ${idOf(path)}_any`;
    const declare = (child: ChartState): string[] =>
      type === 'parallel' ? this.#region(child, frame) : this.#declare(child, frame);
    return [...children.flatMap(declare), ...(this.#left.has(path) ? [any] : [])];
  }

  #region(region: ChartState, frame: ChartState): string[] {
    const title = `${nameIn(frame, region)} (in parallel)`;
    if (this.#folded.includes(region)) return [this.#box(region, `${title}<br>see below`)];
    if (region.children.length === 0) return [this.#box(region, title)];
    return [`${this.#box(region, title)} {`, ...this.#frame(region).map(indent), '}'];
  }

  #declare(state: ChartState, frame: ChartState): string[] {
    const name = nameIn(frame, state);
    if (this.#folded.includes(state)) return [this.#box(state, `${name} (see below)`)];
    if (state.children.length > 0) return this.#inside(state, frame);
    return [this.#box(state, state.type === 'final' ? `${name} (final)` : name)];
  }

  #box({ path }: ChartState, title: string): string {
    const id = idOf(path);
    const loops = [...(this.#arrows.get(id)?.get(id) ?? [])].map((label) => `↻ ${label}`);
    return `state "${[title, ...loops].join('<br>')}" as ${id}`;
  }
}
