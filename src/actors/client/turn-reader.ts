import { exhaustMap, filter } from 'rxjs';
import { type Actor, fromCallback, fromPromise } from 'xstate';
import {
  type TurnReaderEvent,
  type TurnReaderInput,
  turnReaderMachine,
} from '../../machines/turn-reader.js';
import { OUTCOME_UNSEEN } from '../../model/client/send-errors.js';
import { fromWireError, toWireError } from '../../model/errors.js';
import type { ChatRecord } from '../../model/record.js';
import type { Link } from '../link.js';
import { Owners } from '../owners.js';
import { observe, rootActor, sendIfActive } from '../runtime.js';
import { seqBeforeTurn } from './chat-requests.js';
import { RunningTab, UNSEEN } from './running-tab.js';
import type { VisitOptions } from './visit.js';

export interface TurnReaderOptions extends TurnReaderInput {
  page: Pick<VisitOptions, 'runtime' | 'connection' | 'news'>;
  /** Called with each of the chat's records once, in order. */
  take(records: readonly ChatRecord[]): void;
  /** Called when it has caught up, fallen behind or failed. */
  changed(): void;
}

const owners = new Owners<TurnReader>();

/** Follows a chat from the start of one turn, or from a seq in it, until it is closed. */
export class TurnReader {
  static readonly #logic: typeof turnReaderMachine = turnReaderMachine.provide({
    actors: {
      findStart: fromPromise((it) => owners.of(it).#findStart(it.signal)),
      tab: fromCallback((it) => owners.of(it).#follow(it.input.afterSeq, it.sendBack)),
    },
  });

  readonly #options: TurnReaderOptions;
  readonly #actor: Actor<typeof turnReaderMachine>;
  readonly #life = new AbortController();

  constructor(options: TurnReaderOptions) {
    const { page, chat, promptId, afterSeq, changed } = options;
    this.#options = options;
    this.#actor = rootActor(page.runtime, TurnReader.#logic, {
      id: `turnReader:${promptId}`,
      input: { chat, promptId, afterSeq },
      onEnd: () => {
        this.#life.abort();
        changed();
      },
    });
    owners.add(this.#actor, this);
    observe(this.#actor, changed);
    this.#actor.start();
  }

  /** Whether it has read all that the chat holds so far. */
  get isLive(): boolean {
    return this.#actor.getSnapshot().matches({ reading: { touch: 'live' } });
  }

  throwIfFailed(): void {
    const { status, error, context } = this.#actor.getSnapshot();
    if (status === 'error') throw error;
    if (context.error) throw fromWireError(context.error);
  }

  close(): void {
    sendIfActive(this.#actor, { type: 'close' });
  }

  #findStart(signal: AbortSignal): Promise<number> {
    const { page, chat, promptId } = this.#options;
    const find = (link: Link): Promise<number> => seqBeforeTurn(link, chat, promptId, signal);
    return page.connection.untilAnswered(find, { signal });
  }

  /** The machine leaves this only as it ends, which is when all here is released. */
  #follow(afterSeq: number, report: (event: TurnReaderEvent) => void): void {
    const { page, chat, promptId, take } = this.#options;
    const { connection } = page;
    const { signal } = this.#life;
    const fail = (error: unknown): void =>
      report({ type: 'tab.failed', error: toWireError(error) });
    const taken = (_chat: string, records: readonly ChatRecord[]): void => take(records);
    const reset = (): void => report({ type: 'tab.failed', error: OUTCOME_UNSEEN.logReplaced });
    const tab = new RunningTab({ ...page, ...UNSEEN, id: `turn-${promptId}`, taken, reset });
    tab.actor.subscribe({
      next: (snapshot) => {
        const { error, view } = snapshot.context;
        const isLive = view.status === 'live';
        if (error && snapshot.matches('failed')) report({ type: 'tab.failed', error });
        else if (isLive !== this.isLive) report({ type: isLive ? 'tab.live' : 'tab.behind' });
      },
      error: fail,
    });
    // A tab would wait for a link for ever, and without hurrying it.
    const outages = connection.states
      .pipe(
        filter(({ link }) => !link),
        exhaustMap(() => connection.ready({ signal })),
      )
      .subscribe({ error: fail });
    signal.addEventListener('abort', () => {
      outages.unsubscribe();
      tab.send({ type: 'close' });
    });
    tab.select(chat, afterSeq);
  }
}
