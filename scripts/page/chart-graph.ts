import type { ElkExtendedEdge, ElkNode } from 'elkjs';
import type { Chart, ChartState, ChartTransition } from '../../src/machines/index.js';
import {
  type Box,
  type Caption,
  CHART,
  type ChartLayout,
  type PlacedEdge,
  type PlacedState,
} from '../../src/web/inspector/chart-layout.js';

/** ELK hands back the fields that it does not know, so each part carries what is drawn in it. */
interface StateNode extends ElkNode {
  state: Omit<PlacedState, keyof Box>;
  children: StateNode[];
  edges: Arrow[];
}

interface Arrow extends ElkExtendedEdge {
  captions: Caption[];
}

export interface ChartGraph extends ElkNode {
  children: [StateNode];
}

/** Room for the mark of an initial state, and for a timer that is counting down. */
const TITLE_EXTRA_CHARS = 3;
const TIMER_CHARS = 8;
const INSET_PX = 10;

const LAYERING = {
  'elk.algorithm': 'layered',
  'elk.direction': 'DOWN',
  // So that states flow down in the order that the machine declares them.
  'elk.layered.cycleBreaking.strategy': 'MODEL_ORDER',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
  'elk.spacing.componentComponent': '12',
  'elk.spacing.nodeNode': '14',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '8',
  'elk.layered.spacing.nodeNodeBetweenLayers': '12',
  'elk.layered.spacing.edgeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '6',
};

const nodeId = (path: string): string => `#${path}`;
const parentOf = (path: string): string | undefined =>
  path ? path.replace(/\.?[^.]*$/, '') : undefined;

/** Arrows through a state's border make a chart twice the size, so those transitions are written. */
function isArrow({ source, targets: [target, ...others] }: ChartTransition): boolean {
  return (
    !!target && others.length === 0 && target !== source && parentOf(target) === parentOf(source)
  );
}

function captionOf(transition: ChartTransition): Caption {
  const { id, trigger, guard, targets } = transition;
  const named = isArrow(transition) ? [] : targets.map((path) => `→ ${path.split('.').at(-1)}`);
  return { transition: id, text: [trigger, ...(guard ? [`[${guard}]`] : []), ...named].join(' ') };
}

function sizeOf(captions: Caption[], atLeastChars = 0): { width: number; height: number } {
  const chars = captions.map(({ text }) => text.length + (/^after /.test(text) ? TIMER_CHARS : 0));
  return {
    width: Math.ceil(Math.max(atLeastChars, ...chars) * CHART.charWidth),
    height: captions.length * CHART.lineHeight,
  };
}

/** Transitions between the same two states share an arrow. */
function arrowsIn(chart: Chart, path: string): Arrow[] {
  const drawn = chart.transitions.filter((it) => isArrow(it) && parentOf(it.source) === path);
  const idOf = ({ source, targets }: ChartTransition): string => `${source}>${targets}`;
  return [...new Map(drawn.map((it) => [idOf(it), it]))].map(([id, { source, targets }]) => {
    const captions = drawn.filter((it) => idOf(it) === id).map(captionOf);
    const label = {
      text: id,
      ...sizeOf(captions),
      layoutOptions: { 'elk.edgeLabels.inline': 'true' },
    };
    return {
      id,
      captions,
      sources: [nodeId(source)],
      targets: targets.map(nodeId),
      labels: [label],
    };
  });
}

function nodeOf(chart: Chart, state: ChartState, parent?: ChartState): StateNode {
  const { path, type } = state;
  const title = path ? state.key : chart.id;
  const captions = [
    ...state.invokes.map((work) => ({ text: `↻ ${work}` })),
    ...chart.transitions.filter((it) => it.source === path && !isArrow(it)).map(captionOf),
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
    edges: arrowsIn(chart, path),
    layoutOptions: {
      ...LAYERING,
      // Regions stand side by side.
      'elk.aspectRatio': type === 'parallel' ? '4' : '1',
      'elk.padding': `[top=${height + 2},left=${INSET_PX},bottom=${INSET_PX},right=${INSET_PX}]`,
      'elk.nodeSize.constraints': 'MINIMUM_SIZE',
      'elk.nodeSize.minimum': `(${width},${height})`,
    },
  };
}

/** What ELK is asked to lay out. */
export function graphOf(chart: Chart): ChartGraph {
  return {
    id: chart.id,
    children: [nodeOf(chart, chart.root)],
    layoutOptions: {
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

function edgeOf({ sections = [], labels = [], captions }: Arrow): PlacedEdge {
  const points = sections
    .flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint])
    .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
  return { captions, points, label: boxOf(labels[0]) };
}

/** Reads ELK's answer. */
export function layoutOf(graph: ChartGraph): ChartLayout {
  const flattened = (node: StateNode): StateNode[] => [node, ...node.children.flatMap(flattened)];
  const nodes = flattened(graph.children[0]);
  const { width, height } = boxOf(graph);
  return {
    width,
    height,
    states: nodes.map((node) => ({ ...node.state, ...boxOf(node) })),
    edges: nodes.flatMap(({ edges }) => edges).map(edgeOf),
  };
}
