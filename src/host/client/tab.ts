import type { ContentBlock } from '@agentclientprotocol/sdk';
import { RunningTab, type TabActor } from '../../actors/client/running-tab.js';
import type { RequestOptions } from '../../actors/link.js';
import type { TabEvent } from '../../machines/tab.js';
import { blocksOf, promptBlocks } from '../../model/client/composer.js';
import type { NewChatOptions, PromptTarget } from '../../model/client/journal.js';
import { TAB_PAGE_RECORDS } from '../../model/client/limits.js';
import type { LoadedLog } from '../../model/client/loaded-log.js';
import { randomId } from '../../model/client/random-id.js';
import {
  parseSavedComposers,
  type SavedComposer,
  textOnly,
} from '../../model/client/saved-composer.js';
import type { ComposerView, TabView } from '../../model/client/view.js';
import { fromWireError, invalidParams, notFound } from '../../model/errors.js';
import { toolOutputOf } from '../../model/fold/fold.js';
import { checkOptions, checkValue } from '../../model/options.js';
import type { Policy } from '../../model/policy.js';
import type { ToolRow } from '../../model/row.js';
import type { Method, ParamsOf, ResultOf } from '../../model/wire.js';
import { Attendant } from './attendant.js';
import { Composers } from './composers.js';
import { CHAT_KEY, PROMPT_RULES } from './option-rules.js';
import type { Page } from './page.js';
import { answerPermission, type PermissionAnswer, type PermissionHandler } from './permissions.js';
import { PromptHandle } from './prompt-handle.js';
import { tabClosed, ViewStore } from './view-store.js';

export interface TabOptions {
  /** How many records a chat opens with: 400 unless given, and 0 for none. */
  history?: number;
  /** Whether a person is looking, so that a turn's end does not mark the chat unread. Default true. */
  visible?: boolean;
  /** What the first prompt of an empty tab makes its chat with. */
  newChat?: NewChatOptions;
  /**
   * Answers permission requests in a script. With none, and with nothing watching the tab, a
   * request fails the prompt's handle with `permission.unanswered` rather than hang.
   */
  onPermission?: PermissionHandler;
}

export interface PromptOptions {
  /** An id of your own: a chat runs each at most once, and a repeat gets the first outcome. */
  promptId?: string;
  /** Ids of earlier versions. Either they never run, or this is refused because one has. */
  replaces?: string[];
  /** Stops the waiting, and withdraws the prompt if it is undelivered. A turn is left to run. */
  signal?: AbortSignal;
}

/** One view of one chat at a time. Nothing in it is shared with any other tab. */
export class Tab {
  /** What the first prompt of an empty tab makes its chat with. */
  newChat: NewChatOptions;
  readonly #page: Page;
  readonly #running: RunningTab;
  readonly #store: ViewStore;
  readonly #composers: Composers;
  readonly #attendant: Attendant;
  readonly #history: number;
  /** Every prompt typed before the tab has a chat bears this, and so they make one between them. */
  #newChatKey = randomId();

