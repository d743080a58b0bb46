import { randomUUID } from 'node:crypto';
import { defer, filter, Subject, take } from 'rxjs';
import type { Notification } from '../../actors/link.js';
import { PeerFeed } from '../../actors/peer-feed.js';
import type { Runtime } from '../../actors/runtime.js';
import type { FeedInterest } from '../../machines/peer-feed.js';
import { unknownChat } from '../../model/errors.js';
import { mirrored } from '../../model/fleet/mirrored.js';
import { PEER_CLIENT_NAME } from '../../model/fleet/wire.js';
import { isObject, type JsonObject } from '../../model/json.js';
import { PARAMS, parseParams } from '../../model/params.js';
import { chatKey } from '../../model/summary.js';
import {
  CANCELLABLE,
  chatsLagged,
  type Method,
  type ParamsOf,
  type PromptAccepted,
} from '../../model/wire.js';
import type { Caller, Chat } from '../hub/source.js';
import type { Upstream } from './upstream.js';

const ANSWERED_WITH_SUMMARY = ['_acpmux/rename', '_acpmux/set_policy'];

/** One peer's chats behind the same interface as our own. */
export class PeerChats {
  readonly upstream: Upstream;
  readonly #runtime: Runtime;
  readonly #feeds = new Map<string, PeerFeed>();
  readonly #accepted = new Subject<PromptAccepted>();

  constructor(upstream: Upstream, runtime: Runtime) {
    this.#runtime = runtime;
    this.upstream = upstream;
    upstream.link.notifications.subscribe((notification) => this.#route(notification));
  }

  chat(sessionId: string): Chat {
    const { upstream } = this;
    // Whatever is asked after following begins must reach the peer after the attach has.
    const attached = () => this.#feeds.get(sessionId)?.ready();
    return {
      ref: { sessionId, peer: upstream.peer },
      detail: async () => (await attached()) ?? upstream.detail(sessionId),
      read: async (range) => {
        await attached();
        return upstream.slice(sessionId, range);
      },
      follow: (visible) =>
        defer(() => this.#feed(sessionId, visible ? 'visible' : 'hidden').follow(visible)),
      call: async (method, params, caller, signal) => {
        // A daemon means one of our own chats. Passed on, it could reach another with that id.
        if (caller.name === PEER_CLIENT_NAME) throw unknownChat(sessionId);
        await attached();
        const forwarded = { ...(params as JsonObject), sessionId };
        return method === 'session/prompt'
          ? this.#prompt(forwarded, caller)
          : this.#forward(method, forwarded, CANCELLABLE.has(method) ? signal : undefined);
      },
    };
  }

  /** Some daemons subscribe whoever creates or prompts a chat, which nobody here may want. */
  dropUnwantedAttach(sessionId: string): void {
    const { link } = this.upstream.link.state;
    if (link && !link.daemon._meta?.statechat) this.#feed(sessionId, 'none');
  }

  close(): void {
    for (const feed of this.#feeds.values()) feed.send({ type: 'chat.gone' });
    this.upstream.link.close();
  }

  /** The chat's feed. If there is none, one is begun with that interest. */
  #feed(sessionId: string, interest: FeedInterest): PeerFeed {
    const { upstream } = this;
    const feed =
      this.#feeds.get(sessionId) ??
      new PeerFeed({
        runtime: this.#runtime,
        link: upstream.link,
        chat: chatKey({ sessionId, peer: upstream.peer }),
        interest,
        attach: (visible, signal) => upstream.attach(sessionId, visible, signal),
        detach: (signal) => upstream.detach(sessionId, signal),
        onEnd: () => this.#feeds.delete(sessionId),
      });
    this.#feeds.set(sessionId, feed);
    return feed;
  }

  #route({ method, params }: Notification): void {
    if (method === '_acpmux/event') {
      this.#feeds.get(params.sessionId)?.take(params);
    } else if (method === '_acpmux/prompt_accepted') {
      this.#feeds.get(params.sessionId)?.flush();
      this.#accepted.next(params);
    } else if (method === '_acpmux/session_changed' && params.kind === 'purged') {
      this.#feeds.get(params.sessionId)?.send({ type: 'chat.gone' });
    } else if (method === '_acpmux/lagged') {
      for (const id of chatsLagged(params) ?? this.#feeds.keys())
        this.#feeds.get(id)?.send({ type: 'records.missed' });
    }
  }

  async #forward(method: string, params: JsonObject, signal?: AbortSignal): Promise<unknown> {
    const { peer, link } = this.upstream;
    const result: unknown = await link.request(method as Method, params as ParamsOf<Method>, {
      signal,
    });
    const summary = ANSWERED_WITH_SUMMARY.includes(method) && mirrored(peer, result);
    return summary || { ...(isObject(result) ? result : {}), peer };
  }

  async #prompt(given: JsonObject, caller: Caller): Promise<unknown> {
    const { sessionId, _meta } = parseParams(PARAMS['session/prompt'], given);
    const promptId = _meta?.acpmux?.promptId ?? randomUUID();
    const meta = (given._meta ?? {}) as { acpmux?: JsonObject };
    // We cannot tell a retry from a first try, and without `resend` acpmux may run a retry again.
    const acpmux = { ...meta.acpmux, promptId, resend: true };
    const relay = this.#accepted
      .pipe(
        filter((it) => it.sessionId === sessionId && it.promptId === promptId),
        take(1),
      )
      .subscribe((it) =>
        caller.notify('_acpmux/prompt_accepted', { ...it, peer: this.upstream.peer }),
      );
    try {
      return await this.#forward('session/prompt', { ...given, _meta: { ...meta, acpmux } });
    } finally {
      relay.unsubscribe();
      this.dropUnwantedAttach(sessionId);
    }
  }
}
