import { setTimeout as delay } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { PromptHandle, Tab, TabOptions } from '../../client-node.js';
import { hasReason, StatechatError } from '../../model/errors.js';
import { AGENT_EXIT_MS, FORCED_CANCEL_MS } from '../../model/limits.js';
import type { PermissionRow } from '../../model/row.js';
import type { PendingPermission } from '../../model/summary.js';
import { secondsAsMs } from '../option-values.js';
import type { Output } from '../output.js';
import { interrupt, stopped } from '../stop-signal.js';
import { safeJson } from '../terminal-text.js';
import { type Asker, keyboardAsker } from './asker.js';
import { atTerminal, Keyboard } from './keyboard.js';
import { type Answer, describeRequest, titleOf } from './permission-text.js';
import { RequestOrder } from './request-order.js';
import { TurnPrinter } from './turn-printer.js';

export interface TurnFlags {
  promptId?: string;
  timeout?: number;
  /** What becomes of a permission request when there is no terminal to ask at. */
  onPermission: 'wait' | 'deny';
}

export function addTimeoutFlag(command: Command): Command {
  return command.option('--timeout <seconds>', 'cancel the turn, and exit with 3', secondsAsMs);
}

/** For a turn in a chat that the daemon keeps, where someone else can answer a request. */
export function addTurnFlags(command: Command): Command {
  const onPermission = new Option('--on-permission <action>', 'with no terminal to ask at');
  return addTimeoutFlag(command).addOption(onPermission.choices(['wait', 'deny']).default('wait'));
}

/** A daemon that answers at all ends the turn well within this. */
const WITHDRAW_WAIT_MS = FORCED_CANCEL_MS + 2 * AGENT_EXIT_MS;

function withdraw(handle: PromptHandle): Promise<unknown> {
  return Promise.allSettled([handle.cancel(), handle.result]);
}

/** One prompt, as `send`, `run` and `exec` see it through. */
export class Turn {
  readonly #out: Output;
  readonly #flags: TurnFlags;
  readonly #signal: AbortSignal;
  readonly #printer: TurnPrinter;
  readonly #order = new RequestOrder();
  /** The titles of the requests that were denied because nobody could be asked. */
  readonly #unasked: string[] = [];
  #terminal: { keyboard: Keyboard; ask: Asker } | undefined;
  #tab: Tab | undefined;

  /** The prompt is withdrawn, or its turn cancelled, if `signal` aborts. */
  constructor(out: Output, flags: TurnFlags, signal: AbortSignal) {
    this.#out = out;
    this.#flags = flags;
    this.#signal = signal;
    this.#printer = new TurnPrinter(out);
  }

  /** What to open the chat's tab with. */
  get tabOptions(): TabOptions {
    return {
      history: 0,
      onPermission: (request, { own, signal }) => (own ? this.#decide(request, signal) : undefined),
    };
  }

  /** Sends the prompt and returns once the daemon has it on disk. */
  async queue(tab: Tab, text: string): Promise<void> {
    const handle = tab.prompt(text, { promptId: this.#flags.promptId });
    const { chat, ...accepted } = await this.#unlessStopped(handle, handle.accepted);
    this.#out.result({ sessionId: chat, ...accepted }, accepted.promptId);
  }

  /** Sends the prompt and prints its turn. Throws unless the agent finished its work. */
  async run(tab: Tab, text: string): Promise<void> {
    this.#tab = tab;
    const handle = tab.prompt(text, { promptId: this.#flags.promptId });
    try {
      const result = await this.#unlessStopped(handle, this.#follow(handle));
      const { reply, permissions } = this.#printer;
      const denied = permissions.filter(({ status }) => status !== 'allowed').length;
      const chat = { sessionId: tab.view.chat, name: tab.view.heading?.name };
      this.#out.result({
        ...chat,
        ...result,
        reply,
        permissions: { asked: permissions.length, denied },
      });
      this.#judge(result, permissions);
    } catch (error) {
      if (error instanceof StatechatError) {
        Object.assign(error.data, { sessionId: tab.view.chat, promptId: handle.promptId });
      }
      throw error;
    } finally {
      this.#terminal?.keyboard.close();
      this.#printer.endLine();
    }
  }

  async #follow(handle: PromptHandle): PromptHandle['result'] {
    const { queued } = await handle.accepted;
    if (queued) this.#out.note('Queued behind another turn.');
    const endLine = (): void => this.#printer.endLine();
    for await (const records of handle.records()) {
      const print = (): void => this.#printer.print(records);
      if (this.#terminal) this.#terminal.keyboard.above(print, endLine);
      else print();
      this.#order.shown(records);
      await this.#out.stdout.drained();
    }
    return handle.result;
  }

  async #unlessStopped<T>(handle: PromptHandle, work: Promise<T>): Promise<T> {
    await Promise.race([work, stopped(this.#signal)]).catch(() => {});
    if (!this.#signal.aborted) return work;
    // A reader that has seen enough does not mean that the work is unwanted.
    if (!hasReason(this.#signal.reason, 'output.closed')) {
      await Promise.race([withdraw(handle), delay(WITHDRAW_WAIT_MS, null, { ref: false })]);
    }
    throw this.#signal.reason;
  }

  async #decide(pending: PendingPermission, signal: AbortSignal): Promise<Answer | undefined> {
    await this.#order.reached(pending.permissionId, signal);
    if (atTerminal()) {
      if (!this.#terminal) {
        const keyboard = new Keyboard(interrupt);
        this.#terminal = { keyboard, ask: keyboardAsker(keyboard, this.#out) };
      }
      const answer = await this.#terminal.ask(pending.request, signal);
      if (answer || signal.aborted) return answer;
    }
    if (this.#flags.onPermission === 'deny') {
      this.#unasked.push(titleOf(pending.request));
      return 'deny';
    }
    const name = this.#tab?.view.heading?.name ?? this.#tab?.view.chat;
    if (this.#out.json) this.#out.stderr.line(safeJson({ pending: { name, ...pending } }));
    else this.#printer.endLine();
    this.#out.note(
      `Waiting for permission:\n${describeRequest(pending.request)}\nAnswer with \`statechat session allow ${name}\` or \`statechat session deny ${name}\`.`,
      'yellow',
    );
    return undefined;
  }

  #judge({ status, stopReason }: Awaited<PromptHandle['result']>, asked: PermissionRow[]): void {
    if (this.#unasked.length > 0) {
      const message = `Nobody could be asked, so this was denied: ${this.#unasked.join('; ')}. Run it at a terminal, or give a policy such as --policy approve-edits.`;
      throw new StatechatError('permission.denied', message);
    }
    if (
      asked.some((it) => it.status === 'denied') &&
      asked.every((it) => it.status !== 'allowed')
    ) {
      throw new StatechatError('permission.denied', 'Every permission request was denied.');
    }
    if (status === 'withdrawn') {
      throw new StatechatError('prompt.withdrawn', 'The prompt was withdrawn before it ran.');
    }
    if (status === 'cancelled')
      throw new StatechatError('turn.cancelled', 'The turn was cancelled.');
    if (stopReason && stopReason !== 'end_turn') {
      throw new StatechatError(
        'turn.stopped',
        `The agent stopped before it finished (${stopReason}).`,
      );
    }
  }
}