  /** @internal */
  constructor(page: Page, id: string, options: TabOptions) {
    const { history = TAB_PAGE_RECORDS, visible = true, newChat = {}, onPermission } = options;
    this.newChat = newChat;
    this.#page = page;
    this.#history = history;
    this.#composers = new Composers(page, () => this.#drawComposer());
    this.#running = new RunningTab({
      ...page,
      id,
      history,
      visible,
      tails: history > 0 ? page.tails : undefined,
      taken: (chat, records) => page.outbox.noteRecords(chat, records),
      drawing: (key, chat, log) => {
        this.#composers.rename(key, chat);
        return this.#composerView(chat, log);
      },
    });
    this.#store = new ViewStore(this.#running, page.runtime);
    this.#attendant = new Attendant(page, onPermission);
    this.#store.subscribe((view) => this.#attendant.review(view));
    this.#attendant.watchers.addSubscribersOf(this.#running.actor);
    const made = page.outbox.resolutions.subscribe(({ target, chat }) => {
      if ('key' in target && target.key === this.#newChatKey) this.#chatMade(chat);
    });
    this.#running.signal.addEventListener('abort', () => {
      made.unsubscribe();
      this.#composers.close();
    });
  }

  /** The tab's XState actor, whose context holds the view: `useSelector` works on it. */
  get actor(): TabActor {
    return this.#running.actor;
  }

  get view(): TabView {
    return this.#store.view;
  }

  /** With `subscribe`, this fits React's `useSyncExternalStore`. */
  readonly getSnapshot = (): TabView => this.view;

  /** Calls the listener after each change, until the function that it returns is called. */
  readonly subscribe = (listener: (view: TabView) => void): (() => void) =>
    this.#attendant.watchers.addListener(listener, (it) => this.#store.subscribe(it));

  /** The first view, this one included, that passes a test. Rejects if the tab closes first. */
  until(passes: (view: TabView) => unknown, { signal }: RequestOptions = {}): Promise<TabView> {
    return this.#attendant.watchers.addWait(this.#store.until(passes, signal));
  }

  /**
   * Resolves once the tab is up to date with its chat. Rejects if the chat cannot be opened, though
   * the tab keeps trying one that is only out of reach.
   */
  async ready({ signal }: RequestOptions = {}): Promise<TabView> {
    const cannotOpen = ({ error, detail, status }: TabView): boolean =>
      !!error && !detail && status !== 'closed';
    const isSettled = (it: TabView) =>
      it.status === 'empty' || it.status === 'live' || cannotOpen(it);
    const view = await this.#store.until(isSettled, signal);
    if (cannotOpen(view)) this.#throwError();
    return view;
  }

  /** Shows another chat, by id, name or prefix; or, with null, none. A kept tail is drawn at once. */
  select(chat: string | null): void {
    checkValue('A tab’s chat', chat, CHAT_KEY);
    if (chat !== null && chat !== this.view.chat) this.#page.opening(chat);
    this.#show(chat);
  }

  /** Gives the chat's tail to the page host. Call it before opening the chat in another page. */
  handOver(): void {
    this.#running.send({ type: 'opened.elsewhere' });
  }

  /** Adds the page of history before the first row. During a reconnect it waits for the link. */
  async loadOlder({ signal }: RequestOptions = {}): Promise<void> {
    if (!this.view.canLoadOlder) return;
    this.#running.send({ type: 'older.wanted' });
    const { error } = await this.#store.until(({ loadingOlder }) => !loadingOlder, signal);
    if (error) this.#throwError();
  }

  setDraft(text: string, attachments: readonly ContentBlock[] = this.view.attachments): void {
    this.#composers.of(this.view.chat).draft = { text, attachments };
    this.redraw();
  }

  dismissNotice(): void {
    this.#composers.of(this.view.chat).dismissNotice();
    this.redraw();
  }

  /**
   * The drafts of all the tab's chats as JSON data, with the prompts that came back to them. Save
   * this and not `view.draft`, whose text alone would be a new prompt and could run a second time.
   */
  exportComposers({ attachments = true }: { attachments?: boolean } = {}): SavedComposer[] {
    return this.#composers.saved().map((saved) => {
      const mayHaveMadeChat = saved.chat === null && saved.returned.length > 0;
      const whole = mayHaveMadeChat ? { ...saved, newChatKey: this.#newChatKey } : saved;
      return attachments ? whole : textOnly(whole);
    });
  }

  /** Adds what `exportComposers` gave, as in a tab that has just been opened after a reload. */
  restoreComposers(composers: readonly SavedComposer[]): void {
    if (this.view.status === 'closed') throw tabClosed();
    for (const saved of parseSavedComposers(composers)) {
      // Prompts on their way to a new chat are known by the key that they bear.
      const isKeyInUse = this.#composers.view(null).sends.length > 0;
      if (saved.newChatKey && !isKeyInUse) this.#newChatKey = saved.newChatKey;
      this.#composers.restore(saved);
    }
    this.redraw();
  }

  /** Says whether a person is looking. A turn that ends while nobody is leaves its chat unread. */
  setVisible(visible: boolean): void {
    this.#running.setVisible(visible);
  }

  /**
   * Sends a prompt, by default the draft, to the chat shown now. It is sent again if the link
   * drops, runs at most once, and returns to the draft if it cannot be delivered.
   */
  prompt(input?: string | ContentBlock[], options: PromptOptions = {}): PromptHandle {
    checkOptions('prompt', options, PROMPT_RULES);
    const { signal, ...ids } = options;
    const { chat, draft, attachments, status } = this.view;
    if (status === 'closed') throw tabClosed();
    signal?.throwIfAborted();
    const blocks = promptBlocks(input ?? blocksOf({ text: draft, attachments }));
    const send = this.#composers.send(chat, this.#target(), blocks, ids);
    const handle = new PromptHandle(this.#page, send, this.#running, signal);
    this.#attendant.attend(send, handle);
    this.#page.outbox.start(send);
    this.#store.flush();
    return handle;
  }

  /** Ends the chat's running turn, whoever began it. */
  async cancel(): Promise<void> {
    await this.#request('session/cancel', {});
  }

  /** Answers one of `view.permissions`. The first answer from any client wins. */
  async answer(permissionId: string, answer: PermissionAnswer): Promise<void> {
    const { chat, permissions } = this.view;
    const pending = permissions.find((it) => it.permissionId === permissionId);
    if (!pending) {
      throw notFound('permission.not_found', 'That request is not open in this tab’s chat.');
    }
    await answerPermission(this.#page.connection, `${chat}`, pending, answer);
  }

  /** Takes a prompt out of the queue. False if it was not there, as when its turn has begun. */
  async removeQueued(promptId: string): Promise<boolean> {
    return (await this.#request('_acpmux/queue_remove', { promptId })).removed;
  }

  async setMode(modeId: string): Promise<void> {
    await this.#request('session/set_mode', { modeId });
  }

  async setModel(modelId: string): Promise<void> {
    await this.#request('session/set_model', { modelId });
  }

  /** Sets one of the agent's `detail.configOptions`. */
  async setOption(configId: string, value: string | boolean): Promise<void> {
    await this.#request('session/set_config_option', { configId, value });
  }

  async setPolicy(policy: Policy): Promise<void> {
    await this.#request('_acpmux/set_policy', { policy });
  }

  /** All of a tool's output, of which its row may hold only the start. */
  async toolOutput({ output, fullOutputAt }: ToolRow, options?: RequestOptions): Promise<string> {
    if (fullOutputAt === undefined) return output;
    const range = { afterSeq: fullOutputAt - 1, limit: 1 };
    const [record] = (await this.#request('_acpmux/events', range, options)).events;
    const whole = record?.seq === fullOutputAt ? toolOutputOf(record) : undefined;
    if (whole) return whole;
    throw notFound('record.not_found', 'The chat no longer holds that tool call’s output.');
  }

  /** Stops reading the chat. Prompts that are on their way go on. */
  close(): void {
    this.send({ type: 'close' });
    this.#composers.handBackUnseen(this.view.chat);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  send(event: TabEvent): void {
    this.#running.send(event);
    this.#store.flush();
  }

  /** @internal Shows the composer as it now is, and tells listeners at once. */
  redraw(): void {
    this.#drawComposer();
    this.#store.flush();
  }

  /** @internal */
  get signal(): AbortSignal {
    return this.#running.signal;
  }

  #show(chat: string | null, afterSeq?: number): void {
    const left = this.view.chat;
    this.#running.select(chat, afterSeq);
    if (left !== chat) this.#composers.leave(left);
    this.redraw();
  }

  #chatMade(chat: string): void {
    this.#newChatKey = randomId();
    this.#composers.rename(null, chat);
    // A tab with no history would otherwise miss the start of the turn.
    if (this.view.chat === null) this.#show(chat, this.#history === 0 ? 0 : undefined);
  }

  #target(): PromptTarget {
    const { chat, heading } = this.view;
    if (chat === null) return { key: this.#newChatKey, newChat: this.#page.placed(this.newChat) };
    return heading ? { chat } : { name: chat };
  }

  #composerView(chat: string | null, log: LoadedLog | undefined): ComposerView {
    return this.#composers.view(chat, log?.detail ? (id) => log.shows(id) : undefined);
  }

  #drawComposer(): void {
    if (this.signal.aborted) return;
    const { chat, status } = this.view;
    const view = this.#composerView(chat, status === 'live' ? this.#running.visit?.log : undefined);
    const isNew = Object.entries(view).some(([key, it]) => it !== this.view[key as keyof TabView]);
    if (isNew) this.#running.send({ type: 'composer.changed', chat, view });
  }

  #throwError(): void {
    const { error } = this.#running.actor.getSnapshot().context;
    if (error) throw fromWireError(error);
  }

  async #request<M extends Method>(
    method: M,
    params: Omit<ParamsOf<M>, 'sessionId'>,
    options?: RequestOptions,
  ): Promise<ResultOf<M>> {
    const { chat: sessionId, status } = this.view;
    if (status === 'closed') throw tabClosed();
    if (sessionId === null) {
      throw invalidParams('tab.empty', 'The tab shows no chat. Select one, or send a prompt.');
    }
    return this.#page.connection.request(method, { ...params, sessionId } as ParamsOf<M>, options);
  }
}
