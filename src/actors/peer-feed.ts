import { distinctUntilChanged, map, Observable, Subject, Subscription, skip } from 'rxjs';
import { type Actor, fromPromise } from 'xstate';
import { type FeedInterest, type PeerFeedEvent, peerFeedMachine } from '../machines/peer-feed.js';
import { fromWireError } from '../model/errors.js';
import { type ChatRecord, isRecord } from '../model/record.js';
import type { ChatDetail } from '../model/summary.js';
import { Owners } from './owners.js';
import type { PeerLink } from './peer-link.js';
import { observe, type Runtime, rootActor, sendIfActive } from './runtime.js';
import { until } from './until.js';

export interface Attached {
  detail: ChatDetail;
  epoch: string;
}

export interface PeerFeedOptions {
  runtime: Runtime;
  link: PeerLink;
  chat: string;
  /** That of the follower who is about to join. With `none`, the feed only detaches. */
  interest: FeedInterest;
  attach(visible: boolean, signal: AbortSignal): Promise<Attached>;
  detach(signal: AbortSignal): Promise<void>;
  /** Called before the followers are told, so that any who come next get a new feed. */
  onEnd(): void;
}

export interface FeedBatch {
  epoch: string;
  records: ChatRecord[];
  afterGap?: true;
}

const owners = new Owners<PeerFeed>();

/** The live records of one chat at a peer, for all its followers here. */
export class PeerFeed {
  static readonly #logic = peerFeedMachine.provide({
    actors: {
      attach: fromPromise(
        (it): Promise<void> => owners.of(it).#attach(it.input.visible, it.signal),
      ),
      detach: fromPromise((it): Promise<void> => owners.of(it).#options.detach(it.signal)),
    },
    actions: {
      passOn: (it): void => owners.of(it).#publish(),
      announceGap: (it): void => owners.of(it).#publish(true),
    },
  });

  readonly #options: PeerFeedOptions;
  readonly #actor: Actor<typeof peerFeedMachine>;
  readonly #batches = new Subject<FeedBatch>();
  readonly #steps = new Subject<void>();
  readonly #followers = new Set<{ visible: boolean }>();
  readonly #held = new Subscription();
  /** The answer to the latest attach. */
  #attached: Attached | undefined;
  readonly #arrived: ChatRecord[] = [];

  constructor(options: PeerFeedOptions) {
    const { runtime, link, chat, interest } = options;
    this.#options = options;
    this.#held.add(link.use());
    this.#actor = rootActor(runtime, PeerFeed.#logic, {
      id: `peerFeed:${chat}`,
      input: { chat, interest, beginsLinked: !!link.state.link },
      onEnd: (error) => this.#end(error),
    });
    owners.add(this.#actor, this);
    observe(this.#actor, () => this.#steps.next());
    const links = link.states.pipe(
      map((state) => state.link),
      distinctUntilChanged(),
      skip(1),
    );
    this.#held.add(links.subscribe((it) => this.send({ type: it ? 'link.opened' : 'link.lost' })));
    this.#actor.start();
  }

  send(event: PeerFeedEvent): void {
    sendIfActive(this.#actor, event);
  }

  /** Completes if the chat is gone. */
  follow(visible: boolean): Observable<FeedBatch> {
    return new Observable((subscriber) => {
      const follower = { visible };
      subscriber.add(this.#batches.subscribe(subscriber));
      this.#changeFollowers(() => this.#followers.add(follower));
      return () => this.#changeFollowers(() => this.#followers.delete(follower));
    });
  }

  /** Resolves once live records flow; with the chat's detail, if that has only just come. */
  async ready(): Promise<ChatDetail | undefined> {
    const { signal } = await this.#options.link.open();
    const isSettled = (): boolean =>
      this.#actor.getSnapshot().matches({ open: { attachment: { linked: 'settled' } } });
    if (isSettled()) return undefined;
    // If the feed or its link ends first, the caller's own request will meet the reason.
    return until(this.#steps, isSettled, signal).then(
      () => this.#attached?.detail,
      () => undefined,
    );
  }

  take(record: unknown): void {
    if (isRecord(record) && this.#arrived.push(record) === 1) queueMicrotask(() => this.flush());
  }

  flush(): void {
    if (this.#actor.getSnapshot().matches({ open: { records: 'flowing' } })) this.#publish();
  }

  #publish(afterGap?: true): void {
    if (this.#arrived.length === 0 && !afterGap) return;
    const epoch = this.#attached?.epoch ?? '';
    this.#batches.next({ epoch, records: this.#arrived.splice(0), afterGap });
  }

  #interest(): FeedInterest {
    if (this.#followers.size === 0) return 'none';
    return [...this.#followers].some((it) => it.visible) ? 'visible' : 'hidden';
  }

  #changeFollowers(change: () => void): void {
    const before = this.#interest();
    change();
    const interest = this.#interest();
    if (interest !== before) this.send({ type: 'interest.changed', interest });
  }

  async #attach(visible: boolean, signal: AbortSignal): Promise<void> {
    const attached = await this.#options.attach(visible, signal);
    signal.throwIfAborted();
    this.#attached = attached;
  }

  #end(thrown?: unknown): void {
    const { error } = this.#actor.getSnapshot().context;
    this.#held.unsubscribe();
    this.#options.onEnd();
    this.#steps.complete();
    if (thrown ?? error) this.#batches.error(error ? fromWireError(error) : thrown);
    else this.#batches.complete();
  }
}
