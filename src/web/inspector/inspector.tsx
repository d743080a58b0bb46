import { type ReactNode, useMemo, useState } from 'react';
import { type Trace, type TraceStep, traceOfChat } from '../../client.js';
import { useSession } from '../shell/session.js';
import { EmptyState } from '../ui/empty-state.js';
import { useStoreByFrame } from '../ui/store.js';
import { ActorTree } from './actor-tree.js';
import { Details } from './details.js';
import { actorsAfter, entriesOf, isIn } from './history.js';
import { LiveTrace } from './live-trace.js';
import { Statechart } from './statechart.js';
import { Timeline } from './timeline.js';
import { Toolbar } from './toolbar.js';
import { Why } from './why.js';

/** A trace that stands still: the live one as it was when paused, or one from a file. */
export interface Still {
  trace: Trace;
  fileName?: string;
  /** The step that the timeline is on. With none, it is at the end. */
  cursor?: TraceStep;
}

/** From the most likely to be holding a prompt up. */
const SUSPECTS: ((actor: TraceStep) => boolean)[] = [
  (actor) => actor.machine === 'promptSend' && isIn(actor, 'undelivered'),
  (actor) => actor.machine === 'agent' && !isIn(actor, 'alive.busy') && !isIn(actor, 'alive.idle'),
  (actor) => actor.machine === 'chat' || actor.machine === 'tailer',
  (actor) => actor.chat !== undefined,
];

function firstSuspect(actors: TraceStep[]): TraceStep | undefined {
  const alive = actors.filter(({ status }) => status === 'active');
  return SUSPECTS.map((suspect) => alive.find(suspect)).find(Boolean) ?? alive[0] ?? actors[0];
}

export function Inspector({ chat }: { chat: string | null }): ReactNode {
  const { client } = useSession();
  const [source] = useState(() => new LiveTrace(client));
  const [still, setStill] = useState<Still>();
  const [chosen, setChosen] = useState<string>();
  const live = useStoreByFrame(source, !still);
  const whole = still?.trace ?? live;

  const trace = useMemo(() => (chat ? traceOfChat(whole, chat) : whole), [whole, chat]);
  const entries = useMemo(() => entriesOf(trace), [trace]);
  const cursor = still?.cursor && trace.steps.includes(still.cursor) ? still.cursor : undefined;
  const taken = useMemo(
    () => [
      ...trace.checkpoints,
      ...trace.steps.slice(0, cursor && trace.steps.indexOf(cursor) + 1),
    ],
    [trace, cursor],
  );
  const actors = useMemo(() => actorsAfter(taken), [taken]);
  const selected = actors.get(chosen ?? '') ?? firstSuspect([...actors.values()]);
  const ownSteps = taken.filter(({ actor }) => actor === selected?.actor);
  /** The moment that is shown, unless that is now. */
  const at = still && (cursor?.at ?? still.trace.savedAt);

  const pause = (): Still => still ?? { trace: { ...live, savedAt: Date.now() } };

  return (
    <main className="inspector">
      <Toolbar
        chat={chat}
        whole={whole}
        trace={trace}
        still={still}
        onPause={() => setStill(pause())}
        onStill={setStill}
      />
      {chat && <Why chat={chat} actors={[...actors.values()]} at={at} onSelect={setChosen} />}
      <ActorTree actors={actors} selected={selected} onSelect={setChosen} />
      {selected ? (
        <>
          <Statechart key={selected.machine} actor={selected} steps={ownSteps} at={at} />
          <Details actor={selected} steps={ownSteps} at={at} />
        </>
      ) : (
        <EmptyState title="No actors here">Choose another chat, or a later step.</EmptyState>
      )}
      <Timeline
        entries={entries}
        cursor={cursor}
        selected={selected?.actor}
        onScrub={(step) => {
          setStill({ ...pause(), cursor: step });
          setChosen(step.actor);
        }}
      />
    </main>
  );
}
