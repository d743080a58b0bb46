import type { ReactNode } from 'react';
import type { TraceStep } from '../../client.js';
import { duration } from '../ui/format.js';
import { actorWords, eventWords, isIn, stateWords, timeInStates } from './history.js';
import { useMoment } from './use-moment.js';

const LONG_ID = /\b([\da-f]{8})[\da-f-]{24,}/g;

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : `${JSON.stringify(value)}`;

/** As much of the end of a state's path as fits. */
const shortened = (path: string): string => /(?:^|\.)(.{0,24}|[^.]*)$/.exec(path)?.[1] ?? path;

interface DetailsProps {
  actor: TraceStep;
  steps: TraceStep[];
  at: number | undefined;
}

/** All that a trace knows of one actor at one moment. */
export function Details({ actor, steps, at }: DetailsProps): ReactNode {
  const { type: _, ...payload } = actor.event;
  const { view: __, ...context } = actor.context;
  return (
    <aside className="details" aria-label="Actor">
      <h2 className="clip" title={actor.name}>
        {actorWords(actor)}
      </h2>
      <Times actor={actor} steps={steps} at={at} />
      <h3>Context</h3>
      <Fields values={context} />
      <h3>{actor.dropped ? 'Last event, dropped' : 'Last event'}</h3>
      <Fields
        values={{
          event: eventWords(actor),
          ...payload,
          ...(actor.effects.length > 0 && { effects: actor.effects.join(', ') }),
        }}
      />
    </aside>
  );
}

function Times({ actor, steps, at }: DetailsProps): ReactNode {
  const isActive = actor.status === 'active';
  const now = useMoment(isActive ? at : actor.at);
  const spent = [...timeInStates(steps, now)];
  const longest = Math.max(1, ...spent.map(([, ms]) => ms));
  return (
    <>
      <p>
        <strong>{stateWords(actor)}</strong>{' '}
        {isActive ? `for ${duration(now - actor.since)}` : `(${actor.status})`}
      </p>
      {actor.timers.length > 0 && (
        <>
          <h3>Timers</h3>
          <dl className="timers">
            {actor.timers.map(({ name, dueAt }) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd className="countdown">{duration(dueAt - now)}</dd>
              </div>
            ))}
          </dl>
        </>
      )}
      <h3>Time in each state</h3>
      <dl className="spent">
        {spent.map(([path, ms]) => (
          <div key={path} title={path} data-lit={isActive && isIn(actor, path)}>
            <dt className="clip">{shortened(path)}</dt>
            <dd>{duration(ms)}</dd>
            <i style={{ width: `${(100 * ms) / longest}%` }} />
          </div>
        ))}
      </dl>
    </>
  );
}

function Fields({ values }: { values: object }): ReactNode {
  return (
    <dl className="fields">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd title={textOf(value)}>{textOf(value).replace(LONG_ID, '$1…')}</dd>
        </div>
      ))}
    </dl>
  );
}
