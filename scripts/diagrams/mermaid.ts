import { type Chart, type ChartState, statesOf } from '../../src/model/trace/chart.js';

/** Mermaid's ids are global and hold no dots. */
const idOf = (path: string): string => `s_${path.replaceAll('.', '_')}`;

const indent = (line: string): string => `  ${line}`;

/**
 * Mermaid tangles arrows that start or end at the border of a group. So one that leaves a group
 * starts at an "any" box inside it, and one that enters a group ends at the state entered first.
 */
export function mermaidOf({ root, transitions }: Chart): string {
  const states = new Map(statesOf(root).map((state) => [state.path, state]));
  const isGroup = (path: string): boolean => Boolean(states.get(path)?.children.length);
  const entered = (path: string): string => {
    const { initial, children = [] } = states.get(path) ?? {};
    const first = initial ?? children[0]?.path;
    return first ? entered(first) : path;
  };

  const left = new Set<string>();
  const arrows = new Map<string, Set<string>>();
  const draw = (from: string, to: string, label: string): void => {
    const arrow = `${from} --> ${to}`;
    arrows.set(arrow, (arrows.get(arrow) ?? new Set<string>()).add(label));
  };
  for (const { source, targets, trigger, guard } of transitions) {
    for (const target of targets) {
      left.add(source);
      const from = isGroup(source) ? `${idOf(source)}_any` : idOf(source);
      draw(from, idOf(entered(target)), guard ? `${trigger} [${guard}]` : trigger);
    }
  }

  const inside = ({ path, key, initial, children }: ChartState): string[] => [
    ...children.flatMap(declare),
    ...(left.has(path) ? [`state "any ${path ? `in ${key}` : 'state'}" as ${idOf(path)}_any`] : []),
    ...(initial && (!path || entered(path) !== entered(''))
      ? [`[*] --> ${idOf(entered(path))}`]
      : []),
  ];
  const declare = (state: ChartState): string[] => {
    const note = { parallel: ' (in parallel)', final: ' (final)' }[state.type as string] ?? '';
    const head = `state "${state.key}${note}" as ${idOf(state.path)}`;
    return isGroup(state.path) ? [`${head} {`, ...inside(state).map(indent), '}'] : [head];
  };
  const anys = [...left].filter(isGroup).map((path) => `${idOf(path)}_any`);
  const lines = [
    ...inside(root),
    ...[...arrows].map(([arrow, labels]) => `${arrow}: ${[...labels].join('<br>')}`),
    'classDef any stroke-dasharray: 4 4, fill: none',
    ...anys.map((id) => `class ${id} any`),
  ];
  return ['stateDiagram-v2', ...lines.map(indent)].join('\n');
}
