import { LRUCache } from 'lru-cache';
import { AgentOutput } from '../../actors/hosted/agent-output.js';
import { RunningChat } from '../../actors/hosted/running-chat.js';
import { TurnLedger } from '../../actors/hosted/turn-ledger.js';
import type { Runtime } from '../../actors/runtime.js';
import { reap } from '../../io/process-tree.js';
import type { ChatLog } from '../../io/store/chat-log.js';
import type { ChatLogs } from '../../io/store/chat-logs.js';
import type { Store } from '../../io/store/store.js';
import { corruption } from '../../io/store/store-error.js';
import { outcomeUnknown } from '../../model/agent-errors.js';
import { deferred } from '../../model/deferred.js';
import { StatechatError, toWireError } from '../../model/errors.js';
import { isUnsettled } from '../../model/hosted-chat.js';
import type { Followers } from './followers.js';
import type { Launcher } from './launcher.js';

/** An agent's last words matter most after it has died, so they outlive its actor. */
const KEPT_OUTPUTS = 256;

export interface SupervisorOptions {
  runtime: Runtime;
  store: Store;
  logs: ChatLogs;
  followers: Followers;
  launcher: Launcher;
  idleMs: number;
  /** Aborts when the hub begins to close. */
  closing: AbortSignal;
}

/** Owns the chat actors: starts one when a chat has work, and settles chats that lost theirs. */
export class Supervisor {
  readonly #options: SupervisorOptions;
  readonly #running = new Map<string, RunningChat>();
  readonly #gone = new Map<RunningChat, Promise<unknown>>();
  readonly #outputs = new LRUCache<string, AgentOutput>({ max: KEPT_OUTPUTS });

  constructor(options: SupervisorOptions) {
    this.#options = options;
  }

  get liveAgents(): number {
    return this.#running.size;
  }

  running(sessionId: string): RunningChat | undefined {
    return this.#running.get(sessionId);
  }

  output(sessionId: string): string[] {
    return (this.running(sessionId)?.output ?? this.#outputs.get(sessionId))?.lines() ?? [];
  }

  /** Finishes what the last hub left: its agents first, so that none writes beside a new one. */
  async recover(): Promise<void> {
    const { store, logs } = this.#options;
    const agents = store.agents();
    await reap(agents);
    const unsettled = store.chats.unsettled();
    const lost = unsettled.find((sessionId) => !store.chats.load(sessionId));
    if (lost !== undefined) throw corruption(`the chat ${lost} is listed, but cannot be loaded`);
    for (const sessionId of unsettled) this.open(sessionId);
    logs.commit();
    // A failed commit is only reported, and a hub can serve with a full disk. Not so with damage.
    store.damaged.throwIfAborted();
    for (const agent of agents) store.forgetAgent(agent);
  }

  /** A chat's log, for a caller that is about to change the chat. */
  open(sessionId: string): ChatLog {
    if (this.#options.closing.aborted)
      throw new StatechatError('hub.closing', 'The daemon is stopping. Try again once it is back.');
    const log = this.#options.logs.open(sessionId);
    if (!this.#running.has(sessionId) && isUnsettled(log.detail)) this.#settle(log);
    return log;
  }

  /** The chat's actor, started if the chat was at rest. */
  wake(log: ChatLog): RunningChat {
    return this.#running.get(log.sessionId) ?? this.#start(log);
  }

  /** Ends the chat's turn, queue and agent. Resolves once the agent's processes have gone. */
  async stop(log: ChatLog): Promise<void> {
    const chat = this.running(log.sessionId);
    if (chat) chat.send({ type: 'stop.requested' });
    else if (log.detail.status !== 'closed') log.append('status', { status: 'closed' });
    await chat?.agentGone;
  }

  async close(): Promise<void> {
    for (const chat of this.#running.values()) chat.send({ type: 'hub.closing' });
    await Promise.all(this.#gone.values());
  }

  /** After a crash or a failed commit, a chat's row says that it is busy while nothing runs. */
  #settle(log: ChatLog): void {
    const { store, followers } = this.#options;
    const { pending, turn } = log.detail;
    for (const { permissionId } of pending) {
      log.append('permission_decision', { permissionId, outcome: { outcome: 'cancelled' } });
    }
    if (turn && store.prompts.entry(log.id, turn.promptId)?.state !== 'accepted') {
      const ledger = new TurnLedger(log, store, () => followers.isWatched(log.sessionId));
      ledger.ended({ error: toWireError(outcomeUnknown()) });
    }
    if (log.detail.turn || log.detail.queued > 0) this.#start(log);
    else log.append('status', { status: 'idle' });
  }

  #start(log: ChatLog): RunningChat {
    const { runtime, store, logs, followers, launcher, idleMs } = this.#options;
    const { sessionId, harness, cwd } = log.detail;
    const output = new AgentOutput();
    const release = logs.hold(log);
    const ended = deferred();
    const chat = new RunningChat({
      runtime,
      store,
      log,
      output,
      idleMs,
      launch: () => launcher.launch(harness, cwd, output),
      isWatched: () => followers.isWatched(sessionId),
      commit: () => logs.commit(),
      onEnd: (error) => {
        this.#running.delete(sessionId);
        this.#outputs.set(sessionId, output);
        if (error) logs.discard(log, error);
        release();
        ended.resolve();
      },
    });
    const gone = ended.promise.then(() => chat.agentGone);
    this.#gone.set(
      chat,
      gone.then(() => this.#gone.delete(chat)),
    );
    this.#running.set(sessionId, chat);
    chat.actor.start();
    return chat;
  }
}
