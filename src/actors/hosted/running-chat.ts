import type { SessionNotification, StopReason } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal/lite';
import { type Actor, fromPromise, type StateValue, waitFor } from 'xstate';
import type { AgentProcess } from '../../io/agent-process.js';
import type { ChatLog } from '../../io/store/chat-log.js';
import type { Store } from '../../io/store/store.js';
import { type ChatEvent, chatMachine, statusOf } from '../../machines/chat.js';
import { agentStopped } from '../../model/agent-errors.js';
import { fromWireError } from '../../model/errors.js';
import type { Harness } from '../../model/harness.js';
import { observe, type Runtime, rootActor, sendIfActive } from '../runtime.js';
import { AgentLink } from './agent-link.js';
import { agentLogic } from './agent-logic.js';
import type { AgentOutput } from './agent-output.js';
import { agentSessionIdOf } from './agent-session.js';
import { PermissionDesk } from './permission-desk.js';
import { Settings } from './settings.js';
import { TurnLedger } from './turn-ledger.js';

export interface RunningChatOptions {
  runtime: Runtime;
  store: Store;
  log: ChatLog;
  output: AgentOutput;
  idleMs: number;
  /** Throws if the harness or the chat's folder is missing. */
  launch(): { harness: Harness; process: AgentProcess };
  isWatched(): boolean;
  commit(): void;
  /** Called once, when the actor has ended. With an error, the log may not match the store. */
  onEnd(error?: unknown): void;
}

/** Anything else from an agent that is not serving is replayed history, or a turn already ended. */
const OFFER_KINDS = new Set([
  'available_commands_update',
  'config_option_update',
  'current_mode_update',
]);

/** The chat and agent machines of one hosted chat, given their effects. */
export class RunningChat {
  readonly log: ChatLog;
  readonly turns: TurnLedger;
  readonly permissions: PermissionDesk;
  readonly actor: Actor<typeof chatMachine>;
  readonly output: AgentOutput;
  /** When the chat entered the state that it is in. */
  since: number;
  readonly #options: RunningChatOptions;
  #link: AgentLink | undefined;

  constructor(options: RunningChatOptions) {
    const { runtime, store, log, idleMs, isWatched } = options;
    const { sessionId, turn, queue } = log.detail;
    this.#options = options;
    this.log = log;
    this.output = options.output;
    this.since = runtime.clock.now();
    this.turns = new TurnLedger(log, store, isWatched);
    this.permissions = new PermissionDesk(log, (event) => this.send(event));
    const abandon = (): void => void this.actor.stop();
    this.actor = rootActor(runtime, this.#chatLogic(), {
      id: `chat:${sessionId}`,
      input: {
        sessionId,
        idleMs,
        turn: turn?.promptId ?? null,
        queue: queue.map((it) => it.promptId),
      },
      onEnd: (error) => {
        log.ended.removeEventListener('abort', abandon);
        this.#link?.process.kill();
        if (error ?? log.ended.aborted) this.turns.failWaiters(error ?? log.ended.reason);
        options.onEnd(error);
      },
    });
    let state: StateValue | undefined;
    observe(this.actor, (snapshot) => {
      if (!dequal(state, snapshot.value)) this.since = runtime.clock.now();
      state = snapshot.value;
      const status = statusOf(snapshot);
      const isSuspended = snapshot.hasTag('suspended');
      if (status !== log.detail.status && !isSuspended) log.append('status', { status });
    });
    log.ended.addEventListener('abort', abandon);
  }

  get agentPid(): number | null {
    return this.#link?.process.pid ?? null;
  }

  /** Resolves once the current agent's processes have all gone. */
  get agentGone(): Promise<unknown> {
    return Promise.resolve(this.#link?.exited);
  }

  send(event: ChatEvent): void {
    sendIfActive(this.actor, event);
  }

  /** Waits for an agent that is starting, and throws what kept it from starting. */
  async agentStarted(): Promise<void> {
    const { context } = await waitFor(
      this.actor,
      (it) => !it.matches({ hosting: 'starting' }),
    ).catch(() => {
      throw this.log.ended.reason ?? agentStopped();
    });
    if (!this.#isServing()) throw context.failure ? fromWireError(context.failure) : agentStopped();
  }

  /** Settings that reach the agent, if one is serving. */
  settings(): Settings {
    return new Settings(this.log, this.#isServing() ? this.#link : undefined);
  }

  #isServing(): boolean {
    return this.actor.getSnapshot().hasTag('serving');
  }

  #chatLogic(): typeof chatMachine {
    const { log, turns, permissions } = this;
    return chatMachine.provide({
      actors: {
        agent: agentLogic(log, () => this.#launch()),
        commitSend: fromPromise(() => turns.sending()),
        runTurn: fromPromise(({ signal }) => this.#runTurn(signal)),
      },
      actions: {
        recordQueued: (_, promptId) => turns.queued(promptId),
        recordWithdrawn: (_, promptIds) => {
          for (const promptId of promptIds) turns.withdrawn(promptId);
        },
        recordTurnStart: ({ context }) => turns.started(context.turn ?? ''),
        recordTurnEnd: (_, end) => turns.ended(end),
        applyPolicy: () => permissions.applyPolicy(),
        presentPermission: (_, permissionId) => permissions.present(permissionId),
        dismissPermissions: () => permissions.dismissAll(),
        askAgentToCancel: () =>
          this.#link?.notify('session/cancel', { sessionId: agentSessionIdOf(log) }),
      },
    });
  }

  async #runTurn(signal: AbortSignal): Promise<StopReason> {
    const params = { sessionId: agentSessionIdOf(this.log), prompt: this.turns.current.blocks };
    return this.#link?.prompt(params, signal) ?? 'cancelled';
  }

  #launch(): AgentLink {
    const { harness, process } = this.#options.launch();
    this.#link = new AgentLink(harness, process, this.output, {
      update: (notification) => this.#record(notification),
      permission: (params, requestId) => this.permissions.receive(params, requestId),
      withdrawn: (requestId) => this.permissions.withdraw(requestId),
      unreadable: ({ reason, message }) =>
        this.log.append('unsupported', {
          reason,
          text: `A message from the agent was lost: ${message}`,
        }),
    });
    return this.#link;
  }

  #record(notification: SessionNotification): void {
    const { update } = notification;
    const isServing = this.#isServing();
    if (!isServing && !OFFER_KINDS.has(update.sessionUpdate)) return;
    this.log.appendUpdate(notification);
    if (this.log.isHeavy) this.#options.commit();
    this.permissions.observe(update);
    if (isServing && OFFER_KINDS.has(update.sessionUpdate)) this.settings().follow(update);
  }
}
