import type {
  InitializeResponse,
  RequestPermissionResponse,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import type { Client, Tab, TabOptions } from '../../client-node.js';
import type { Channel } from '../../io/channel.js';
import { Rpc, unknownMethod } from '../../io/rpc.js';
import { deferred } from '../../model/deferred.js';
import { notFound } from '../../model/errors.js';
import { InFlight } from '../../model/in-flight.js';
import { MAX_BACKLOG_BYTES } from '../../model/limits.js';
import { PARAMS, parseParams } from '../../model/params.js';
import { chatKey, type PendingPermission } from '../../model/summary.js';
import { VERSION } from '../../model/version.js';
import type { ParamsOf } from '../../model/wire.js';
import type { ChatChoices } from '../chat/chat-flags.js';
import type { Answer } from '../chat/permission-text.js';
import { cliRuntime } from '../daemon/connection.js';
import { BridgedChat } from './bridged-chat.js';

/**
 * Is an ordinary ACP agent to one client. The daemon's wire is ACP with additions, and these are
 * what the bridge hides: it asks for permission by request, and rides out lag and restarts.
 */
export class AcpBridge {
  /** Resolves when the client hangs up. */
  readonly closed: Promise<void>;
  readonly #client: Client;
  readonly #choices: Pick<ChatChoices, 'harness' | 'model' | 'policy'>;
  readonly #channel: Channel;
  readonly #rpc: Rpc;
  readonly #chats = new Map<string, BridgedChat>();
  readonly #serving = new InFlight();

  constructor(client: Client, channel: Channel, { harness, model, policy }: ChatChoices) {
    this.#client = client;
    this.#choices = { harness, model, policy };
    this.#channel = channel;
    const hungUp = deferred();
    this.closed = hungUp.promise;
    this.#rpc = new Rpc(channel, {
      request: (method, params) => this.#serving.track(this.#serve(method, params)),
      notification: (method, params) => {
        if (method === 'session/cancel') this.#serve(method, params).catch(cliRuntime.onError);
      },
      // Someone else has answered, so the client should put its question away.
      abandoned: (requestId) => this.#rpc.notify('$/cancel_request', { requestId }),
      closed: () => hungUp.resolve(),
    });
  }

  get isServing(): boolean {
    return !this.#serving.isIdle;
  }

  async #serve(method: string, params: unknown): Promise<unknown> {
    switch (method) {
      case 'initialize':
        return this.#initialize();
      case 'session/new':
        return this.#new(params);
      case 'session/load':
      case 'session/resume':
        return this.#reopen(method, parseParams(PARAMS[method], params).sessionId);
      case 'session/prompt': {
        const { sessionId, prompt, _meta } = parseParams(PARAMS[method], params);
        return this.#chat(sessionId).prompt(prompt, _meta?.acpmux?.promptId ?? undefined);
      }
      case 'session/cancel':
        return this.#chat(parseParams(PARAMS[method], params).sessionId).cancel();
      case 'session/close':
      case 'session/delete': {
        const { sessionId } = parseParams(PARAMS[method], params);
        await this.#client.request(method, { sessionId });
        return this.#forget(sessionId);
      }
      case 'session/list':
      case 'session/set_mode':
      case 'session/set_model':
      case 'session/set_config_option':
        return this.#client.request(method, params as ParamsOf<typeof method>);
      default:
        throw unknownMethod(method);
    }
  }

  async #initialize(): Promise<InitializeResponse> {
    const { agentCapabilities } = (await this.#client.connection.ready()).daemon;
    const agentInfo = { name: 'statechat', version: VERSION };
    return { protocolVersion: 1, agentInfo, agentCapabilities, authMethods: [] };
  }

  async #new(params: unknown): Promise<unknown> {
    const { cwd, mcpServers } = parseParams(PARAMS['session/new'], params);
    const tab = await this.#client.newChat({
      ...this.#choices,
      cwd: cwd ?? process.cwd(),
      mcpServers: mcpServers ?? [],
      ...this.#tabOptions(() => sessionId),
    });
    const sessionId: string = tab.view.chat ?? '';
    return { sessionId, ...this.#adopt(sessionId, tab) };
  }

  /** `sessionId` may be a chat's name, and the client goes on calling the chat that. */
  async #reopen(method: 'session/load' | 'session/resume', sessionId: string): Promise<unknown> {
    this.#forget(sessionId);
    if (method === 'session/load') await this.#replay(sessionId);
    const tab = this.#client.openTab(
      sessionId,
      this.#tabOptions(() => sessionId),
    );
    await tab.ready().catch((error: unknown) => {
      tab.close();
      throw error;
    });
    return this.#adopt(sessionId, tab);
  }

  async #replay(sessionId: string): Promise<void> {
    const chat = await this.#client.request('_acpmux/info', { sessionId });
    const replaying = this.#client.connection.on('session/update').subscribe((notification) => {
      if (notification.sessionId === chatKey(chat)) void this.#send(sessionId, notification.update);
    });
    await this.#client
      .request('session/load', { sessionId })
      .finally(() => replaying.unsubscribe());
  }

  #tabOptions(sessionId: () => string): TabOptions {
    return {
      history: 0,
      onPermission: (pending, { own, signal }) =>
        own ? this.#ask(sessionId(), pending, signal) : undefined,
    };
  }

  #adopt(sessionId: string, tab: Tab): object {
    this.#chats.set(sessionId, new BridgedChat(tab, (update) => this.#send(sessionId, update)));
    const { modes, configOptions, models } = tab.view.detail ?? {};
    return { modes, configOptions, models: models ?? undefined };
  }

  #chat(sessionId: string): BridgedChat {
    const chat = this.#chats.get(sessionId);
    if (chat) return chat;
    throw notFound(
      'session.not_found',
      `The session "${sessionId}" is not open here. Open it with session/load or session/resume.`,
    );
  }

  #forget(sessionId: string): void {
    this.#chats.get(sessionId)?.tab.close();
    this.#chats.delete(sessionId);
  }

  async #send(sessionId: string, update: SessionUpdate): Promise<void> {
    this.#rpc.notify('session/update', { sessionId, update });
    if (this.#channel.backlog.size > MAX_BACKLOG_BYTES) await this.#channel.backlog.drained();
  }

  async #ask(
    sessionId: string,
    { permissionId, request }: PendingPermission,
    signal: AbortSignal,
  ): Promise<Answer> {
    await this.#chat(sessionId).order.reached(permissionId, signal);
    const params = { sessionId, toolCall: request.toolCall, options: request.options };
    // A client that fails to answer has not allowed it.
    const reply = await this.#rpc
      .request('session/request_permission', params, signal)
      .catch(() => undefined);
    const outcome = (reply as Partial<RequestPermissionResponse> | undefined)?.outcome;
    return outcome?.outcome === 'selected' ? { optionId: outcome.optionId } : 'deny';
  }
}
