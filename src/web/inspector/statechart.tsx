import layouts from 'statechat:chart-layouts';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { TraceStep } from '../../client.js';
import { leavesOf } from '../../machines/index.js';
import { EmptyState } from '../ui/empty-state.js';
import { duration } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { type Caption, CHART, type Point } from './chart-layout.js';
import { actorWords, isIn } from './history.js';
import { useMoment } from './use-moment.js';

const ZOOM_STEP = 1.25;
const ZOOM = { least: 0.3, most: 2, leastAtFirst: 0.85 };
const MARGIN_PX = 16;
const BASELINE_PX = 11;

interface StatechartProps {
  actor: TraceStep;
  /** All of its steps so far. */
  steps: TraceStep[];
  at: number | undefined;
}

/** A machine, with the actor's states lit, its last transitions marked and its timers running. */
export function Statechart({ actor, steps, at }: StatechartProps): ReactNode {
  const layout = Object.hasOwn(layouts, actor.machine) ? layouts[actor.machine] : undefined;
  const now = useMoment(actor.timers.length > 0 ? at : actor.at);
  const [zoom, setZoom] = useState(1);
  const canvas = useRef<HTMLDivElement>(null);
  const leaves = leavesOf(actor.state).join();

  const zoomTo = (wanted: number): void =>
    setZoom(Math.min(Math.max(wanted, ZOOM.least), ZOOM.most));
  const fitting = (side: 'width' | 'height'): number =>
    ((canvas.current?.getBoundingClientRect()[side] ?? 0) - 2 * MARGIN_PX) / (layout?.[side] ?? 1);
  useLayoutEffect(() => zoomTo(Math.min(1, Math.max(ZOOM.leastAtFirst, fitting('width')))), []);
  // The active state is kept in sight.
  useLayoutEffect(() => {
    const view = canvas.current;
    const lit = [...(view?.querySelectorAll('[data-lit=leaf]') ?? [])].map((it) =>
      it.getBoundingClientRect(),
    );
    if (!view || lit.length === 0) return;
    const frame = view.getBoundingClientRect();
    const offset = (from: 'left' | 'top', to: 'right' | 'bottom'): number => {
      const [start, end] = [
        Math.min(...lit.map((it) => it[from])),
        Math.max(...lit.map((it) => it[to])),
      ];
      const isInSight = start >= frame[from] && end <= frame[to];
      return isInSight
        ? 0
        : Math.min((start + end - frame[from] - frame[to]) / 2, start - frame[from] - MARGIN_PX);
    };
    view.scrollBy(offset('left', 'right'), offset('top', 'bottom'));
  }, [leaves, zoom]);

  if (!layout) {
    return (
      <EmptyState title="No chart">
        This version of statechat has no {actor.machine} machine.
      </EmptyState>
    );
  }

  const last = steps.findLast(({ transitions }) => transitions.length > 0)?.transitions ?? [];
  const wasTaken = ({ transition = '' }: Caption): boolean => last.includes(transition);
  const lines = (captions: Caption[], { x, y }: Point): ReactNode =>
    captions.map((caption, line) => {
      const [, source = '', delay] = /^\*?(.*): after (\S+)$/.exec(caption.transition ?? '') ?? [];
      const timer = isIn(actor, source) && actor.timers.find(({ name }) => name === delay);
      return (
        <text
          key={caption.transition ?? caption.text}
          x={x}
          y={y + line * CHART.lineHeight + BASELINE_PX}
          data-taken={wasTaken(caption)}
        >
          {caption.text}
          {timer && <tspan className="countdown">{` ${duration(timer.dueAt - now)}`}</tspan>}
        </text>
      );
    });
  const litAs = (path: string): string | undefined =>
    leavesOf(actor.state).includes(path) ? 'leaf' : isIn(actor, path) ? 'above' : undefined;

  return (
    <section className="statechart" aria-label="Statechart">
      <div ref={canvas} className="canvas">
        <svg
          role="img"
          aria-label={`${actorWords(actor)}, in ${leaves}`}
          viewBox={`0 0 ${layout.width} ${layout.height}`}
          width={layout.width * zoom}
          height={layout.height * zoom}
          fontSize={CHART.fontSize}
        >
          {['plain', 'taken'].map((kind) => (
            <marker
              key={kind}
              id={`arrow-${kind}`}
              markerUnits="userSpaceOnUse"
              markerWidth="8"
              markerHeight="8"
              refX="7"
              refY="4"
              orient="auto"
            >
              <path d="M0 .5 7 4 0 7.5z" />
            </marker>
          ))}
          {layout.states.map(({ path, title, type, initial, captions, x, y, width, height }) => (
            <g
              key={path}
              className="state"
              data-path={path}
              data-type={type}
              data-lit={litAs(path)}
            >
              <rect x={x} y={y} width={width} height={height} rx={type === 'final' ? 12 : 5} />
              <text className="name" x={x + CHART.padding} y={y + 16}>
                {initial ? `▸ ${title}` : title}
              </text>
              {lines(captions, { x: x + CHART.padding, y: y + CHART.titleHeight - 2 })}
            </g>
          ))}
          {layout.edges.map(({ points, captions }) => (
            <polyline
              key={`${captions[0]?.transition} ${points.at(-1)?.x}`}
              points={points.map(({ x, y }) => `${x},${y}`).join(' ')}
              data-taken={captions.some(wasTaken)}
              markerEnd={`url(#arrow-${captions.some(wasTaken) ? 'taken' : 'plain'})`}
            />
          ))}
          {layout.edges.map(({ label, captions }) => (
            <g key={`${label.x} ${label.y}`} className="label">
              <rect {...label} rx={3} />
              {lines(captions, { x: label.x + label.width / 2, y: label.y })}
            </g>
          ))}
        </svg>
      </div>
      <div className="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomTo(zoom / ZOOM_STEP)} />
        <button
          type="button"
          className="button quiet"
          onClick={() => zoomTo(Math.min(1, fitting('width'), fitting('height')))}
        >
          Fit
        </button>
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomTo(zoom * ZOOM_STEP)} />
      </div>
    </section>
  );
}
