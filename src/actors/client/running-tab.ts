import { defaultIfEmpty, filter, type Observable, Subject, takeUntil, takeWhile } from 'rxjs';
import { type Actor, fromCallback, fromPromise } from 'xstate';
import { type TabEvent, tabMachine } from '../../machines/tab.js';
import type { TabView } from '../../model/client/view.js';
import { toWireError } from '../../model/errors.js';
import type { ChatRecord } from '../../model/record.js';
import type { ConnectionState } from '../connection.js';
import { Owners } from '../owners.js';
import { observe, rootActor } from '../runtime.js';
import { until } from '../until.js';
import type { KeptTails } from './kept-tails.js';
import { Visit, type VisitOptions } from './visit.js';

export type TabActor = Actor<typeof tabMachine>;

export interface TabActorOptions extends VisitOptions {
  id: string;
  /** Absent for a tab that shows no history, and so has no tail to draw or to give. */
  tails?: KeptTails;
}

/** Options for a tab that nobody looks at, which is there only to follow its chat. */
export const UNSEEN = { visible: false, history: 0, tails: undefined };

const owners = new Owners<RunningTab>();

/** All that asks for it runs inside `open`, which invokes the visit first. */
const visitOf = (effect: { system: object }): Visit => owners.of(effect).visit as Visit;

/** The tab machine with its effects. It follows the connection until it ends. */
export class RunningTab {
  static readonly #logic: typeof tabMachine = tabMachine.provide({
    actors: {
      visit: fromCallback((it) => owners.of(it).#begin(it.input.chat, it.sendBack)),
      readHostTail: fromPromise((it) => owners.of(it).#readHostTail(it.signal)),
      attach: fromPromise((it) => visitOf(it).attach(it.signal)),
      readOn: fromPromise((it) => visitOf(it).readOn(it.signal)),
      readOlder: fromPromise((it) => visitOf(it).readOlder(it.signal)),
      readLines: fromPromise((it) => visitOf(it).readLines(it.signal)),
      follow: fromCallback((it) => visitOf(it).follow()),
    },
    actions: {
      keepTail: (it) => owners.of(it).#giveTail('keep'),
      handTailToHost: (it) => owners.of(it).#giveTail('handToHost'),
      dropTail: (it) => owners.of(it).#options.tails?.drop(`${it.context.chat}`),
      forgetCursor: (it) => visitOf(it).forgetCursor(),
    },
  });

  readonly actor: TabActor;
  readonly #options: TabActorOptions;
  readonly #life = new AbortController();
  readonly #taken = new Subject<readonly ChatRecord[]>();
  /** Completes when the actor ends in any way. A later subscriber to the actor counts as a watcher. */
  readonly #steps = new Subject<void>();
  #visit: Visit | undefined;
  #nextAfterSeq: number | undefined;
  #visible: boolean;

  constructor(options: TabActorOptions) {
    this.#options = options;
    this.#visible = options.visible;
    const { runtime, connection, id } = options;
    this.actor = rootActor(runtime, RunningTab.#logic, {
      id: `tab:${id}`,
      input: { linked: !!connection.link },
      onEnd: () => {
        this.#visit?.end();
        this.#life.abort();
        this.#steps.complete();
      },
    });
    owners.add(this.actor, this);
    observe(this.actor, () => this.#steps.next());
    this.actor.start();
    const states = connection.states.subscribe((state) => this.#connectionChanged(state));
    this.#life.signal.addEventListener('abort', () => states.unsubscribe());
  }

  /** Aborts when the actor has ended, in any way. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  /** The stay on the chat now shown. */
  get visit(): Visit | undefined {
    return this.#visit;
  }

  send(event: TabEvent): void {
    if (!this.signal.aborted) this.actor.send(event);
  }

  /** With `afterSeq`, the tab reads all from there on, whatever its `history`. */
  select(chat: string | null, afterSeq?: number): void {
    this.#nextAfterSeq = afterSeq;
    this.send({ type: 'select', chat });
    const { state } = this.#options.connection;
    if (state.status === 'refused') this.#connectionChanged(state);
  }

  /**
   * The records that the tab takes from now on, until it is no longer live on this stretch of the
   * chat. Undefined unless they will hold all that comes of the prompt.
   */
  recordsAhead(
    chat: string | null,
    promptId: string,
  ): Observable<readonly ChatRecord[]> | undefined {
    const log = this.#visit?.log;
    const isOnLog = (): boolean => this.#view.status === 'live' && this.#visit?.log === log;
    // A transcript gives way to another log when it is adopted.
    const isTranscript = log?.detail?._meta?.statechat?.source === 'transcript';
    if (!isOnLog() || this.#view.chat !== chat || isTranscript || log?.shows(promptId)) {
      return undefined;
    }
    const left = this.#steps.pipe(
      filter(() => !isOnLog()),
      defaultIfEmpty(null),
    );
    return this.#taken.pipe(takeWhile(isOnLog), takeUntil(left));
  }

  /** Resolves once the tab is not in the midst of reading up to the chat's end, or the link is lost. */
  async caughtUp(chat: string | null): Promise<void> {
    const isDone = (): boolean => {
      const snapshot = this.actor.getSnapshot();
      const { error, heading, chat: shown } = snapshot.context.view;
      const isLive = snapshot.matches({ open: { attached: { records: 'live' } } });
      const cannotRead = !snapshot.matches('open') || !snapshot.context.linked || !!error;
      return isLive || cannotRead || (shown !== chat && !!heading);
    };
    if (!isDone()) await until(this.#steps, isDone).catch(() => {});
  }

  setVisible(visible: boolean): void {
    this.#visible = visible;
    this.#visit?.setVisible(visible);
  }

  get #view(): TabView {
    return this.actor.getSnapshot().context.view;
  }

  #connectionChanged({ status, error, link }: ConnectionState): void {
    if (this.actor.getSnapshot().context.linked !== !!link) {
      this.send({ type: link ? 'connection.opened' : 'connection.lost' });
    }
    if (status === 'refused') this.send({ type: 'connection.refused', error: toWireError(error) });
  }

  async #readHostTail(signal: AbortSignal): Promise<void> {
    const visit = this.#visit;
    if (!visit || visit.log) return;
    const tail = await this.#options.tails?.inHost(visit.chat, signal);
    if (!signal.aborted) visit.drawTail(tail);
  }

  #giveTail(how: 'keep' | 'handToHost'): void {
    const tail = this.#options.tails && this.#visit?.tail();
    if (this.#visit && tail) this.#options.tails?.[how](this.#visit.chat, tail);
  }

  #begin(chat: string, report: (event: TabEvent) => void): () => void {
    const options = { ...this.#options, visible: this.#visible, afterSeq: this.#nextAfterSeq };
    const taken = (id: string, records: readonly ChatRecord[]): void => {
      options.taken?.(id, records);
      this.#taken.next(records);
    };
    const visit = new Visit(chat, { ...options, taken }, report);
    this.#visit = visit;
    visit.drawTail(this.#options.tails?.inPage(chat));
    return () => {
      visit.end();
      if (this.#visit === visit) this.#visit = undefined;
    };
  }
}
