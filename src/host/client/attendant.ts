import type { PromptSend } from '../../actors/client/prompt-send.js';
import { RunningTab, UNSEEN } from '../../actors/client/running-tab.js';
import { observe } from '../../actors/runtime.js';
import { EMPTY_VIEW, type TabView } from '../../model/client/view.js';
import { StatechatError } from '../../model/errors.js';
import type { PendingPermission } from '../../model/summary.js';
import type { Page } from './page.js';
import { PermissionRelay } from './permission-relay.js';
import type { PermissionHandler } from './permissions.js';
import type { PromptHandle } from './prompt-handle.js';
import { Watchers } from './watchers.js';

/** Why a script's prompt cannot go on. The request stays open, for any client to answer. */
function unanswered({ permissionId, request }: PendingPermission): StatechatError {
  const what = request.toolCall.title ?? 'use a tool';
  const message = `The agent asks for permission (${what}), and nothing here can answer. Give the tab an onPermission, or the chat a policy.`;
  return new StatechatError('permission.unanswered', message, { data: { permissionId } });
}

/** Sees that no permission request leaves a script's prompt hanging, even once its tab has moved on. */
export class Attendant {
  readonly watchers = new Watchers((wasSatisfied) => this.#unwatched(wasSatisfied));
  readonly #page: Page;
  readonly #handler: PermissionHandler | undefined;
  readonly #unfinished = new Map<PromptSend, PromptHandle>();
  /** For each chat that the tab has left with a prompt unfinished, a tab that nobody sees. */
  readonly #standIns = new Map<string, RunningTab>();
  #relay: PermissionRelay;
  #view = EMPTY_VIEW;

  constructor(page: Page, handler: PermissionHandler | undefined) {
    this.#page = page;
    this.#handler = handler;
    this.#relay = this.#newRelay();
  }

  attend(send: PromptSend, handle: PromptHandle): void {
    this.#unfinished.set(send, handle);
    send.phases.subscribe({
      next: () => this.#placeStandIns(),
      complete: () => this.#unfinished.delete(send),
    });
  }

  /** Takes each view of the tab. */
  review(view: TabView): void {
    this.#view = view;
    this.#placeStandIns();
    this.#relay.review(view);
  }

  #unwatched(wasSatisfied: boolean): void {
    // A new relay looks again at the requests that the old one left to a watcher.
    if (!wasSatisfied && !this.#handler) this.#relay = this.#newRelay();
    this.review(this.#view);
  }

  #handleOf({ detail }: TabView): PromptHandle | undefined {
    return [...this.#unfinished.values()].find((it) => it.promptId === detail?.turn?.promptId);
  }

  #newRelay(): PermissionRelay {
    const { connection, runtime } = this.#page;
    const refuseToHang: PermissionHandler = (request, { own }) => {
      if (own && this.watchers.isEmpty) throw unanswered(request);
      return undefined;
    };
    return new PermissionRelay({
      connection,
      handler: this.#handler ?? refuseToHang,
      isOwn: (view) => !!this.#handleOf(view),
      failed: (error, view) => {
        const handle = this.#handleOf(view);
        if (handle) handle.abandon(error);
        else runtime.onError(error);
      },
    });
  }

  #placeStandIns(): void {
    const { chat: shown, status, heading } = this.#view;
    const isScript = this.#handler !== undefined || this.watchers.isEmpty;
    // A chat that is being opened by name may be any of them.
    const mayShow = (chat: string | null): boolean =>
      status !== 'closed' && (chat === shown || (status === 'opening' && !heading));
    const left = new Set<string>();
    for (const { phase, chat } of isScript ? this.#unfinished.keys() : []) {
      if (phase === 'delivered' && !mayShow(chat)) left.add(`${chat}`);
    }
    for (const [chat, standIn] of this.#standIns) {
      if (left.has(chat)) continue;
      this.#standIns.delete(chat);
      standIn.send({ type: 'close' });
    }
    for (const chat of left) if (!this.#standIns.has(chat)) this.#standIn(chat);
  }

  #standIn(chat: string): void {
    const relay = this.#newRelay();
    const standIn = new RunningTab({ ...this.#page, ...UNSEEN, id: `attending-${chat}` });
    this.#standIns.set(chat, standIn);
    observe(standIn.actor, ({ context: { view } }) =>
      relay.review(this.#handleOf(view) ? view : EMPTY_VIEW),
    );
    standIn.select(chat);
  }
}
