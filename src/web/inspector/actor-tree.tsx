import { Fragment, type ReactNode } from 'react';
import type { TraceStep } from '../../client.js';
import { counted } from '../ui/format.js';
import { actorWords, stateWords } from './history.js';
import { THIS_PAGE } from './live-trace.js';

const MOST_ENDED = 6;
const MOST_ROOTS = 200;

interface ActorTreeProps {
  actors: Map<string, TraceStep>;
  selected: TraceStep | undefined;
  onSelect(actor: string): void;
}

/** The living actors of each process, and the last few that ended. */
export function ActorTree({ actors, selected, onSelect }: ActorTreeProps): ReactNode {
  const all = [...actors.values()];
  const ended = all.filter(({ status }) => status !== 'active').sort((a, b) => b.at - a.at);
  const lately = new Set([selected, ...ended.slice(0, MOST_ENDED)]);
  const shown = new Set(all.filter((actor) => actor.status === 'active' || lately.has(actor)));
  const parentOf = (actor: TraceStep): TraceStep | undefined => {
    const parent = actors.get(actor.parent ?? '');
    return parent && shown.has(parent) ? parent : undefined;
  };
  const roots = [...shown].filter((actor) => !parentOf(actor));
  const children = [...shown].filter(parentOf);
  const origins = [...new Set(roots.map(({ origin = '' }) => origin))].sort();

  const branch = (actor: TraceStep): ReactNode => (
    <li key={actor.actor}>
      <button
        type="button"
        aria-current={actor === selected}
        data-status={actor.status}
        title={actor.name}
        onClick={() => onSelect(actor.actor)}
      >
        <span className="clip">{actorWords(actor)}</span>
        <span className="clip state">{actor.status === 'error' ? 'threw' : stateWords(actor)}</span>
      </button>
      <ul>{children.filter((child) => child.parent === actor.actor).map(branch)}</ul>
    </li>
  );

  return (
    <nav className="actor-tree" aria-label="Actors">
      {origins.map((origin) => {
        const own = roots.filter((actor) => (actor.origin ?? '') === origin);
        return (
          <Fragment key={origin}>
            <h2>{origin === THIS_PAGE ? 'This page' : origin || 'Daemon'}</h2>
            <ul>{own.slice(0, MOST_ROOTS).map(branch)}</ul>
            {own.length > MOST_ROOTS && (
              <p>{counted(own.length - MOST_ROOTS, 'more actor')}: choose a chat.</p>
            )}
          </Fragment>
        );
      })}
    </nav>
  );
}
