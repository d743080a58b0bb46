import type { ElkExtendedEdge, ElkNode } from 'elkjs';
import type { Chart, ChartState, ChartTransition } from '../../src/machines/index.js';
import {
  type Box,
  type Caption,
  CHART,
  type ChartLayout,
  type PlacedState,
} from '../../src/web/inspector/chart-layout.js';

/** ELK hands back the fields that it does not know, so each part carries what is drawn in it. */
interface StateNode extends ElkNode {
  state: Omit<PlacedState, keyof Box>;
  children: StateNode[];
}

interface TransitionEdge extends ElkExtendedEdge {
  captions: Caption[];
}

export interface ChartGraph extends ElkNode {
  children: StateNode[];
  edges: TransitionEdge[];
}

/** Room for the mark of an initial state, and for a timer that is counting down. */
const TITLE_EXTRA_CHARS = 3;
const TIMER_CHARS = 7;

const SPACING = {
  'elk.spacing.nodeNode': '16',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '8',
  'elk.spacing.edgeLabel': '3',
  'elk.layered.spacing.nodeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '8',
};

const nodeId = (path: string): string => `#${path}`;

function captionOf({ id, trigger, guard }: ChartTransition): Caption {
  return { transition: id, text: guard ? `${trigger} [${guard}]` : trigger };
}

function sizeOf(captions: Caption[], atLeastChars = 0): { width: number; height: number } {
  const chars = captions.map(({ text }) => text.length + (/^after /.test(text) ? TIMER_CHARS : 0));
  return {
    width: Math.ceil(Math.max(atLeastChars, ...chars) * CHART.charWidth),
    height: captions.length * CHART.lineHeight,
  };
}

function nodeOf(chart: Chart, state: ChartState, parent?: ChartState): StateNode {
  const { path, type } = state;
  const title = path ? state.key : chart.id;
  const staying = chart.transitions.filter((it) => it.source === path && it.targets.length === 0);
  const captions = [
    ...state.invokes.map((work) => ({ text: `↻ ${work}` })),
    ...staying.map(captionOf),
  ];
  const text = sizeOf(captions, title.length + TITLE_EXTRA_CHARS);
  const width = text.width + 2 * CHART.padding;
  const height = CHART.titleHeight + text.height + (captions.length > 0 ? CHART.padding / 2 : 0);
  return {
    id: nodeId(path),
    width,
    height,
    state: { path, title, type, captions, initial: parent?.initial === path },
    children: state.children.map((child) => nodeOf(chart, child, state)),
    layoutOptions: {
      ...SPACING,
      'elk.padding': `[top=${height + 4},left=12,bottom=12,right=12]`,
    },
  };
}

/** What ELK is asked to lay out. Transitions between the same two states share an arrow. */
export function graphOf(chart: Chart): ChartGraph {
  const arrows = new Map<string, { source: string; target: string; captions: Caption[] }>();
  for (const transition of chart.transitions) {
    const { source } = transition;
    for (const target of transition.targets) {
      const arrow = arrows.get(`${source}>${target}`) ?? { source, target, captions: [] };
      arrow.captions.push(captionOf(transition));
      arrows.set(`${source}>${target}`, arrow);
    }
  }
  return {
    id: chart.id,
    children: [nodeOf(chart, chart.root)],
    edges: [...arrows].map(([id, { source, target, captions }]) => ({
      id,
      captions,
      sources: [nodeId(source)],
      targets: [nodeId(target)],
      labels: [
        { text: id, ...sizeOf(captions), layoutOptions: { 'elk.edgeLabels.inline': 'true' } },
      ],
    })),
    layoutOptions: {
      'elk.algorithm': 'layered',
      'elk.direction': 'DOWN',
      'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
      'elk.json.shapeCoords': 'ROOT',
      'elk.json.edgeCoords': 'ROOT',
      'elk.padding': '[top=2,left=2,bottom=2,right=2]',
    },
  };
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box> = {}): Box {
  const { round } = Math;
  return { x: round(x), y: round(y), width: round(width), height: round(height) };
}

/** Reads ELK's answer. */
export function layoutOf(graph: ChartGraph): ChartLayout {
  const placed = (node: StateNode): PlacedState[] => [
    { ...node.state, ...boxOf(node) },
    ...node.children.flatMap(placed),
  ];
  const { width, height } = boxOf(graph);
  return {
    width,
    height,
    states: graph.children.flatMap(placed),
    edges: graph.edges.map(({ sections = [], labels = [], captions }) => ({
      captions,
      label: boxOf(labels[0]),
      points: sections
        .flatMap(({ startPoint, bendPoints = [], endPoint }) => [
          startPoint,
          ...bendPoints,
          endPoint,
        ])
        .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) })),
    })),
  };
}
