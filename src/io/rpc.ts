import {
  ErrorCode,
  fromWireError,
  messageOf,
  StatechatError,
  toWireError,
  type WireError,
} from '../model/errors.js';
import { isObject, type JsonObject, parseJson } from '../model/json.js';
import { MAX_MESSAGE_BYTES } from '../model/limits.js';
import { measure, type Spliced, spliced, wholeText } from '../model/spliced.js';
import { bytesOver } from '../model/text.js';
import type { Channel } from './channel.js';

/** A result that is already JSON text, and is spliced into its reply as it is. */
export class RawJson {
  constructor(readonly json: string | Spliced) {}
}

export interface RpcHandlers {
  /** What this returns, resolves to or throws is the reply. */
  request?(method: string, params: unknown, id: unknown): unknown;
  notification?(method: string, params: unknown): void;
  /** A frame that is not JSON-RPC. Unless this is given, the sender gets the error as a reply. */
  unreadable?(error: StatechatError, frame?: string): void;
  /** A request's signal aborted before its reply came. */
  abandoned?(id: number): void;
  /** A frame or part of one arrived, so the other end is alive. */
  heard?(): void;
  closed?(cause?: Error): void;
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

function tooLarge(verb: 'send' | 'read', bytes: number): StatechatError {
  return new StatechatError(
    'message.too_large',
    `message too large to ${verb}: ${bytes} bytes, the limit is ${MAX_MESSAGE_BYTES}`,
    { data: { bytes, limit: MAX_MESSAGE_BYTES } },
  );
}

export function unknownMethod(method: string): StatechatError {
  return new StatechatError(
    'method.unknown',
    `Unknown method ${JSON.stringify(method.slice(0, 100))}. The reply to initialize lists the methods served.`,
    { code: ErrorCode.unknownMethod },
  );
}

/** One end of a JSON-RPC 2.0 link. Hubs, clients, peers and agents all speak through this. */
export class Rpc {
  readonly #channel: Channel;
  readonly #handlers: RpcHandlers;
  readonly #waiters = new Map<unknown, Waiter>();
  #nextId = 1;
  #lost: StatechatError | undefined;

  constructor(channel: Channel, handlers: RpcHandlers) {
    this.#channel = channel;
    this.#handlers = handlers;
    channel.listen({
      frame: (frame) => this.#receive(frame),
      heard: () => handlers.heard?.(),
      oversized: (bytes) => this.#unreadable(tooLarge('read', bytes)),
      closed: (cause) => this.#closed(cause),
    });
  }

  /** Rejects with `connection.lost` if the link closes first, when the request may have run. */
  request(method: string, params: unknown, signal?: AbortSignal): Promise<unknown> {
    const id = this.#nextId++;
    const abandon = (): void => {
      const waiter = this.#takeWaiter(id);
      if (waiter) this.#handlers.abandoned?.(id);
      waiter?.reject(signal?.reason);
    };
    const reply = new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#lost) throw this.#lost;
      this.#send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
      this.#waiters.set(id, { resolve, reject });
    });
    if (!signal) return reply;
    signal.addEventListener('abort', abandon);
    const release = (): void => signal.removeEventListener('abort', abandon);
    reply.then(release, release);
    return reply;
  }

  /** Like `request`, but `unwanted` only asks the other end to stop: its reply is still awaited. */
  requestUnless(method: string, params: unknown, unwanted: AbortSignal): Promise<unknown> {
    const requestId = this.#nextId;
    const cancel = (): void => this.notify('$/cancel_request', { requestId });
    unwanted.addEventListener('abort', cancel);
    return this.request(method, params).finally(() =>
      unwanted.removeEventListener('abort', cancel),
    );
  }

  /** Throws `message.too_large` rather than send a frame over the limit. */
  notify(method: string, params: unknown): void {
    this.#sendAround(`{"jsonrpc":"2.0","method":${JSON.stringify(method)},"params":`, params);
  }

  close(): void {
    this.#channel.close();
    this.#closed();
  }

  #sendAround(opening: string, value: unknown): void {
    const json = value instanceof RawJson ? value.json : JSON.stringify(value ?? {});
    this.#send(
      typeof json === 'string' ? `${opening}${json}}` : spliced`${measure(opening)}${json}}`,
    );
  }

  #send(frame: string | Spliced): void {
    const isText = typeof frame === 'string';
    const bytes = isText ? (bytesOver(frame, MAX_MESSAGE_BYTES - 1) ?? 0) : frame.bytes;
    // The limit counts the newline that ends a frame on a socket.
    if (bytes >= MAX_MESSAGE_BYTES) throw tooLarge('send', bytes + 1);
    if (isText) this.#channel.send(frame);
    else if (this.#channel.sendSpliced) this.#channel.sendSpliced(frame);
    else this.#channel.send(wholeText(frame));
  }

  #receive(frame: string): void {
    if (this.#lost) return;
    this.#handlers.heard?.();
    let message: unknown;
    try {
      message = parseJson(frame);
    } catch (error) {
      const text = `The frame is not JSON (${messageOf(error)}). Send one JSON-RPC message per frame.`;
      this.#unreadable(
        new StatechatError('message.malformed', text, { code: ErrorCode.parse }),
        frame,
      );
      return;
    }
    if (isObject(message) && typeof message.method === 'string') {
      if (message.id === undefined) this.#handlers.notification?.(message.method, message.params);
      else void this.#answer(message.id, message.method, message.params);
    } else if (isObject(message) && ('result' in message || 'error' in message)) {
      this.#settle(message);
    } else {
      const text = 'The frame is not a JSON-RPC message. Send one object with a "method".';
      const error = new StatechatError('message.invalid', text, { code: ErrorCode.invalidRequest });
      this.#unreadable(error, frame, isObject(message) ? message.id : null);
    }
  }

  async #answer(id: unknown, method: string, params: unknown): Promise<void> {
    try {
      if (!this.#handlers.request) throw unknownMethod(method);
      const result = await this.#handlers.request(method, params, id);
      this.#sendAround(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`, result);
    } catch (error) {
      this.#refuse(id, error);
    }
  }

  #refuse(id: unknown, error: unknown): void {
    this.#channel.send(
      JSON.stringify({ jsonrpc: '2.0', id: id ?? null, error: toWireError(error) }),
    );
  }

  #unreadable(error: StatechatError, frame?: string, id?: unknown): void {
    if (this.#handlers.unreadable) this.#handlers.unreadable(error, frame);
    else this.#refuse(id, error);
  }

  #settle({ id, result, error }: JsonObject): void {
    const waiter = this.#takeWaiter(id);
    if (isObject(error)) waiter?.reject(fromWireError(error as unknown as WireError));
    else if (error) waiter?.reject(fromWireError(toWireError(error)));
    else waiter?.resolve(result);
  }

  #takeWaiter(id: unknown): Waiter | undefined {
    const waiter = this.#waiters.get(id);
    this.#waiters.delete(id);
    return waiter;
  }

  #closed(cause?: Error): void {
    if (this.#lost) return;
    this.#lost = new StatechatError(
      'connection.lost',
      'The connection closed before the reply came.',
      { cause },
    );
    for (const waiter of this.#waiters.values()) waiter.reject(this.#lost);
    this.#waiters.clear();
    this.#handlers.closed?.(cause);
  }
}
