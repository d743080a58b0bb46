import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type KeyboardEvent,
  type ReactNode,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { TraceStep } from '../../client.js';
import { counted, duration } from '../ui/format.js';
import { actorsAfter, actorWords, type Entry, eventWords, stateWords } from './history.js';

const ROW_PX = 22;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

const rowSize = (): number => ROW_PX;

function timeOf(at: number): string {
  const date = new Date(at);
  return `${date.toTimeString().slice(0, 8)}.${`${date.getMilliseconds()}`.padStart(3, '0')}`;
}

interface TimelineProps {
  entries: Entry[];
  cursor: TraceStep | undefined;
  /** The selected actor. */
  selected: string | undefined;
  onScrub(step: TraceStep): void;
}

/** Every event in order. Choosing one pauses the inspector at the moment after it. */
export function Timeline({ entries: all, cursor, selected, onScrub }: TimelineProps): ReactNode {
  const [only, setOnly] = useState(false);
  const scope = only ? selected : undefined;
  const entries = useMemo(
    () => (scope ? all.filter(({ step }) => step.actor === scope) : all),
    [all, scope],
  );
  const actors = useMemo(() => actorsAfter(all.map(({ step }) => step)), [all]);
  const found = entries.findIndex(({ step }) => step === cursor);
  const place = found < 0 ? entries.length - 1 : found;
  const dropped = entries.filter(({ step }) => step.dropped).length;

  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: entries.length,
    estimateSize: rowSize,
    getScrollElement: () => scroller.current,
    anchorTo: 'end',
    followOnAppend: true,
    scrollEndThreshold: ROW_PX,
    overscan: 4,
  });
  useLayoutEffect(
    () => (found < 0 ? rows.scrollToEnd() : rows.scrollToIndex(found)),
    [rows, found, scope],
  );

  const goTo = (index: number): void => {
    const entry = entries[Math.max(0, Math.min(index, entries.length - 1))];
    if (entry) onScrub(entry.step);
  };
  const keyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    goTo(place + step);
  };

  return (
    <section className="timeline" aria-label="Timeline">
      <div className="timeline-bar">
        <span>{`${counted(entries.length, 'event')}, ${dropped} dropped`}</span>
        <input
          type="range"
          aria-label="Scrub"
          min={0}
          max={entries.length - 1}
          value={place}
          onChange={({ target }) => goTo(target.valueAsNumber)}
        />
        <label className="check">
          <input
            type="checkbox"
            checked={only}
            onChange={({ target }) => setOnly(target.checked)}
          />
          Only this actor
        </label>
      </div>
      <div
        ref={scroller}
        className="events"
        role="listbox"
        aria-label="Events"
        aria-activedescendant={`event-${place}`}
        tabIndex={0}
        onKeyDown={keyDown}
      >
        <div style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const { step, before } = entries[index] as Entry;
            const sender = actors.get(step.from ?? '');
            const hasLeft =
              before &&
              before.state !== step.state &&
              JSON.stringify(before.state) !== JSON.stringify(step.state);
            return (
              <button
                key={index}
                id={`event-${index}`}
                type="button"
                role="option"
                tabIndex={-1}
                className="placed event"
                style={{ top: start, height: ROW_PX }}
                aria-selected={index === found}
                data-own={step.actor === selected}
                data-later={index > place}
                data-dropped={step.dropped}
                onClick={() => {
                  onScrub(step);
                  scroller.current?.focus();
                }}
              >
                <time>{timeOf(step.at)}</time>
                <span className="clip who">
                  {sender && `${sender.machine} → `}
                  {actorWords(step)}
                </span>
                <span className="clip what">{eventWords(step)}</span>
                <span className="clip change">
                  {step.dropped && <span className="tag pending">dropped</span>}
                  {step.status === 'error' && <span className="tag bad">threw</span>}
                  {hasLeft && `${stateWords(before)} (${duration(step.at - before.since)}) → `}
                  {(hasLeft || !before) && <strong>{stateWords(step)}</strong>}
                </span>
                <span className="clip effects">{step.effects.join(', ')}</span>
              </button>
            );
          })}
        </div>
      </div>
    </section>
  );
}
