import {
  BehaviorSubject,
  defer,
  filter,
  firstValueFrom,
  map,
  type Observable,
  of,
  Subject,
} from 'rxjs';
import { type Actor, fromCallback, fromPromise, type SnapshotFrom } from 'xstate';
import type { Dial } from '../io/dial/dial.js';
import { type ConnectionEvent, connectionMachine } from '../machines/connection.js';
import { fromWireError, hasReason, StatechatError, toWireError } from '../model/errors.js';
import { GIVE_UP_MS, RECONNECT_WAIT_MS } from '../model/limits.js';
import type { Method, ParamsOf, ResultOf, WireNotifications } from '../model/wire.js';
import { withDeadline } from './deadline.js';
import { Demand } from './demand.js';
import { Link, type Notification, type RequestOptions } from './link.js';
import { Owners } from './owners.js';
import { observe, type Runtime, rootActor } from './runtime.js';
import { until } from './until.js';

export interface ConnectionOptions {
  dial: Dial;
  runtime: Runtime;
  /** What the daemon calls this client, in a prompt's `client` for one. */
  name?: string;
  /** Names the actor, as `connection:<id>`. */
  id?: string;
  /** False for a link that cannot die in silence, such as one in memory. */
  probed?: boolean;
}

export interface ConnectionState {
  /** `connecting` is the first attempt alone. `refused` and `closed` are for good. */
  status: 'connecting' | 'open' | 'reconnecting' | 'refused' | 'closed';
  /** Set while the status is `open`. */
  link?: Link;
  /** Why there is no link. */
  error?: StatechatError;
}

export function clientClosed(): StatechatError {
  return new StatechatError('client.closed', 'The client was closed. Connect a new one.');
}

const isOver = ({ status }: ConnectionState): boolean =>
  status === 'refused' || status === 'closed';

const owners = new Owners<Connection>();

/** A link to one daemon that comes back by itself. It starts dialling at once. */
export class Connection {
  static readonly #logic = connectionMachine.provide({
    actors: {
      link: fromCallback((it): (() => void) => owners.of(it).#holdLink(it.sendBack)),
      signOfLife: fromPromise((it): Promise<void> => owners.of(it).#signOfLife()),
    },
  });

