import { stalePermission } from '../../actors/hosted/permission-desk.js';
import { Settings } from '../../actors/hosted/settings.js';
import type { ChatLog } from '../../io/store/chat-log.js';
import { PARAMS, type ParsedParams, parseParams } from '../../model/params.js';
import type { ResultOf } from '../../model/wire.js';
import type { Caller } from '../hub/source.js';
import { diagnose } from './diagnose.js';
import type { Hosting } from './hosting.js';
import { checkNameFree } from './new-chat.js';
import { prompt } from './prompt.js';

type ChatMethod = (hosting: Hosting, log: ChatLog, params: unknown, caller: Caller) => unknown;

function method<M extends keyof typeof PARAMS>(
  name: M,
  serve: (
    hosting: Hosting,
    log: ChatLog,
    params: ParsedParams<M>,
    caller: Caller,
  ) => ResultOf<M> | Promise<ResultOf<M>>,
): [string, ChatMethod] {
  return [
    name,
    (hosting, log, params, caller) =>
      serve(hosting, log, parseParams(PARAMS[name], params), caller),
  ];
}

async function done(log: ChatLog): Promise<Record<string, never>> {
  await log.committed();
  return {};
}

async function stop({ supervisor }: Hosting, log: ChatLog): Promise<Record<string, never>> {
  await Promise.all([supervisor.stop(log), log.committed()]);
  return {};
}

/** Waits out an agent that is starting, which would otherwise miss the change. */
async function changeSettings(
  { supervisor, logs }: Hosting,
  { sessionId }: ChatLog,
  change: (settings: Settings) => Promise<void>,
): Promise<ChatLog> {
  await supervisor
    .running(sessionId)
    ?.agentStarted()
    .catch(() => {});
  const log = supervisor.open(sessionId);
  const release = logs.hold(log);
  await change(supervisor.running(sessionId)?.settings() ?? new Settings(log)).finally(release);
  await log.committed();
  return log;
}

/** The methods that act on one hosted chat. Each answers only once its effect is on disk. */
export const CHAT_METHODS: ReadonlyMap<string, ChatMethod> = new Map([
  method('session/prompt', prompt),

  method('session/cancel', ({ supervisor }, log, { _meta }) => {
    const meant = _meta?.statechat?.promptId;
    if (meant === undefined || meant === log.detail.turn?.promptId) {
      supervisor.running(log.sessionId)?.send({ type: 'cancel.requested' });
    }
    return done(log);
  }),

  method('_acpmux/queue_remove', async ({ supervisor }, log, { promptId }) => {
    const removed = log.detail.queue.some((it) => it.promptId === promptId);
    supervisor.running(log.sessionId)?.send({ type: 'prompt.withdrawn', promptId });
    await log.committed();
    return { sessionId: log.sessionId, promptId, removed };
  }),

  method('_acpmux/permission_respond', ({ supervisor }, log, { permissionId, optionId }) => {
    const chat = supervisor.running(log.sessionId);
    if (!chat) throw stalePermission(permissionId);
    chat.permissions.respond(permissionId, optionId);
    return done(log);
  }),

  method('_acpmux/set_policy', async (hosting, log, { policy }) => {
    log.append('policy', { policy });
    hosting.supervisor.running(log.sessionId)?.permissions.applyPolicy();
    await log.committed();
    return hosting.summary(log.sessionId);
  }),

  method('_acpmux/rename', (hosting, log, { newName }) => {
    if (newName !== log.detail.name) {
      checkNameFree(hosting.store, newName);
      log.append('renamed', { from: log.detail.name, to: newName });
    }
    // At once, so that no other chat can take the name in between.
    hosting.logs.flush(log);
    return hosting.summary(log.sessionId);
  }),

  method('session/set_mode', async (hosting, log, { modeId }) => {
    await changeSettings(hosting, log, (settings) => settings.setMode(modeId));
    return {};
  }),

  method('session/set_model', async (hosting, log, { modelId }) => {
    await changeSettings(hosting, log, (settings) => settings.setModel(modelId));
    return {};
  }),

  method('session/set_config_option', async (hosting, log, { configId, value }) => {
    const { detail } = await changeSettings(hosting, log, (it) => it.setOption(configId, value));
    return { configOptions: detail.configOptions ?? [] };
  }),

  method('session/close', stop),

  method('session/delete', async (hosting, { sessionId }) => {
    await hosting.purge(sessionId);
    return {};
  }),

  method('_acpmux/kill', async (hosting, log, { purge }) => {
    await (purge ? hosting.purge(log.sessionId) : stop(hosting, log));
    return { sessionId: log.sessionId, purged: purge === true };
  }),

  method('_statechat/diagnose', ({ supervisor }, log) => diagnose(supervisor, log.detail)),
]);
