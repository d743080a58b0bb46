import type { Chart, ChartState, ChartTransition } from '../../src/model/trace/chart.js';

/** Mermaid's ids are global and hold no dots. */
const idOf = (path: string): string => `s_${path.replaceAll('.', '_')}`;

/** Whether a transition is an arrow. The rest are left to the table, which keeps the chart clear. */
const moves = ({ targets }: ChartTransition): boolean => targets.length > 0;

export function mermaidOf({ root, transitions }: Chart): string {
  const arrows = new Map<string, Set<string>>();
  for (const { source, targets, trigger, guard } of transitions.filter(moves)) {
    for (const target of targets) {
      const arrow = `${idOf(source)} --> ${idOf(target)}`;
      const label = guard ? `${trigger} [${guard}]` : trigger;
      arrows.set(arrow, (arrows.get(arrow) ?? new Set<string>()).add(label));
    }
  }
  const anywhere = transitions.some((one) => moves(one) && one.source === '');
  const lines = [
    ...(anywhere ? [`state "any state" as ${idOf('')}`] : []),
    ...inside(root),
    ...[...arrows].map(([arrow, labels]) => `${arrow}: ${[...labels].join('<br>')}`),
  ];
  return ['stateDiagram-v2', ...lines.map(indent)].join('\n');
}

function inside({ initial, children }: ChartState): string[] {
  return [...children.flatMap(declare), ...(initial ? [`[*] --> ${idOf(initial)}`] : [])];
}

function declare(state: ChartState): string[] {
  const head = `state "${state.key}" as ${idOf(state.path)}`;
  if (state.children.length > 0) return [`${head} {`, ...inside(state).map(indent), '}'];
  return state.type === 'final' ? [head, `${idOf(state.path)} --> [*]`] : [head];
}

function indent(line: string): string {
  return `  ${line}`;
}
