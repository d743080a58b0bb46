import type { ContentBlock } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal/lite';
import { Subject } from 'rxjs';
import type { ReturnedPrompt } from '../../model/client/composer.js';
import { inOrderTyped, type JournalEntry, type PromptTarget } from '../../model/client/journal.js';
import { promptShownBy } from '../../model/client/loaded-log.js';
import { randomId } from '../../model/client/random-id.js';
import { NOT_SENT } from '../../model/client/send-errors.js';
import { toWireError, type WireError } from '../../model/errors.js';
import { JOURNAL_EXPIRY_MS, JOURNAL_PROMPT_BYTES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import { chatKey } from '../../model/summary.js';
import { bytesOver } from '../../model/text.js';
import type { PromptAccepted } from '../../model/wire.js';
import type { Connection, ConnectionState } from '../connection.js';
import type { Runtime } from '../runtime.js';
import { until } from '../until.js';
import type { HostLink } from './host-link.js';
import { isUndelivered, PromptSend, returnedOf } from './prompt-send.js';

export interface OutboxOptions {
  runtime: Runtime;
  connection: Connection;
  daemon: string;
  /** Absent if there is no host, or replay is off. */
  journal: HostLink | undefined;
  /** A prompt came back, and no tab is there to take it. */
  handBack(prompt: ReturnedPrompt): void;
}

export interface NewSend {
  target: PromptTarget;
  prompt: ContentBlock[];
  promptId: string;
  replaces: string[];
  /** Whether the id may have been sent before. */
  resend: boolean;
  named: boolean;
}

/** All of one client's prompts, from whichever tab, and those that other clients left behind. */
export class Outbox {
  /** Emits when a name or a new chat that prompts were typed for turns out to be a chat's id. */
  readonly resolutions = new Subject<{ target: PromptTarget; chat: string }>();
  readonly #options: OutboxOptions;
  readonly #sends = new Set<PromptSend>();
  /** Resolves once the entries that the last claim found are in line. */
  #claimed: Promise<void> | undefined;
  #typed = 0;

  constructor(options: OutboxOptions) {
    this.#options = options;
    const { connection } = options;
    connection.states.subscribe((state) => this.#connectionChanged(state));
    connection.on('_acpmux/prompt_accepted').subscribe((it) => this.#accepted(it));
  }

  /** Makes a send, which its caller must `start`. */
  create({ resend, named, ...typed }: NewSend): PromptSend {
    const { runtime, daemon } = this.#options;
    const when = { at: runtime.clock.now(), order: this.#typed++ };
    return this.#add({ id: randomId(), daemon, ...typed, ...when }, resend, named);
  }

  start(send: PromptSend): void {
    send.actor.start();
    const { status, error } = this.#options.connection.state;
    if (status === 'refused') send.send({ type: 'withdraw', error: toWireError(error) });
  }

  /** Asks the host for the entries that no page holds. They come through `resume`. */
  claimOrphans(): void {
    const { journal, connection, daemon } = this.#options;
    if (connection.link) this.#claimed = journal?.tell('journal.claim', { daemon });
  }

  /** Takes over an entry that another page, or an earlier process, left in the journal. */
  resume(entry: JournalEntry): void {
    const { runtime, journal, handBack } = this.#options;
    const isExpired = runtime.clock.now() - entry.at > JOURNAL_EXPIRY_MS;
    if (isExpired || 'name' in entry.target) {
      handBack(returnedOf(entry, isExpired ? NOT_SENT.expired : NOT_SENT.chatUnknown));
      journal?.post('journal.erase', { id: entry.id });
      return;
    }
    const send = this.#add(entry, true, false);
    send.phases.subscribe((phase) => {
      if (phase !== 'returned') return;
      handBack(send.returned);
      send.send({ type: 'dismiss' });
    });
    this.start(send);
  }

  /** A record of a prompt counts as its acceptance. */
  noteRecords(chat: string, records: readonly ChatRecord[]): void {
    if (this.#sends.size === 0) return;
    for (const record of records) {
      const promptId = promptShownBy(record);
      if (!promptId) continue;
      const turnId = (record.msg as { turnId?: string }).turnId ?? null;
      // An id that a caller chose may be in the log with other content.
      for (const send of this.#sendsOf(chat, promptId).filter(({ named }) => !named)) {
        const queued = record.kind === 'queued';
        this.#show(send, { sessionId: record.sessionId, promptId, turnId, queued });
      }
    }
  }

  /** Hands back every prompt that the daemon has not taken, and gives those. */
  withdrawAll(error: WireError): ReturnedPrompt[] {
    const pending = [...this.#sends].filter(({ phase }) => isUndelivered(phase));
    for (const send of pending) send.send({ type: 'withdraw', error });
    return pending.map(({ entry }) => returnedOf(entry, error));
  }

  close(): void {
    for (const send of this.#sends) send.send({ type: 'client.closed' });
  }

  #add(entry: JournalEntry, resend: boolean, named: boolean): PromptSend {
    const { runtime, connection, journal } = this.#options;
    const fits = !bytesOver(JSON.stringify(entry.prompt), JOURNAL_PROMPT_BYTES);
    const send = new PromptSend(entry, {
      runtime,
      connection,
      journal: fits ? journal : undefined,
      resend,
      named,
      inLine: (it, signal) => this.#inLine(it, signal),
      resolved: (target, chat) => this.#resolved(target, chat),
    });
    this.#sends.add(send);
    send.phases.subscribe({ complete: () => this.#sends.delete(send) });
    return send;
  }

  /** A daemon serves requests concurrently, so order holds only if each waits for the one before. */
  async #inLine(send: PromptSend, signal: AbortSignal): Promise<void> {
    await this.#claimed;
    for (let ahead = this.#ahead(send); ahead; ahead = this.#ahead(send)) {
      await until(ahead.phases, (phase) => !isUndelivered(phase), signal);
    }
  }

  /** One whose chat is known only by a name may be for this chat, so it counts too. */
  #ahead({ entry }: PromptSend): PromptSend | undefined {
    const mayShareChat = ({ target }: JournalEntry): boolean =>
      'name' in target || dequal(target, entry.target);
    return [...this.#sends].findLast(
      (it) =>
        isUndelivered(it.phase) && inOrderTyped(it.entry, entry) < 0 && mayShareChat(it.entry),
    );
  }

  #resolved(target: PromptTarget, chat: string): void {
    for (const send of this.#sends) {
      if (dequal(send.entry.target, target)) send.entry = { ...send.entry, target: { chat } };
    }
    this.resolutions.next({ target, chat });
  }

  #sendsOf(chat: string, promptId: string): PromptSend[] {
    return [...this.#sends].filter((it) => it.entry.promptId === promptId && it.chat === chat);
  }

  #accepted(acceptance: PromptAccepted): void {
    for (const send of this.#sendsOf(chatKey(acceptance), acceptance.promptId)) {
      this.#show(send, acceptance);
    }
  }

  #show(send: PromptSend, acceptance: PromptAccepted): void {
    send.acceptance ??= acceptance;
    send.send({ type: 'prompt.shown', promptId: acceptance.promptId });
  }

  #connectionChanged({ status, link, error }: ConnectionState): void {
    this.claimOrphans();
    for (const send of [...this.#sends]) {
      if (status === 'refused') send.send({ type: 'withdraw', error: toWireError(error) });
      else if (send.actor.getSnapshot().context.linked !== !!link) {
        send.send({ type: link ? 'connection.opened' : 'connection.lost' });
      }
    }
  }
}
