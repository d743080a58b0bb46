import type { Client, PromptHandle, Tab } from '../../client-node.js';
import type { TabView } from '../../model/client/view.js';
import { messageOf, StatechatError } from '../../model/errors.js';
import type { Row } from '../../model/row.js';
import type { PendingPermission } from '../../model/summary.js';
import { withClient } from '../daemon/client.js';
import type { Output } from '../output.js';
import { RowPrinter } from '../row-printer.js';
import { stopped, stopSignal } from '../stop-signal.js';
import { type Asker, keyboardAsker } from './asker.js';
import { atTerminal, Keyboard } from './keyboard.js';
import type { Answer } from './permission-text.js';

/** How much of a chat's past is shown on joining it. `history` gives the rest. */
const PAST_ROWS = 30;

const isBusy = ({ status, running }: TabView): boolean => status === 'live' && running;
const isOver = ({ status }: TabView): boolean => status === 'failed' || status === 'closed';

/** A chat held on standard input and output: each line is a prompt, or an answer. */
class Conversation {
  readonly #out: Output;
  readonly #printer: RowPrinter;
  readonly #keyboard = new Keyboard(() => this.#interrupt());
  readonly #ask: Asker;
  /** Prompts that the terminal has echoed, and whose rows would show them a second time. */
  readonly #echoed = new Set<string | undefined>();
  #tab!: Tab;
  /** Our prompt, from when it is sent until its turn ends. */
  #sent: PromptHandle | undefined;

  constructor(out: Output) {
    this.#out = out;
    this.#printer = new RowPrinter(out);
    this.#ask = keyboardAsker(this.#keyboard, out);
  }

  get awaitsReply(): boolean {
    return this.#sent !== undefined;
  }

  /** Returns when the person leaves, or when piped lines have all been answered. */
  async hold(client: Client, key: string): Promise<void> {
    this.#tab = client.openTab(key, {
      onPermission: (request, { own, signal }) => this.#decide(request, own, signal),
    });
    await this.#tab.ready();
    this.#greet(this.#tab.view);
    const unsubscribe = this.#tab.subscribe(() => this.#draw(this.#tab.view));
    const signal = stopSignal();
    const ends = atTerminal() ? AbortSignal.any([signal, this.#keyboard.ended]) : signal;
    await Promise.race([this.#exchange(), stopped(ends)]).finally(unsubscribe);
    if (signal.reason?.reason === 'interrupted' && !atTerminal()) await this.#sent?.cancel();
    signal.throwIfAborted();
    this.#printer.endLine();
    this.#out.note(
      `The chat is kept: \`statechat attach ${this.#tab.view.heading?.name}\` goes on with it.`,
    );
  }

  close(): void {
    this.#keyboard.close();
  }

  #greet(view: TabView): void {
    const { heading, rows, canLoadOlder } = view;
    const keys = atTerminal() ? ' Type a prompt. Ctrl-C cancels a turn, and Ctrl-D leaves.' : '';
    this.#out.note(`${heading?.harness} in ${heading?.cwd}.${keys}`);
    if (canLoadOlder || rows.length > PAST_ROWS) {
      this.#out.note(`\`statechat history ${heading?.name}\` shows what came before.`);
    }
    this.#printer.skip(rows.slice(0, -PAST_ROWS));
    this.#draw(view);
  }

  #draw(view: TabView): void {
    // As JSON a growing message would be printed whole for every batch, so it waits for its end.
    const mayGrow = view.running && ['message', 'thought'].includes(view.rows.at(-1)?.kind ?? '');
    const settled = this.#out.json && mayGrow ? view.rows.slice(0, -1) : view.rows;
    const rows = settled.filter((row) => this.#printer.isNew(row) && this.#shows(row));
    if (rows.length === 0) return;
    this.#keyboard.above(
      () => this.#printer.print(rows),
      () => this.#printer.endLine(),
    );
  }

  #shows(row: Row): boolean {
    if (this.#out.json) return true;
    if (row.kind === 'permission') return row.status !== 'pending';
    return !('promptId' in row && row.role === 'user' && this.#echoed.has(row.promptId));
  }

  async #exchange(): Promise<void> {
    for (;;) {
      const view = await this.#tab.until((it) => !isBusy(it));
      if (view.error && isOver(view))
        throw new StatechatError(view.error.reason, view.error.message);
      this.#draw(view);
      this.#printer.endLine();
      const text = await this.#readWhileQuiet();
      if (text?.trim()) await this.#send(text);
      else if (text === undefined && this.#keyboard.ended.aborted) return;
    }
  }

  /** Gives way when someone else starts a turn. What was half typed is kept. */
  async #readWhileQuiet(): Promise<string | undefined> {
    const quiet = new AbortController();
    const unsubscribe = this.#tab.subscribe(() => {
      if (isBusy(this.#tab.view) || isOver(this.#tab.view)) quiet.abort();
    });
    return this.#keyboard.prompt(quiet.signal).finally(unsubscribe);
  }

  async #send(text: string): Promise<void> {
    const promptId = crypto.randomUUID();
    if (atTerminal() && process.stdout.isTTY) this.#echoed.add(promptId);
    try {
      this.#sent = this.#tab.prompt(text, { promptId });
      await this.#sent.result;
    } catch (error) {
      // A script's later lines may depend on this one.
      if (!atTerminal()) throw error;
      const hasRow = this.#tab.view.detail?.lastTurn?.promptId === promptId;
      if (!hasRow && !isOver(this.#tab.view)) this.#out.stderr.line(messageOf(error), 'red');
    } finally {
      this.#sent = undefined;
    }
  }

  async #decide(
    { request }: PendingPermission,
    own: boolean,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    // Piped lines were written for this script's own turns.
    if (!own && !atTerminal()) {
      this.#out.note('The chat is waiting for permission. See `statechat pending`.', 'yellow');
      return undefined;
    }
    await this.#tab.ready();
    this.#draw(this.#tab.view);
    const answer = await this.#ask(request, signal);
    return answer ?? (atTerminal() || signal.aborted ? undefined : 'deny');
  }

  #interrupt(): void {
    const cancelling =
      this.#sent?.cancel() ?? (this.#tab?.view.running ? this.#tab.cancel() : undefined);
    if (cancelling) cancelling.catch((error) => this.#out.stderr.line(messageOf(error), 'red'));
    else this.#keyboard.close();
  }
}

/** Holds a chat on standard input and output, until the person leaves or the input ends. */
export async function converse(key: string, out: Output): Promise<void> {
  const conversation = new Conversation(out);
  const needsDaemon = (): boolean => conversation.awaitsReply;
  try {
    await withClient({ needsDaemon }, (client) => conversation.hold(client, key));
  } finally {
    conversation.close();
  }
}
