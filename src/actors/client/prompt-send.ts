import { BehaviorSubject, type Observable } from 'rxjs';
import { type Actor, fromCallback, fromPromise, type SnapshotFrom } from 'xstate';
import { isInDoubt, type PromptSendEvent, promptSendMachine } from '../../machines/prompt-send.js';
import { contentOf, type ReturnedPrompt } from '../../model/client/composer.js';
import type { JournalEntry, PromptTarget } from '../../model/client/journal.js';
import { NOT_SENT } from '../../model/client/send-errors.js';
import { problemOf } from '../../model/client/view.js';
import { fromWireError, toWireError, type WireError } from '../../model/errors.js';
import { chatKey } from '../../model/summary.js';
import type {} from '../../model/transcript/wire.js';
import type { PromptAccepted, PromptResult } from '../../model/wire.js';
import type { Connection } from '../connection.js';
import type { Link } from '../link.js';
import { Owners } from '../owners.js';
import { observe, type Runtime, rootActor, sendIfActive } from '../runtime.js';
import { anyLanded, makeChat } from './chat-requests.js';
import type { HostLink } from './host-link.js';

/** A send's state, as coarsely as its owners care. */
export type SendPhase =
  | 'sending'
  | 'waiting'
  | 'delivered'
  | 'returned'
  | 'ended'
  | 'abandoned'
  | 'landedLate'
  | 'dismissed';

export const isUndelivered = (phase: SendPhase): boolean =>
  phase === 'sending' || phase === 'waiting';

export interface SendOptions {
  runtime: Runtime;
  connection: Connection;
  /** The host whose journal takes the prompt, if one does. */
  journal: HostLink | undefined;
  resend: boolean;
  /** Whether the caller chose the promptId. */
  named: boolean;
  /** Resolves once no prompt that was typed before this one, for its chat, is undelivered. */
  inLine(send: PromptSend, signal: AbortSignal): Promise<void>;
  /** The prompt's target has turned out to be this chat. */
  resolved(target: PromptTarget, chat: string): void;
}

/** The entry of a prompt that was not sent, as its composer takes it back. */
export function returnedOf(entry: JournalEntry, error: WireError): ReturnedPrompt {
  const { target, promptId, prompt: blocks, replaces } = entry;
  const chat = 'chat' in target ? target.chat : 'name' in target ? target.name : null;
  const problem = problemOf(error);
  return {
    promptId,
    chat,
    problem,
    ...contentOf(blocks),
    blocks,
    replaces,
    named: false,
    inDoubt: true,
  };
}

function phaseOf(snapshot: SnapshotFrom<typeof promptSendMachine>): SendPhase {
  const { value } = snapshot;
  if (typeof value === 'string') return value;
  if ('delivered' in value) return 'delivered';
  const waits =
    snapshot.matches({ undelivered: 'waitingForConnection' }) ||
    snapshot.matches({ undelivered: { linked: 'waitingForPeer' } });
  return waits ? 'waiting' : 'sending';
}

const owners = new Owners<PromptSend>();

