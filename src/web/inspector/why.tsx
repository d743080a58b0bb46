import { type ReactNode, useEffect, useState } from 'react';
import type { Diagnosis, TraceStep } from '../../client.js';
import { useSession } from '../shell/session.js';
import { useConnection } from '../shell/use-connection.js';
import { duration } from '../ui/format.js';
import { isIn, stateWords } from './history.js';
import { useMoment } from './use-moment.js';

const AWAITED: Record<string, string> = {
  journalling: 'the journal to store it',
  waitingForConnection: 'a connection to the daemon',
  preparing: 'its chat, and the prompts before it',
  sent: 'the daemon to accept it',
  adopting: 'its transcript to be adopted',
  waitingForPeer: 'the chat’s host to be reachable',
};

/** The timers that hand a prompt back. */
const DEADLINES = ['reconnectWait', 'giveUp'];

interface WhyProps {
  chat: string;
  actors: TraceStep[];
  at: number | undefined;
  onSelect(actor: string): void;
}

/** Says in words what a chat and its prompts are waiting for. */
export function Why({ chat, actors, at, onSelect }: WhyProps): ReactNode {
  const now = useMoment(at);
  const { link } = useConnection();
  const ours = actors.filter((actor) => actor.chat === chat);
  const lastStep = Math.max(0, ...ours.map(({ origin, seq }) => (origin ? 0 : seq)));
  const diagnosis = useDiagnosis(chat, lastStep);
  const undelivered = ours.filter(
    (actor) =>
      actor.machine === 'promptSend' && actor.status === 'active' && isIn(actor, 'undelivered'),
  );
  const isLive = at === undefined;

  return (
    <section className="why" aria-label="What it is waiting for">
      {undelivered.map((send) => {
        const deadlines = send.timers.filter(({ name }) => DEADLINES.includes(name));
        const left = Math.min(...deadlines.map(({ dueAt }) => dueAt)) - now;
        return (
          <button key={send.actor} type="button" onClick={() => onSelect(send.actor)}>
            A prompt is waiting for <strong>{AWAITED[stateWords(send)] ?? stateWords(send)}</strong>
            <span>{`for ${duration(now - send.since)}; it comes back unsent in ${duration(left)}`}</span>
          </button>
        );
      })}
      {isLive && diagnosis && (
        <p>
          The chat is waiting for <strong>{diagnosis.waitingFor}</strong>
          <span>
            {`for ${duration(now - diagnosis.since)}`}
            {diagnosis.agentPid !== null && `; the agent’s pid is ${diagnosis.agentPid}`}
          </span>
        </p>
      )}
      {isLive && !link && <p>With no connection, only this page’s own actors are live.</p>}
      {isLive && !!diagnosis?.stderr.length && (
        <details>
          <summary>The agent’s last output</summary>
          <pre>{diagnosis.stderr.join('\n')}</pre>
        </details>
      )}
    </section>
  );
}

/** Asks again after each step that the daemon takes for the chat. A transcript has no diagnosis. */
function useDiagnosis(chat: string, lastStep: number): Diagnosis | undefined {
  const { link } = useSession().client.connection;
  const [answer, setAnswer] = useState<{ chat: string; diagnosis?: Diagnosis }>();
  useEffect(() => {
    link?.request('_statechat/diagnose', { sessionId: chat }).then(
      (diagnosis) => setAnswer({ chat, diagnosis }),
      () => setAnswer({ chat }),
    );
  }, [link, chat, lastStep]);
  return link && answer?.chat === chat ? answer.diagnosis : undefined;
}
