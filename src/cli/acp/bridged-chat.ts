import type { ContentBlock, PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal';
import type { PromptHandle, Tab } from '../../client-node.js';
import { updateOf } from '../../model/record.js';
import type { ChatDetail } from '../../model/summary.js';
import { RequestOrder } from '../chat/request-order.js';

/** The updates that would bring a client to a chat's present settings, by kind. */
function settingsOf(detail: ChatDetail | null): Map<string, SessionUpdate> {
  const { availableCommands, currentModeId, configOptions, title, usage } = detail ?? {};
  const updates: (SessionUpdate | '' | 0 | null | undefined)[] = [
    availableCommands?.length && { sessionUpdate: 'available_commands_update', availableCommands },
    currentModeId && { sessionUpdate: 'current_mode_update', currentModeId },
    configOptions && { sessionUpdate: 'config_option_update', configOptions },
    title && { sessionUpdate: 'session_info_update', title },
    usage && { ...usage, sessionUpdate: 'usage_update' },
  ];
  return new Map(updates.flatMap((update) => (update ? [[update.sessionUpdate, update]] : [])));
}

/** These can also change between turns, so they are sent from the chat's detail and not its turn. */
const SETTING_KINDS = new Set([
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'session_info_update',
  'usage_update',
]);

/** Resolves once the client has room for more. */
export type SendUpdate = (update: SessionUpdate) => Promise<void>;

/** One chat that an ACP client has open. */
export class BridgedChat {
  readonly tab: Tab;
  readonly order = new RequestOrder();
  readonly #send: SendUpdate;
  readonly #prompts = new Set<PromptHandle>();
  #settings = new Map<string, SessionUpdate>();

  constructor(tab: Tab, send: SendUpdate) {
    this.tab = tab;
    this.#send = send;
    // A client knows of a session only once the reply that opens it has been sent.
    setImmediate(() => {
      tab.subscribe(() => this.#sendSettings());
      this.#sendSettings();
    });
  }

  async prompt(blocks: ContentBlock[], promptId?: string): Promise<PromptResponse> {
    const handle = this.tab.prompt(blocks, { promptId });
    this.#prompts.add(handle);
    try {
      for await (const records of handle.records()) {
        for (const update of records.map(updateOf)) {
          if (update && !SETTING_KINDS.has(update.sessionUpdate)) await this.#send(update);
        }
        this.order.shown(records);
      }
      const { status, stopReason } = await handle.result;
      return { stopReason: stopReason ?? (status === 'completed' ? 'end_turn' : 'cancelled') };
    } finally {
      this.#prompts.delete(handle);
    }
  }

  /** Cancels this client's own prompts, the queued ones first so that none starts meanwhile. */
  async cancel(): Promise<void> {
    await Promise.all([...this.#prompts].reverse().map((handle) => handle.cancel()));
  }

  #sendSettings(): void {
    const before = this.#settings;
    this.#settings = settingsOf(this.tab.view.detail);
    for (const [kind, update] of this.#settings) {
      if (!dequal(before.get(kind), update)) void this.#send(update);
    }
  }
}
