import { randomUUID } from 'node:crypto';
import type { McpServer } from '@agentclientprotocol/sdk';
import type { ChatLog } from '../../io/store/chat-log.js';
import type { Store } from '../../io/store/store.js';
import { invalidParams } from '../../model/errors.js';
import type { ChatSetup } from '../../model/hosted-chat.js';
import type { ParsedParams } from '../../model/params.js';
import type { Policy } from '../../model/policy.js';
import { blankSummary, type ChatDetail, NO_OFFER } from '../../model/summary.js';
import type { Hosting } from './hosting.js';

export interface ChatPlan {
  sessionId?: string;
  name?: string | null;
  title?: string | null;
  harness?: string | null;
  cwd?: string | null;
  model?: string | null;
  policy?: Policy | null;
  mcpServers?: McpServer[] | null;
  creationKey?: string;
  /** For an adopted chat: the agent's session to go on with, and where its history is. */
  agentSessionId?: string;
  inherited?: ChatSetup['inherited'];
}

export function checkNameFree(store: Store, name: string): void {
  if (store.chats.named(name) === undefined) return;
  throw invalidParams('name.taken', `A chat is named "${name}" already. Choose another name.`);
}

function freeName(store: Store, harness: string): string {
  for (let number = store.chats.everCreated() + 1; ; number++) {
    const name = `${harness.replaceAll('/', '-')}-${number}`;
    if (store.chats.named(name) === undefined) return name;
  }
}

/** Stores a chat at rest, and returns its id. */
export function createChat(
  { store, logs, launcher }: Hosting,
  plan: ChatPlan,
  now: number,
): string {
  const config = launcher.config();
  const harness = launcher.harness(plan.harness, config);
  const cwd = launcher.folder(plan.cwd);
  if (plan.name) checkNameFree(store, plan.name);
  const { sessionId = randomUUID(), agentSessionId, inherited } = plan;
  const name = plan.name ?? freeName(store, harness.name);
  const detail: ChatDetail = {
    ...blankSummary({
      sessionId,
      name,
      harness: harness.name,
      family: harness.family,
      cwd,
      createdAt: now,
    }),
    ...NO_OFFER,
    pending: [],
    title: plan.title ?? null,
    policy: plan.policy ?? harness.policy ?? config.permissionPolicy,
    lastSeq: inherited?.lastSeq ?? 0,
    _meta: { statechat: { source: 'hosted', agentSessionId, path: inherited?.path } },
  };
  const setup: ChatSetup = {
    mcpServers: plan.mcpServers ?? [],
    choices: { modelId: plan.model ?? harness.model, options: {} },
    hasContext: agentSessionId !== undefined,
    inherited,
  };
  let log: ChatLog | undefined;
  try {
    // With its first record, so that a chat that cannot be written is not listed either.
    store.commit(() => {
      store.chats.insert(detail, setup, plan.creationKey);
      log = logs.open(sessionId);
      log.append('created', { harness: harness.name, cwd });
      log.save(store);
    });
  } catch (error) {
    if (log) logs.discard(log, error);
    throw error;
  }
  if (log) logs.flush(log);
  return sessionId;
}

/** Serves `session/new`. A chat whose first agent cannot start is not left behind. */
export async function newChat(
  hosting: Hosting,
  { cwd, mcpServers, _meta }: ParsedParams<'session/new'>,
  create: (plan: ChatPlan) => string,
): Promise<string> {
  const { store, supervisor } = hosting;
  const creationKey = _meta?.statechat?.key;
  const earlier = creationKey && store.chats.createdWith(creationKey);
  const sessionId = earlier || create({ ..._meta?.acpmux, cwd, mcpServers, creationKey });
  const log = supervisor.open(sessionId);
  if (log.detail.turnCount > 0) return sessionId;
  try {
    await supervisor.wake(log).agentStarted();
  } catch (error) {
    if (log.detail.turnCount === 0 && !log.ended.aborted) await hosting.purge(sessionId);
    throw error;
  }
  await log.committed();
  return sessionId;
}
