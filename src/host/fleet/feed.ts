import pLimit from 'p-limit';
import { distinctUntilChanged, map, Observable, Subject, Subscription } from 'rxjs';
import { hasReason } from '../../model/errors.js';
import { isRecord } from '../../model/fleet/mirrored.js';
import type { ChatRecord } from '../../model/record.js';
import type { ChatDetail } from '../../model/summary.js';
import type { LiveBatch } from '../hub/source.js';
import { epochOf, type Upstream } from './upstream.js';

/** One attach at a peer, which every follower of that chat here shares. */
export class Feed {
  readonly #upstream: Upstream;
  readonly #sessionId: string;
  readonly #onUnused: () => void;
  readonly #batches = new Subject<LiveBatch>();
  readonly #followers = new Set<{ visible: boolean }>();
  readonly #held = new Subscription();
  /** A daemon runs requests concurrently, so a detach could overtake the attach after it. */
  readonly #inOrder = pLimit(1);
  #attaching: Promise<ChatDetail | undefined> | undefined;
  /** Unknown from a gap until the attach after it is answered. Records wait meanwhile. */
  #epoch: string | undefined;
  #arrived: ChatRecord[] = [];
  #hasGap = false;

  constructor(upstream: Upstream, sessionId: string, onUnused: () => void) {
    this.#upstream = upstream;
    this.#sessionId = sessionId;
    this.#onUnused = onUnused;
    this.#held.add(upstream.link.use());
    const links = upstream.link.states.pipe(
      map(({ link }) => link),
      distinctUntilChanged(),
    );
    this.#held.add(links.subscribe((link) => (link ? this.resume() : this.#interrupt())));
  }

  follow(visible: boolean): Observable<LiveBatch> {
    return new Observable((subscriber) => {
      const follower = { visible };
      this.#changeFollowers(() => this.#followers.add(follower));
      subscriber.add(this.#batches.subscribe(subscriber));
      return () => this.#changeFollowers(() => this.#followers.delete(follower));
    });
  }

  /** Resolves once live records flow; with the chat's detail, if that has only just come. */
  async ready(): Promise<ChatDetail | undefined> {
    await this.#upstream.link.open();
    return this.#attaching;
  }

  take(record: unknown): void {
    if (isRecord(record) && this.#arrived.push(record) === 1) queueMicrotask(() => this.flush());
  }

  /** Records may have been missed, or the log replaced. */
  resume(): void {
    this.flush();
    this.#hasGap ||= this.#epoch !== undefined;
    this.#epoch = undefined;
    if (this.#followers.size > 0) this.align();
  }

  /** Attaches at the peer or detaches, as the followers now need. */
  align(): void {
    // One that has not begun will see the followers as they then are.
    if (this.#inOrder.pendingCount > 0) return;
    const attaching = this.#inOrder(() => this.#tellPeer()).finally(() => {
      if (this.#attaching === attaching) this.#attaching = undefined;
    });
    this.#attaching = attaching;
  }

  flush(): void {
    if (this.#epoch === undefined || (this.#arrived.length === 0 && !this.#hasGap)) return;
    const batch = { epoch: this.#epoch, records: this.#arrived };
    const afterGap = this.#hasGap || undefined;
    this.#arrived = [];
    this.#hasGap = false;
    this.#batches.next({ ...batch, afterGap });
  }

  /** Without an error, the chat is gone. */
  end(error?: unknown): void {
    this.flush();
    this.#release();
    if (error) this.#batches.error(error);
    else this.#batches.complete();
  }

  /** Followers that read again now learn that the peer is down, and do not take silence for calm. */
  #interrupt(): void {
    this.flush();
    this.#hasGap ||= this.#epoch !== undefined;
    this.flush();
  }

  #release(): void {
    if (this.#held.closed) return;
    this.#held.unsubscribe();
    this.#onUnused();
  }

  /** Whether a person is looking; undefined if nobody follows at all. */
  #visibility(): boolean | undefined {
    return this.#followers.size > 0 ? [...this.#followers].some((it) => it.visible) : undefined;
  }

  #changeFollowers(change: () => void): void {
    const before = this.#visibility();
    change();
    if (this.#visibility() !== before && !this.#held.closed) this.align();
  }

  async #tellPeer(): Promise<ChatDetail | undefined> {
    const sessionId = this.#sessionId;
    const visible = this.#visibility();
    const { link } = this.#upstream.link.state;
    try {
      if (link && visible === undefined) {
        this.#epoch = undefined;
        await this.#upstream.read('_acpmux/detach', { sessionId });
      } else if (link) {
        // No record comes before seq 1, so this subscribes and reads nothing.
        const params = { sessionId, visible, eventStream: true, kinds: ['all'], beforeSeq: 1 };
        const reply = await this.#upstream.read('_acpmux/attach', params);
        const detail = this.#upstream.detailOf(sessionId, reply.session);
        this.#epoch = epochOf(reply);
        this.flush();
        return detail;
      }
    } catch (error) {
      // The next link attaches again.
      if (link?.signal.aborted) this.#hasGap = true;
      else this.end(hasReason(error, 'session.not_found') ? undefined : error);
    } finally {
      if (this.#followers.size === 0 && this.#inOrder.pendingCount === 0) this.#release();
    }
    return undefined;
  }
}
