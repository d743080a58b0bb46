import type {
  RequestPermissionOutcome,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import type { ChatLog } from '../../io/store/chat-log.js';
import type { ChatEvent } from '../../machines/chat.js';
import { invalidParams, notFound, StatechatError } from '../../model/errors.js';
import {
  MAX_PENDING_PERMISSIONS,
  PERMISSION_REQUEST_CHARS,
  PREVIEW_CHARS,
} from '../../model/limits.js';
import { parseParams } from '../../model/params.js';
import { policyAnswer } from '../../model/policy.js';
import type { PermissionRequest } from '../../model/record.js';
import { head } from '../../model/text.js';

const REQUEST = v.object({
  toolCall: v.looseObject({ toolCallId: v.string(), title: v.nullish(v.string()) }),
  options: v.array(v.looseObject({ optionId: v.string(), name: v.string(), kind: v.string() })),
});

interface Waiting {
  /** The agent's own id for it. */
  requestId: unknown;
  request: PermissionRequest;
  answer(response: RequestPermissionResponse): void;
}

export function stalePermission(permissionId: string): StatechatError {
  return notFound(
    'permission.not_pending',
    `The permission request ${permissionId} is not waiting: it was answered already, or its turn has ended.`,
  );
}

/** Pending requests are part of a chat's detail, so a huge one would make the chat unopenable. */
function bounded(request: PermissionRequest): PermissionRequest {
  if (JSON.stringify(request).length <= PERMISSION_REQUEST_CHARS) return request;
  const { toolCallId, kind, title } = request.toolCall;
  const shortTitle = `${head(title ?? toolCallId, PREVIEW_CHARS)} (too large to show in full)`;
  return { ...request, toolCall: { toolCallId, kind, title: shortTitle } };
}

/** The requests that one chat's agent is waiting on. Each is answered exactly once. */
export class PermissionDesk {
  readonly #log: ChatLog;
  readonly #send: (event: ChatEvent) => void;
  readonly #waiting = new Map<string, Waiting>();
  /** A request may name only its call, while policies go by the call's kind. */
  readonly #calls = new LRUCache<string, Pick<ToolCallUpdate, 'kind' | 'title'>>({
    max: MAX_PENDING_PERMISSIONS,
  });

  constructor(log: ChatLog, send: (event: ChatEvent) => void) {
    this.#log = log;
    this.#send = send;
  }

  observe(update: SessionUpdate): void {
    if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return;
    this.#calls.set(update.toolCallId, this.#described(update));
  }

  async receive(params: unknown, requestId: unknown): Promise<RequestPermissionResponse> {
    if (this.#waiting.size >= MAX_PENDING_PERMISSIONS) {
      const message = `At most ${MAX_PENDING_PERMISSIONS} permission requests can wait at once.`;
      throw new StatechatError('permission.too_many', message);
    }
    const { toolCall, options } = parseParams(REQUEST, params) as PermissionRequest;
    const request = bounded({ toolCall: { ...toolCall, ...this.#described(toolCall) }, options });
    const permissionId = crypto.randomUUID();
    const policyDecides = policyAnswer(this.#log.detail.policy, request) !== undefined;
    return new Promise((answer) => {
      this.#waiting.set(permissionId, { requestId, request, answer });
      this.#send({ type: 'permission.asked', permissionId, policyDecides });
    });
  }

  present(permissionId: string): void {
    const request = this.#waiting.get(permissionId)?.request;
    const turnId = this.#log.detail.turn?.turnId ?? null;
    if (request)
      this.#log.append('permission_request', { permissionId, request, turnId, groupId: null });
  }

  /** Answers every waiting request that the chat's policy has an answer to. */
  applyPolicy(): void {
    const { policy } = this.#log.detail;
    for (const [permissionId, { request }] of this.#waiting) {
      const outcome = policyAnswer(policy, request);
      if (!outcome) continue;
      const wasShown = this.#isShown(permissionId);
      const optionId = outcome.outcome === 'selected' ? outcome.optionId : null;
      this.#log.append('permission_auto', { permissionId, policy, optionId, request });
      this.#answer(permissionId, outcome);
      if (wasShown) this.#send({ type: 'permission.answered', permissionId });
    }
  }

  /** A person's answer. No option cancels the request. */
  respond(permissionId: string, optionId: string | null | undefined): void {
    const offered = this.#waiting.get(permissionId)?.request.options.map((it) => it.optionId);
    if (!offered) throw stalePermission(permissionId);
    if (typeof optionId === 'string' && !offered.includes(optionId)) {
      const message = `The request has no option "${optionId}". It offers: ${offered.join(', ')}.`;
      throw invalidParams('permission.unknown_option', message);
    }
    this.#decide(
      permissionId,
      typeof optionId === 'string' ? { outcome: 'selected', optionId } : { outcome: 'cancelled' },
    );
    this.#send({ type: 'permission.answered', permissionId });
  }

  /** The agent has taken a request back. */
  withdraw(requestId: unknown): void {
    const [permissionId] = [...this.#waiting].find(([, it]) => it.requestId === requestId) ?? [];
    if (permissionId) this.respond(permissionId, null);
  }

  dismissAll(): void {
    for (const permissionId of this.#waiting.keys())
      this.#decide(permissionId, { outcome: 'cancelled' });
  }

  #described({ toolCallId, kind, title }: ToolCallUpdate): Pick<ToolCallUpdate, 'kind' | 'title'> {
    const known = this.#calls.get(toolCallId);
    return { kind: kind ?? known?.kind, title: title ?? known?.title };
  }

  #isShown(permissionId: string): boolean {
    return this.#log.detail.pending.some((it) => it.permissionId === permissionId);
  }

  #decide(permissionId: string, outcome: RequestPermissionOutcome): void {
    if (this.#isShown(permissionId))
      this.#log.append('permission_decision', { permissionId, outcome });
    this.#answer(permissionId, outcome);
  }

  /** The agent acts only on an answer that is on disk. */
  #answer(permissionId: string, outcome: RequestPermissionOutcome): void {
    const waiting = this.#waiting.get(permissionId);
    this.#waiting.delete(permissionId);
    this.#log.committed().then(
      () => waiting?.answer({ outcome }),
      () => waiting?.answer({ outcome: { outcome: 'cancelled' } }),
    );
  }
}
