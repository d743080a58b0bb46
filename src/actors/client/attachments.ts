import { chatKey } from '../../model/summary.js';
import type { AttachResult, ParamsOf } from '../../model/wire.js';
import type { Link } from '../link.js';

/** Whoever needs a chat's live records. */
export interface Holder {
  readonly chat: string;
  readonly visible: boolean;
}

/** The key by which an attach's chat is known from then on. */
export function keyOf({ session, peer }: AttachResult): string {
  return chatKey({ sessionId: session.sessionId, peer: session.peer ?? peer });
}

/** A link has one attachment per chat, which lasts until the last of its holders lets go. */
export class Attachments {
  readonly link: Link;
  readonly #holders = new Map<Holder, string>();
  readonly #attached = new Set<string>();
  #detached: Promise<unknown> | undefined;
  #attachesInFlight = 0;

  static readonly #ofLink = new WeakMap<Link, Attachments>();

  static of(link: Link): Attachments {
    const attachments = Attachments.#ofLink.get(link) ?? new Attachments(link);
    Attachments.#ofLink.set(link, attachments);
    return attachments;
  }

  private constructor(link: Link) {
    this.link = link;
  }

  /** Not to be aborted: an attach that nobody waits for must still be known, to be undone. */
  async attach(holder: Holder, params: ParamsOf<'_acpmux/attach'>): Promise<AttachResult> {
    this.#holders.set(holder, holder.chat);
    this.#attachesInFlight++;
    try {
      // A daemon serves requests concurrently, so an earlier detach could overtake this.
      if (this.#detached) await this.#detached;
      const visible = [...this.#holders].some(([it, chat]) => it.visible && chat === holder.chat);
      const page = await this.link.request('_acpmux/attach', { ...params, visible });
      this.#attached.add(keyOf(page));
      if (this.#holders.has(holder)) this.#holders.set(holder, keyOf(page));
      return page;
    } finally {
      this.#attachesInFlight--;
      this.#detachUnheld();
    }
  }

  release(holder: Holder): void {
    this.#holders.delete(holder);
    // Later, so that a switch's attach goes out first and waits for nothing.
    queueMicrotask(() => this.#detachUnheld());
  }

  #detachUnheld(): void {
    // An attach by name may turn out to be for any of these chats.
    if (this.#attachesInFlight > 0) return;
    const held = new Set(this.#holders.values());
    for (const sessionId of this.#attached) {
      if (held.has(sessionId)) continue;
      this.#attached.delete(sessionId);
      const detach = this.link.request('_acpmux/detach', { sessionId });
      const all = Promise.allSettled([this.#detached, detach]).then(() => {
        if (this.#detached === all) this.#detached = undefined;
      });
      this.#detached = all;
    }
  }
}
