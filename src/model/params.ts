import type { ContentBlock, McpServer } from '@agentclientprotocol/sdk';
import * as v from 'valibot';
import { invalidParams } from './errors.js';
import { MAX_ID_CHARS, MAX_NAME_CHARS } from './limits.js';
import { POLICIES } from './policy.js';

const id = v.pipe(v.string(), v.nonEmpty(), v.maxLength(MAX_ID_CHARS));
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const policy = v.picklist(POLICIES);

/** A slash would make a name read as a peer's chat. */
const chatName = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty('a name cannot be empty'),
  v.maxLength(MAX_NAME_CHARS, `a name has at most ${MAX_NAME_CHARS} characters`),
  v.regex(/^[^/\p{Cc}]*$/u, 'a name cannot hold a slash or a control character'),
);

const contentBlock = v.variant('type', [
  v.looseObject({ type: v.literal('text'), text: v.string() }),
  v.looseObject({ type: v.literal('image'), data: v.string(), mimeType: v.string() }),
  v.looseObject({ type: v.literal('audio'), data: v.string(), mimeType: v.string() }),
  v.looseObject({ type: v.literal('resource_link'), uri: v.string(), name: v.string() }),
  v.looseObject({ type: v.literal('resource'), resource: v.looseObject({ uri: v.string() }) }),
]) as unknown as v.GenericSchema<ContentBlock>;

const mcpServer = v.looseObject({ name: v.string() }) as unknown as v.GenericSchema<McpServer>;

function meta<A extends v.ObjectEntries, S extends v.ObjectEntries>(acpmux: A, statechat: S) {
  return v.nullish(
    v.object({ acpmux: v.nullish(v.object(acpmux)), statechat: v.nullish(v.object(statechat)) }),
  );
}

/** An id, a name or a unique prefix of either; `peer/…` for a peer's chat. */
const chat = { sessionId: v.pipe(v.string(), v.nonEmpty(), v.maxLength(2 * MAX_ID_CHARS)) };

const history = {
  ...chat,
  afterSeq: v.nullish(count),
  beforeSeq: v.nullish(count),
  limit: v.nullish(count),
  maxBytes: v.nullish(count),
  kinds: v.nullish(v.array(v.string())),
  _meta: meta({}, { joined: v.optional(v.boolean()) }),
};

const load = v.object({
  ...chat,
  cwd: v.nullish(v.string()),
  mcpServers: v.nullish(v.array(mcpServer)),
});

/** The params of each core method. Unknown fields are ignored. */
export const PARAMS = {
  initialize: v.object({
    protocolVersion: v.optional(v.number()),
    clientInfo: v.nullish(v.object({ name: id, version: v.optional(v.string()) })),
    _meta: meta({}, {}),
  }),
  'session/new': v.object({
    cwd: v.nullish(v.string()),
    mcpServers: v.nullish(v.array(mcpServer)),
    _meta: meta(
      {
        harness: v.nullish(id),
        name: v.nullish(chatName),
        model: v.nullish(id),
        policy: v.nullish(policy),
        peer: v.nullish(v.string()),
      },
      /** Requests with the same key make one chat. */
      { key: v.optional(id) },
    ),
  }),
  'session/load': load,
  'session/resume': load,
  'session/prompt': v.object({
    ...chat,
    prompt: v.pipe(v.array(contentBlock), v.nonEmpty('a prompt needs at least one block')),
    _meta: meta(
      { promptId: v.nullish(id), resend: v.nullish(v.boolean()) },
      /** The ids of earlier versions of this prompt, which must never run if this one does. */
      { replaces: v.optional(v.array(id)) },
    ),
  }),
  'session/cancel': v.object({ ...chat, _meta: meta({}, { promptId: v.optional(id) }) }),
  'session/close': v.object(chat),
  'session/delete': v.object(chat),
  'session/set_mode': v.object({ ...chat, modeId: id }),
  'session/set_model': v.object({ ...chat, modelId: id }),
  'session/set_config_option': v.object({
    ...chat,
    configId: id,
    value: v.union([v.string(), v.boolean()]),
  }),
  '_acpmux/attach': v.object({
    ...history,
    eventStream: v.nullish(v.boolean()),
    visible: v.nullish(v.boolean()),
  }),
  '_acpmux/events': v.object(history),
  '_acpmux/detach': v.object(chat),
  '_acpmux/info': v.object(chat),
  '_acpmux/permission_respond': v.object({
    ...chat,
    permissionId: id,
    optionId: v.nullish(v.string()),
  }),
  '_acpmux/set_policy': v.object({ ...chat, policy }),
  '_acpmux/rename': v.object({ ...chat, newName: chatName }),
  '_acpmux/kill': v.object({ ...chat, purge: v.nullish(v.boolean()) }),
  '_acpmux/queue_remove': v.object({ ...chat, promptId: id }),
  '_acpmux/status': v.object({}),
  '_acpmux/harnesses': v.object({}),
  '_statechat/ping': v.object({}),
  '_statechat/diagnose': v.object(chat),
  /** The line of each of a transcript's records. It answers once the file has been counted. */
  '_statechat/lines': v.object({ ...chat, epoch: v.string(), seqs: v.array(count) }),
  '_statechat/pid': v.object({}),
  '_statechat/shutdown': v.object({}),
};

export type ParsedParams<M extends keyof typeof PARAMS> = v.InferOutput<(typeof PARAMS)[M]>;

/** Says where a value is wrong and why, without repeating a long value. */
export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue);
  const problem =
    issue.received === 'undefined' ? 'is missing' : `is wrong: ${issue.message.slice(0, 300)}`;
  return `${path ?? 'the value'} ${problem}`;
}

export function parseParams<S extends v.GenericSchema>(
  schema: S,
  params: unknown,
): v.InferOutput<S> {
  const parsed = v.safeParse(schema, params ?? {}, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw invalidParams('params.invalid', `Bad params: ${describeIssue(parsed.issues[0])}`);
}