/** The promptSend machine with its effects. */
export class PromptSend {
  static readonly #logic: typeof promptSendMachine = promptSendMachine.provide({
    actors: {
      writeJournal: fromPromise((it) => owners.of(it).#writeJournal()),
      prepare: fromPromise((it) => owners.of(it).#prepare(it.signal)),
      adopt: fromPromise((it) => owners.of(it).#adopt(it.signal)),
      hurry: fromCallback((it) => owners.of(it).#options.connection.hurry()),
    },
    actions: {
      transmit: (it, { resend }) => owners.of(it).#transmit(resend),
      eraseFromJournal: (it) => owners.of(it).#eraseFromJournal(),
    },
  });

  readonly actor: Actor<typeof promptSendMachine>;
  entry: JournalEntry;
  acceptance: PromptAccepted | undefined;
  reply: PromptResult | undefined;
  readonly #options: SendOptions;
  readonly #phases = new BehaviorSubject<SendPhase>('sending');
  #crash: WireError | undefined;

  constructor(entry: JournalEntry, options: SendOptions) {
    this.entry = entry;
    this.#options = options;
    const { runtime, connection, journal, resend } = options;
    const { promptId } = entry;
    this.actor = rootActor(runtime, PromptSend.#logic, {
      id: `promptSend:${promptId}`,
      input: {
        promptId,
        chat: this.chat,
        linked: !!connection.link,
        replayable: !!journal,
        resend,
      },
      onEnd: (error) => this.#end(error),
    });
    owners.add(this.actor, this);
    observe(this.actor, (snapshot) => this.#enter(phaseOf(snapshot)));
  }

  /** The chat's id, once that is known. */
  get chat(): string | null {
    return 'chat' in this.entry.target ? this.entry.target.chat : null;
  }

  get named(): boolean {
    return this.#options.named;
  }

  get phase(): SendPhase {
    return this.#phases.value;
  }

  /** The phase now, then each change. It completes with the last. */
  get phases(): Observable<SendPhase> {
    return this.#phases;
  }

  /** Why it came back, failed or was abandoned. */
  get error(): WireError | null {
    return this.#crash ?? this.actor.getSnapshot().context.error;
  }

  /** The prompt as its composer takes it back. */
  get returned(): ReturnedPrompt {
    const { named } = this;
    const inDoubt = isInDoubt(this.actor.getSnapshot().context);
    return { ...returnedOf(this.entry, this.error ?? NOT_SENT.withdrawn), named, inDoubt };
  }

  send(event: PromptSendEvent): void {
    sendIfActive(this.actor, event);
  }

  #enter(phase: SendPhase): void {
    if (phase !== this.phase) this.#phases.next(phase);
  }

  #end(error: unknown): void {
    if (error !== undefined) {
      this.#crash = toWireError(error);
      this.#enter('abandoned');
    }
    this.#phases.complete();
  }

  async #writeJournal(): Promise<void> {
    await this.#options.journal?.ask('journal.save', this.entry);
  }

  #eraseFromJournal(): void {
    this.#options.journal?.post('journal.erase', { id: this.entry.id });
  }

  async #prepare(signal: AbortSignal): Promise<{ chat: string }> {
    await this.#options.inLine(this, signal);
    const link = await this.#options.connection.ready({ signal });
    const { target, replaces } = this.entry;
    const chat = await chatOf(link, target, signal);
    if (!('chat' in target)) this.#options.resolved(target, chat);
    const mustLook = replaces.length > 0 && !link.supports('replaces');
    if (mustLook && (await anyLanded(link, chat, replaces, signal))) {
      throw fromWireError(NOT_SENT.originalLanded);
    }
    return { chat };
  }

  async #adopt(signal: AbortSignal): Promise<void> {
    const sessionId = `${this.chat}`;
    await this.#options.connection.request('_statechat/adopt', { sessionId }, { signal });
  }

  /** The request outlives the state that sent it: its reply may be what shows that it landed. */
  #transmit(resend: boolean): void {
    const { link } = this.#options.connection;
    const { promptId, prompt, replaces } = this.entry;
    const _meta = {
      // A caller's own id may be a repeat, which acpmux looks for in its log only when told to.
      acpmux: { promptId, ...((resend || this.named) && { resend: true }) },
      ...(replaces.length > 0 && { statechat: { replaces } }),
    };
    link?.request('session/prompt', { sessionId: `${this.chat}`, prompt, _meta }).then(
      (reply) => {
        this.reply = reply;
        this.send({ type: 'reply.succeeded' });
      },
      (error: unknown) => {
        if (link.signal.aborted) return;
        this.send({ type: 'reply.failed', error: toWireError(error) });
      },
    );
  }
}

async function chatOf(link: Link, target: PromptTarget, signal: AbortSignal): Promise<string> {
  if ('chat' in target) return target.chat;
  if ('key' in target) return makeChat(link, target.newChat, target.key, signal);
  return chatKey(await link.request('_acpmux/info', { sessionId: target.name }, { signal }));
}
