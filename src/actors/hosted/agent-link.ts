import type {
  InitializeResponse,
  PromptRequest,
  PromptResponse,
  SessionNotification,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { AgentProcess } from '../../io/agent-process.js';
import { Rpc, unknownMethod } from '../../io/rpc.js';
import {
  exitError,
  replyError,
  reportedFailure,
  reportsFailure,
} from '../../model/agent-errors.js';
import { hasReason, StatechatError } from '../../model/errors.js';
import type { Harness } from '../../model/harness.js';
import { isObject } from '../../model/json.js';
import { MAX_ID_CHARS, PREVIEW_CHARS } from '../../model/limits.js';
import { head } from '../../model/text.js';
import { VERSION } from '../../model/version.js';
import type { AgentOutput } from './agent-output.js';

export interface AgentListener {
  update(notification: SessionNotification): void;
  permission(params: unknown, requestId: unknown): Promise<unknown>;
  /** The agent no longer wants an answer to a request. */
  withdrawn?(requestId: unknown): void;
  /** A message that may have mattered was lost, being too large or too deeply nested. */
  unreadable(error: StatechatError): void;
}

function isUpdate(params: unknown): params is SessionNotification {
  const kind = isObject(params) && isObject(params.update) && params.update.sessionUpdate;
  return typeof kind === 'string' && kind.length <= MAX_ID_CHARS;
}

/** ACP with one agent process. Its errors are fit to show to a person. */
export class AgentLink {
  readonly harness: Harness;
  readonly process: AgentProcess;
  /** Resolves, once the process has gone, to what any unanswered request fails with. */
  readonly exited: Promise<StatechatError>;
  readonly #rpc: Rpc;
  readonly #hangUp = new AbortController();
  #saysItFailed = false;

  constructor(
    harness: Harness,
    process: AgentProcess,
    output: AgentOutput,
    listener: AgentListener,
  ) {
    this.harness = harness;
    this.process = process;
    this.exited = process.exited.then((exit) => exitError(harness, exit, output.lines()));
    this.#rpc = new Rpc(process.channel, {
      notification: (method, params) => {
        if (method === '$/cancel_request' && isObject(params))
          listener.withdrawn?.(params.requestId);
        if (method !== 'session/update' || !isUpdate(params)) return;
        this.#saysItFailed = reportsFailure(params.update) ?? this.#saysItFailed;
        listener.update(params);
      },
      request(method, params, id) {
        if (method !== 'session/request_permission') throw unknownMethod(method);
        return listener.permission(params, id);
      },
      unreadable(error, frame) {
        if (frame === undefined || frame.startsWith('{"jsonrpc"')) listener.unreadable(error);
        else output.add(`[stdout, not ACP] ${head(frame, PREVIEW_CHARS)}\n`);
      },
      closed: () => this.#hangUp.abort(),
    });
  }

  /** Aborts when the agent's output closes, which may be before it exits. */
  get hungUp(): AbortSignal {
    return this.#hangUp.signal;
  }

  async request<Result>(
    method: string,
    params: unknown,
    signal?: AbortSignal,
  ): Promise<Partial<Result>> {
    try {
      const result = await this.#rpc.request(method, params, signal);
      return isObject(result) ? (result as Partial<Result>) : {};
    } catch (error) {
      if (hasReason(error, 'connection.lost')) throw await this.exited;
      throw error instanceof StatechatError ? replyError(this.harness, method, error) : error;
    }
  }

  async greet(signal: AbortSignal): Promise<Partial<InitializeResponse>> {
    const clientInfo = { name: 'statechat', version: VERSION };
    const params = { protocolVersion: 1, clientCapabilities: {}, clientInfo };
    const reply = await this.request<InitializeResponse>('initialize', params, signal);
    if (reply.protocolVersion === 1) return reply;
    throw new StatechatError(
      'agent.protocol',
      `The agent "${this.harness.name}" answered with ACP version ${reply.protocolVersion}, and statechat speaks version 1. Use a release of the agent that does too.`,
    );
  }

  async prompt(params: PromptRequest, signal: AbortSignal): Promise<StopReason> {
    this.#saysItFailed = false;
    const { stopReason = 'end_turn' } = await this.request<PromptResponse>(
      'session/prompt',
      params,
      signal,
    );
    if (this.#saysItFailed && stopReason === 'end_turn') throw reportedFailure(this.harness.name);
    return stopReason;
  }

  notify(method: string, params: unknown): void {
    this.#rpc.notify(method, params);
  }
}