  readonly actor: Actor<typeof connectionMachine>;
  readonly #options: ConnectionOptions;
  readonly #states = new BehaviorSubject<ConnectionState>({ status: 'connecting' });
  readonly #notifications = new Subject<Notification>();
  readonly #urgency = new Demand((urgent) => this.#send({ type: 'urgency.changed', urgent }));
  #link: Link | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.actor = rootActor(options.runtime, Connection.#logic, {
      id: `connection:${options.id ?? options.name ?? 'client'}`,
      input: { probed: options.probed ?? true },
      onEnd: () => this.#end(),
    });
    owners.add(this.actor, this);
    observe(this.actor, (snapshot) => this.#publish(snapshot));
    this.actor.start();
  }

  get state(): ConnectionState {
    return this.#states.value;
  }

  /** The state now, then each change. It completes after `refused` or `closed`. */
  get states(): Observable<ConnectionState> {
    // A subject that has completed would tell a late subscriber nothing.
    return defer(() => (isOver(this.state) ? of(this.state) : this.#states));
  }

  /** The link, if one is open now. */
  get link(): Link | undefined {
    return this.state.link;
  }

  /** The notifications of every link, in order. */
  get notifications(): Observable<Notification> {
    return this.#notifications;
  }

  /** The params of one kind of notification. */
  on<N extends keyof WireNotifications>(method: N): Observable<WireNotifications[N]> {
    return this.#notifications.pipe(
      filter((notification) => notification.method === method),
      map(({ params }) => params as WireNotifications[N]),
    );
  }

  /** The outcome of the first attempt: its link, or why it failed. */
  opened({ signal }: RequestOptions = {}): Promise<Link> {
    return this.#linkWhen(({ status }) => status !== 'connecting', signal);
  }

  /** The open link, or the next one. Rejects with `connection.unavailable` after 30 s of none. */
  async ready({ signal }: RequestOptions = {}): Promise<Link> {
    if (this.link) return this.link;
    const { clock } = this.#options.runtime;
    const late = (): StatechatError => this.#unavailable();
    const isOpen = ({ status }: ConnectionState): boolean => status === 'open';
    const wait = (either: AbortSignal): Promise<Link> => this.#linkWhen(isOpen, either);
    const relax = this.hurry();
    return withDeadline(clock, RECONNECT_WAIT_MS, late, wait, signal).finally(relax);
  }

  /** Sends once there is a link, and never twice: `connection.lost` means that it may have run. */
  async request<M extends Method>(
    method: M,
    params: ParamsOf<M>,
    options?: RequestOptions,
  ): Promise<ResultOf<M>> {
    return (this.link ?? (await this.ready(options))).request(method, params, options);
  }

  /** Runs requests that are safe to repeat, again on the next link if theirs is lost. */
  async untilAnswered<T>(
    ask: (link: Link) => Promise<T>,
    { signal, repeatOn }: RequestOptions & { repeatOn?(link: Link): boolean } = {},
  ): Promise<T> {
    const { clock } = this.#options.runtime;
    const deadline = clock.now() + GIVE_UP_MS;
    for (;;) {
      const link = await this.ready({ signal });
      try {
        return await ask(link);
      } catch (error) {
        const wasLost = link.signal.aborted && hasReason(error, 'connection.lost');
        if (!wasLost || repeatOn?.(link) === false || clock.now() > deadline) throw error;
      }
    }
  }

  /** Makes retries frequent until the function that it returns is called, once. */
  hurry(): () => void {
    return this.#urgency.hold();
  }

  close(): void {
    this.#send({ type: 'close' });
  }

  #send(event: ConnectionEvent): void {
    if (!isOver(this.state)) this.actor.send(event);
  }

  async #linkWhen(done: (state: ConnectionState) => boolean, signal?: AbortSignal): Promise<Link> {
    await until(this.states, (it) => done(it) || isOver(it), signal);
    if (this.link) return this.link;
    throw this.state.error;
  }

  #unavailable(): StatechatError {
    const cause = this.state.error;
    const message = `There was no connection for ${RECONNECT_WAIT_MS / 1000} s. ${cause?.message ?? ''}`;
    return new StatechatError('connection.unavailable', message.trim(), { cause });
  }

  #holdLink(report: (event: ConnectionEvent) => void): () => void {
    const { dial, name = 'statechat' } = this.#options;
    const attempt = new AbortController();
    const lost = (error: unknown): void => report({ type: 'link.lost', error: toWireError(error) });
    const open = async (): Promise<void> => {
      const channel = await dial(attempt.signal);
      if (attempt.signal.aborted) return channel.close();
      const link = new Link(channel, { lost, notified: (it) => this.#notifications.next(it) });
      this.#link = link;
      report({ type: 'link.dialled' });
      await link.greet(name);
      report({ type: 'link.greeted' });
    };
    open().catch(lost);
    return () => {
      attempt.abort();
      this.#link?.close();
      this.#link = undefined;
    };
  }

  async #signOfLife(): Promise<void> {
    this.#link?.probe();
    if (this.#link) await firstValueFrom(this.#link.heard);
  }

  #publish(snapshot: SnapshotFrom<typeof connectionMachine>): void {
    const { error } = snapshot.context;
    if (snapshot.matches({ linking: 'open' })) {
      if (this.link !== this.#link) this.#states.next({ status: 'open', link: this.#link });
    } else if (error && snapshot.matches('refused')) {
      this.#states.next({ status: 'refused', error: fromWireError(error) });
    } else if (error && snapshot.matches('backingOff')) {
      this.#states.next({ status: 'reconnecting', error: fromWireError(error) });
    }
  }

  #end(): void {
    this.#link?.close();
    if (!isOver(this.state)) this.#states.next({ status: 'closed', error: clientClosed() });
    this.#states.complete();
    this.#notifications.complete();
  }
}
