import { Subject } from 'rxjs';
import type { Channel } from '../io/channel.js';
import { Rpc } from '../io/rpc.js';
import { StatechatError } from '../model/errors.js';
import { isObject } from '../model/json.js';
import { VERSION } from '../model/version.js';
import type {
  InitializeResult,
  Method,
  ParamsOf,
  ResultOf,
  WireNotifications,
} from '../model/wire.js';

export interface RequestOptions {
  /** Stops the waiting, and a read or a wait in the daemon. Any other request may still run. */
  signal?: AbortSignal;
}

/** A notification from the daemon. A switch on `method` types its `params`. */
export type Notification = {
  [N in keyof WireNotifications]: { method: N; params: WireNotifications[N] };
}[keyof WireNotifications];

export interface LinkListener {
  notified(notification: Notification): void;
  lost(error: StatechatError): void;
}

/** One channel to a daemon, from its greeting until it closes. It never reconnects. */
export class Link {
  readonly channel: Channel;
  /** Emits for every frame, and for each part of one where the transport tells. */
  readonly heard = new Subject<void>();
  readonly #rpc: Rpc;
  readonly #life = new AbortController();
  /** The daemon's reply to `initialize`. */
  daemon!: InitializeResult;

  constructor(channel: Channel, listener: LinkListener) {
    this.channel = channel;
    this.#rpc = new Rpc(channel, {
      heard: () => this.heard.next(),
      // Or a wait that nobody wants would stay open, and count against this link's requests.
      abandoned: (requestId) => {
        if (this.supports('cancelRequest')) this.#rpc.notify('$/cancel_request', { requestId });
      },
      notification: (method, params) => {
        if (isObject(params)) listener.notified({ method, params } as Notification);
      },
      // What the frame held is unknown. A fresh link makes every reader resume from its seq.
      unreadable: (error) => listener.lost(error),
      closed: (cause) => {
        const message = 'The connection to the daemon closed.';
        const error = new StatechatError('connection.lost', message, { cause });
        this.#life.abort(error);
        listener.lost(error);
      },
    });
  }

  /** Aborts when the link closes. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  async greet(name: string): Promise<void> {
    const clientInfo = { name, version: VERSION };
    const params = { protocolVersion: 1, clientInfo, _meta: { statechat: {} } };
    this.daemon = ((await this.#rpc.request('initialize', params)) ?? {}) as InitializeResult;
  }

  /** Whether the daemon lists one of statechat's own features or methods. */
  supports(name: string): boolean {
    const ours = this.daemon._meta?.statechat;
    return Boolean(ours?.features?.includes(name) || ours?.extensions?.includes(name));
  }

  /** Rejects with `connection.lost` if the link closes first, when the request may have run. */
  request<M extends Method>(
    method: M,
    params: ParamsOf<M>,
    { signal }: RequestOptions = {},
  ): Promise<ResultOf<M>> {
    return this.#rpc.request(method, params, signal) as Promise<ResultOf<M>>;
  }

  /** An attach whose read the daemon may give up once `unwanted` aborts. It answers either way. */
  attach(
    params: ParamsOf<'_acpmux/attach'>,
    unwanted?: AbortSignal,
  ): Promise<ResultOf<'_acpmux/attach'>> {
    if (!unwanted || !this.supports('cancelRequest')) return this.request('_acpmux/attach', params);
    return this.#rpc.requestUnless('_acpmux/attach', params, unwanted) as Promise<
      ResultOf<'_acpmux/attach'>
    >;
  }

  /** Makes the daemon say something. Even a refusal shows that it lives. */
  probe(): void {
    const method = this.daemon._meta?.statechat ? '_statechat/ping' : '_acpmux/status';
    this.#rpc.request(method, {}).catch(() => {});
  }

  close(): void {
    this.#rpc.close();
  }
}
