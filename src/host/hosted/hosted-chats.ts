import { audit, fromEvent, Subject, takeUntil } from 'rxjs';
import { timerOn } from '../../actors/deadline.js';
import type { Runtime } from '../../actors/runtime.js';
import type { InProcessAgent } from '../../io/agent-process.js';
import { unknownMethod } from '../../io/rpc.js';
import { ChatLogs } from '../../io/store/chat-logs.js';
import type { StoredChat } from '../../io/store/chat-table.js';
import type { Store } from '../../io/store/store.js';
import type { Config } from '../../model/config.js';
import { unknownChat } from '../../model/errors.js';
import { type Inherited, isUnsettled, splitDetail } from '../../model/hosted-chat.js';
import { SETTLE_AFTER_MS } from '../../model/limits.js';
import type { ParsedParams } from '../../model/params.js';
import type { ChatDetail, ChatSummary, SummaryChange } from '../../model/summary.js';
import type { Caller, Chat, ChatFinder } from '../hub/source.js';
import { CHAT_METHODS } from './chat-methods.js';
import { Followers } from './followers.js';
import type { Hosting } from './hosting.js';
import { Launcher } from './launcher.js';
import { type ChatPlan, createChat, newChat } from './new-chat.js';
import { type InheritedChat, readHosted } from './read.js';
import { Supervisor } from './supervisor.js';

export interface HostedChatsOptions {
  runtime: Runtime;
  store: Store;
  config(): Config;
  agents: Readonly<Record<string, InProcessAgent>>;
  cwd: string | undefined;
  defer(commit: () => void): void;
  closing: AbortSignal;
  /** The transcript that holds an adopted chat's earlier records. */
  inheritedChat(origin: Inherited & { sessionId: string }): InheritedChat;
}

/** The chats whose agents this hub runs. */
export class HostedChats implements ChatFinder, Hosting {
  readonly changes = new Subject<SummaryChange>();
  readonly store: Store;
  readonly logs: ChatLogs;
  readonly launcher: Launcher;
  readonly supervisor: Supervisor;
  readonly #options: HostedChatsOptions;
  readonly #followers = new Followers((sessionId) => this.#followersChanged(sessionId));

  constructor(options: HostedChatsOptions) {
    const { runtime, store, config, agents, cwd, defer, closing } = options;
    const { onError, clock } = runtime;
    this.#options = options;
    this.store = store;
    const failures = new Subject<unknown>();
    failures.subscribe(onError);
    failures
      .pipe(
        audit(() => timerOn(clock, SETTLE_AFTER_MS)),
        takeUntil(fromEvent(closing, 'abort')),
      )
      .subscribe(() => this.#settleFollowed());
    this.logs = new ChatLogs(store, {
      now: () => clock.now(),
      defer,
      onError: (error) => failures.next(error),
    });
    this.launcher = new Launcher({ store, config, agents, cwd, onError });
    this.supervisor = new Supervisor({
      runtime,
      store,
      closing,
      logs: this.logs,
      launcher: this.launcher,
      followers: this.#followers,
      idleMs: config().agentIdleSeconds * 1000,
    });
    this.logs.committed.subscribe((committed) => {
      this.#followers.publish(committed);
      if (!this.changes.observed) return;
      for (const { kind, detail } of committed.changes)
        this.#announce(kind, splitDetail(detail).summary);
    });
  }

  find(key: string, match: 'exact' | 'prefix'): Chat[] {
    const { chats } = this.store;
    const ids = match === 'prefix' ? chats.startingWith(key) : [chats.named(key) ?? []].flat();
    return ids.map((sessionId) => this.chat(sessionId));
  }

  chat(sessionId: string): Chat {
    return {
      ref: { sessionId },
      detail: () => this.#detail(sessionId),
      read: (range, signal) => {
        const stored = this.#stored(sessionId);
        return readHosted(this.store, stored, this.#inherited(stored), range, signal);
      },
      follow: (visible) => this.#followers.follow(sessionId, visible),
      call: (...call) => this.#call(sessionId, ...call),
    };
  }

  attached(sessionId: string): number {
    return this.#followers.count(sessionId);
  }

  summary(sessionId: string): ChatSummary {
    const summary = this.store.chats.summary(sessionId);
    if (!summary) throw unknownChat(sessionId);
    return this.#withFollowers(summary);
  }

  /** The chat that an agent's session belongs or belonged to. */
  ownerOf(agentSessionId: string): string | undefined {
    return this.store.chats.ownerOf(agentSessionId);
  }

  /** Stores a chat without starting its agent, and returns its id. */
  create(plan: ChatPlan): string {
    return createChat(this, plan, this.#options.runtime.clock.now());
  }

  newChat(params: ParsedParams<'session/new'>): Promise<string> {
    return newChat(this, params, (plan) => this.create(plan));
  }

  async purge(sessionId: string): Promise<void> {
    const log = this.supervisor.open(sessionId);
    const stopped = this.supervisor.stop(log);
    // Those who wait on its prompts are told that these were cancelled, before it goes.
    this.logs.flush(log);
    this.store.commit(() => this.store.chats.remove(log.id));
    this.logs.discard(log, unknownChat(sessionId));
    this.#followers.end(sessionId);
    this.changes.next({ kind: 'purged', ref: { sessionId } });
    await stopped;
  }

  async close(): Promise<void> {
    await this.supervisor.close();
    this.logs.commit();
    this.changes.complete();
  }

  #call(
    sessionId: string,
    method: string,
    params: unknown,
    caller: Caller,
    signal: AbortSignal,
  ): unknown {
    const serve = CHAT_METHODS.get(method);
    if (serve) return serve(this, this.supervisor.open(sessionId), params, caller);
    const inherited = this.#inherited(this.#stored(sessionId));
    if (!inherited) throw unknownMethod(method);
    return inherited.call(method, params, caller, signal);
  }

  #stored(sessionId: string): StoredChat {
    const stored = this.store.chats.load(sessionId);
    if (!stored) throw unknownChat(sessionId);
    return stored;
  }

  #detail(sessionId: string): ChatDetail {
    const { detail } = this.#stored(sessionId);
    // A failed commit leaves a chat looking busy with nothing running. Whoever looks puts it right.
    if (isUnsettled(detail)) this.supervisor.open(sessionId);
    return this.#withFollowers(detail);
  }

  /** Followers do not look again by themselves. If this cannot be committed either, it comes round again. */
  #settleFollowed(): void {
    try {
      for (const sessionId of this.store.chats.unsettled()) {
        if (this.#followers.count(sessionId) > 0) this.supervisor.open(sessionId);
      }
    } catch (error) {
      this.#options.runtime.onError(error);
    }
  }

  #inherited({
    detail: { sessionId },
    setup: { inherited },
  }: StoredChat): InheritedChat | undefined {
    return inherited && this.#options.inheritedChat({ sessionId, ...inherited });
  }

  #withFollowers<S extends ChatSummary>(summary: S): S {
    summary.attached = this.attached(summary.sessionId);
    return summary;
  }

  #announce(kind: string, summary: ChatSummary): void {
    this.changes.next({ kind, seq: summary.lastSeq, summary: this.#withFollowers(summary) });
  }

  #followersChanged(sessionId: string): void {
    const summary = this.#options.closing.aborted ? undefined : this.store.chats.summary(sessionId);
    if (!summary) return;
    this.#announce('attached', summary);
    if (!this.#followers.isWatched(sessionId)) return;
    const log = this.logs.open(sessionId);
    if (log.detail.unread) log.patch('read', { unread: false });
  }
}
