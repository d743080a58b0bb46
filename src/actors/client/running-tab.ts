import { type Actor, fromCallback, fromPromise } from 'xstate';
import { type TabEvent, tabMachine } from '../../machines/tab.js';
import type { KeptTail } from '../../model/client/kept-tail.js';
import { toWireError } from '../../model/errors.js';
import type { ConnectionState } from '../connection.js';
import { type Runtime, rootActor } from '../runtime.js';
import type { KeptTails } from './kept-tails.js';
import { Visit, type VisitOptions } from './visit.js';

export type TabActor = Actor<typeof tabMachine>;

export interface TabActorOptions extends VisitOptions {
  id: string;
  runtime: Runtime;
  /** Absent for a tab that shows no history, and so has no tail to draw or to give. */
  tails?: KeptTails;
}

/** Options for a tab that nobody looks at, which is there only to follow its chat. */
export const UNSEEN = { visible: false, history: 0, tails: undefined };

/** The tab machine with its effects. It follows the connection until it ends. */
export class RunningTab {
  readonly actor: TabActor;
  readonly #options: TabActorOptions;
  readonly #life = new AbortController();
  #visit: Visit | undefined;
  #nextAfterSeq: number | undefined;
  #visible: boolean;

  constructor(options: TabActorOptions) {
    this.#options = options;
    this.#visible = options.visible;
    const { runtime, connection, id } = options;
    this.actor = rootActor(runtime, this.#logic(), {
      id: `tab:${id}`,
      input: { linked: !!connection.link },
      onEnd: () => {
        this.#visit?.end();
        this.#life.abort();
      },
    }).start();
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

  setVisible(visible: boolean): void {
    this.#visible = visible;
    this.#visit?.setVisible(visible);
  }

  #connectionChanged({ status, error, link }: ConnectionState): void {
    if (this.actor.getSnapshot().context.linked !== !!link) {
      this.send({ type: link ? 'connection.opened' : 'connection.lost' });
    }
    if (status === 'refused') this.send({ type: 'connection.refused', error: toWireError(error) });
  }

  #logic() {
    const { tails } = this.#options;
    const read = <T>(work: (visit: Visit, signal: AbortSignal) => Promise<T>) =>
      fromPromise<T>(({ signal }) => work(this.#visit as Visit, signal));
    const withTail = (use: (chat: string, tail: KeptTail) => void) => (): void => {
      const tail = this.#visit?.tail();
      if (this.#visit && tail) use(this.#visit.chat, tail);
    };
    return tabMachine.provide({
      actors: {
        visit: fromCallback(({ input, sendBack }) => this.#begin(input.chat, sendBack)),
        readHostTail: read(async (visit, signal) => {
          const tail = visit.log ? undefined : await tails?.inHost(visit.chat, signal);
          if (!signal.aborted) visit.drawTail(tail);
        }),
        attach: read((visit, signal) => visit.attach(signal)),
        readOn: read((visit, signal) => visit.readOn(signal)),
        readOlder: read((visit, signal) => visit.readOlder(signal)),
        readLines: read((visit, signal) => visit.readLines(signal)),
        follow: fromCallback(() => this.#visit?.follow()),
      },
      actions: {
        keepTail: withTail((chat, tail) => tails?.keep(chat, tail)),
        handTailToHost: withTail((chat, tail) => tails?.handToHost(chat, tail)),
        dropTail: ({ context }) => tails?.drop(`${context.chat}`),
        forgetCursor: () => this.#visit?.forgetCursor(),
      },
    });
  }

  #begin(chat: string, report: (event: TabEvent) => void): () => void {
    const options = { ...this.#options, visible: this.#visible, afterSeq: this.#nextAfterSeq };
    const visit = new Visit(chat, options, report);
    this.#visit = visit;
    visit.drawTail(this.#options.tails?.inPage(chat));
    return () => {
      visit.end();
      if (this.#visit === visit) this.#visit = undefined;
    };
  }
}
