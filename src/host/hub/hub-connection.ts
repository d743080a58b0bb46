import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Channel } from '../../io/channel.js';
import { RawJson, Rpc } from '../../io/rpc.js';
import { ErrorCode, hasReason, StatechatError } from '../../model/errors.js';
import { isObject } from '../../model/json.js';
import {
  CONCURRENT_PAGE_READS,
  MAX_BACKLOG_BYTES,
  MAX_OPEN_REQUESTS,
  MAX_UNREAD_BYTES,
} from '../../model/limits.js';
import { type ChatRef, chatKey } from '../../model/summary.js';
import { CANCELLABLE, type WireNotifications } from '../../model/wire.js';
import { Attachment, type AttachOptions } from './attachment.js';
import type { Caller, Chat } from './source.js';

export type Dispatch = (
  method: string,
  params: unknown,
  connection: HubConnection,
  signal: AbortSignal,
) => unknown;

/** The hub's side of one client. What a client can make the hub hold for it is bounded here. */
export class HubConnection implements Caller {
  name = 'unknown';
  /** Our own client attaches for itself. Others are subscribed to each chat that they use. */
  attachesItself = false;
  readonly origin: Caller['origin'];
  readonly #channel: Channel;
  readonly #rpc: Rpc;
  readonly #life = new AbortController();
  readonly #attachments = new Map<string, Attachment>();
  readonly #reads = pLimit(CONCURRENT_PAGE_READS);
  readonly #cancellable = new Map<unknown, AbortController>();
  #openRequests = 0;

  constructor(channel: Channel, origin: Caller['origin'], dispatch: Dispatch) {
    this.origin = origin;
    this.#channel = channel;
    setMaxListeners(0, this.signal);
    const serve = (method: string, params: unknown, id?: unknown): Promise<unknown> => {
      const handle = (signal: AbortSignal): unknown => dispatch(method, params, this, signal);
      const mayGiveUp = CANCELLABLE.has(method) && !this.#cancellable.has(id);
      return this.#serve(() =>
        mayGiveUp ? this.#untilCancelled(id, handle) : handle(this.signal),
      );
    };
    this.#rpc = new Rpc(channel, {
      request: serve,
      notification: (method, params) => {
        if (method === '$/cancel_request') this.#cancel(isObject(params) && params.requestId);
        // A notification has no reply to carry its error.
        else serve(method, params).catch(() => {});
      },
      heard: () => void this.#pushBack(),
      closed: () => {
        this.#life.abort(new StatechatError('connection.lost', 'The client has gone.'));
        for (const id of this.#cancellable.keys()) this.#cancel(id);
        for (const key of this.#attachments.keys()) this.detach(key);
      },
    });
  }

  get signal(): AbortSignal {
    return this.#life.signal;
  }

  get congested(): boolean {
    return this.#channel.backlog.size > MAX_BACKLOG_BYTES;
  }

  drained(): Promise<void> {
    return this.#channel.backlog.drained();
  }

  bulky<T>(read: () => T | Promise<T>): Promise<T> {
    return this.#reads(async () => {
      if (this.congested) await this.drained();
      this.signal.throwIfAborted();
      return read();
    });
  }

  notify<N extends keyof WireNotifications>(
    method: N,
    params: WireNotifications[N] | RawJson,
  ): void {
    try {
      this.#rpc.notify(method, params);
    } catch (error) {
      if (!hasReason(error, 'message.too_large')) throw error;
      const what =
        params instanceof RawJson ? { watch: true } : { sessionIds: [chatKey(params as ChatRef)] };
      this.#rpc.notify('_acpmux/lagged', { dropped: 1, reason: 'message_too_large', ...what });
    }
  }

  /** A connection has one attachment to a chat, so attaching again only changes its options. */
  attach(chat: Chat, options: AttachOptions): Attachment {
    this.signal.throwIfAborted();
    const key = chatKey(chat.ref);
    const attachment =
      this.#attachments.get(key) ??
      new Attachment(this, chat.ref, () => this.#attachments.delete(key));
    this.#attachments.set(key, attachment);
    attachment.attaches++;
    attachment.follow(chat, options);
    return attachment;
  }

  /** Subscribes a plain ACP client to a chat that it has created, resumed or prompted. */
  subscribe(chat: Chat): void {
    if (this.attachesItself || this.signal.aborted || this.#attachments.has(chatKey(chat.ref)))
      return;
    this.attach(chat, { style: 'updates', visible: true });
  }

  toldOfGap(chat: Chat): Promise<void> | undefined {
    return this.#attachments.get(chatKey(chat.ref))?.toldOfGap;
  }

  /** Undoes an attach that failed, unless another has used the attachment and relies on it. */
  retract(chat: Chat, attachment: Attachment): void {
    const key = chatKey(chat.ref);
    if (--attachment.attaches === 0 && this.#attachments.get(key) === attachment) this.detach(key);
  }

  detach(key: string): void {
    this.#attachments.get(key)?.end();
    this.#attachments.delete(key);
  }

  close(): void {
    this.#rpc.close();
  }

  /** Serves a request that the client may give up, by `$/cancel_request` or by going. */
  async #untilCancelled(id: unknown, handle: (signal: AbortSignal) => unknown): Promise<unknown> {
    const request = new AbortController();
    this.#cancellable.set(id, request);
    try {
      return await handle(request.signal);
    } catch (error) {
      throw request.signal.reason ?? error;
    } finally {
      this.#cancellable.delete(id);
    }
  }

  #cancel(id: unknown): void {
    const cancelled = new StatechatError('request.cancelled', 'The request was cancelled.', {
      code: ErrorCode.cancelled,
    });
    this.#cancellable.get(id)?.abort(cancelled);
  }

  async #serve(handle: () => unknown): Promise<unknown> {
    if (this.#openRequests >= MAX_OPEN_REQUESTS) {
      const message = `${MAX_OPEN_REQUESTS} requests are open on this connection. Wait for some replies.`;
      throw new StatechatError('requests.too_many', message);
    }
    this.#openRequests++;
    try {
      return await handle();
    } finally {
      this.#openRequests--;
    }
  }

  /** Replies cannot be withheld as records are, so a client that takes none is not read either. */
  async #pushBack(): Promise<void> {
    if (this.#channel.backlog.size <= MAX_UNREAD_BYTES) return;
    this.#channel.pause?.();
    await this.drained();
    this.#channel.resume?.();
  }
}
