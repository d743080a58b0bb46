/** Sizes in pixels that the build's layout and the page's drawing must agree on. */
export const CHART = {
  /** Of a monospaced font at this size, which is why text can be measured without a browser. */
  fontSize: 11,
  charWidth: 6.7,
  lineHeight: 15,
  titleHeight: 24,
  padding: 8,
} as const;

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** A line of text, and the transition that it describes, if any. */
export interface Caption {
  text: string;
  transition?: string;
}

export interface PlacedState extends Box {
  path: string;
  title: string;
  type: 'atomic' | 'compound' | 'parallel' | 'final' | 'history';
  /** Whether its parent begins with it. */
  initial: boolean;
  /** Its invoked work, and the events that it handles without leaving. */
  captions: Caption[];
}

/** All the transitions from one state to another. */
export interface PlacedEdge {
  points: Point[];
  label: Box;
  captions: Caption[];
}

/** A statechart, ready to draw. States come before those inside them. */
export interface ChartLayout {
  width: number;
  height: number;
  states: PlacedState[];
  edges: PlacedEdge[];
}
