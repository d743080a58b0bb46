import { chatKey } from '../../model/summary.js';
import type { AttachResult, ParamsOf } from '../../model/wire.js';
import type { Link } from '../link.js';

/** Whoever needs a chat's live records. */
export interface Holder {
  readonly chat: string;
  readonly visible: boolean;
  /** Attaches again, which is the only way to change an attachment's options. */
  renew(): void;
}

type Detaches = Map<string, Promise<void>>;

/** The key by which an attach's chat is known from then on. */
export function keyOf({ session, peer }: AttachResult): string {
  return chatKey({ sessionId: session.sessionId, peer: session.peer ?? peer });
}

/** A link has one attachment per chat, which lasts until the last of its holders lets go. */
export class Attachments {
  readonly link: Link;
  readonly #holders = new Map<Holder, string>();
  readonly #attached = new Set<string>();
  readonly #detaching: Detaches = new Map();
  /** For each attach in flight, the detaches that were in flight with it. */
  readonly #rivalsOfAttaches = new Set<Detaches>();

  static readonly #ofLink = new WeakMap<Link, Attachments>();

  static of(link: Link): Attachments {
    const attachments = Attachments.#ofLink.get(link) ?? new Attachments(link);
    Attachments.#ofLink.set(link, attachments);
    return attachments;
  }

  private constructor(link: Link) {
    this.link = link;
  }

  /** Its reply is awaited even once it is `unwanted`: an attach that went through must be undone. */
  async attach(
    holder: Holder,
    params: ParamsOf<'_acpmux/attach'>,
    unwanted?: AbortSignal,
  ): Promise<AttachResult> {
    // A holder that has already let go would never do so again.
    unwanted?.throwIfAborted();
    this.#holders.set(holder, holder.chat);
    for (;;) {
      const rivals = new Map(this.#detaching);
      this.#rivalsOfAttaches.add(rivals);
      const visible = this.#holdersOf(holder.chat).some((it) => it.visible);
      const page = await this.link
        .attach({ ...params, visible }, unwanted)
        .finally(() => this.#rivalsOfAttaches.delete(rivals));
      const chat = keyOf(page);
      this.#attached.add(chat);
      if (this.#holders.has(holder)) this.#holders.set(holder, chat);
      this.#detachUnheld();
      // A daemon serves requests concurrently, so a detach of this chat may have undone the attach.
      if (!rivals.has(chat) || !this.#holders.has(holder)) return page;
      await rivals.get(chat);
    }
  }

  release(holder: Holder): void {
    const chat = this.#holders.get(holder);
    this.#holders.delete(holder);
    this.#detachUnheld();
    const others = this.#holdersOf(chat);
    if (holder.visible && !others.some((it) => it.visible)) others[0]?.renew();
  }

  #holdersOf(chat: string | undefined): Holder[] {
    return [...this.#holders].filter(([, held]) => held === chat).map(([holder]) => holder);
  }

  #detachUnheld(): void {
    const held = new Set(this.#holders.values());
    for (const sessionId of this.#attached) {
      if (held.has(sessionId)) continue;
      this.#attached.delete(sessionId);
      const detach = this.link.request('_acpmux/detach', { sessionId });
      const done = Promise.allSettled([this.#detaching.get(sessionId), detach]).then(() => {
        if (this.#detaching.get(sessionId) === done) this.#detaching.delete(sessionId);
      });
      for (const map of [this.#detaching, ...this.#rivalsOfAttaches]) map.set(sessionId, done);
    }
  }
}
