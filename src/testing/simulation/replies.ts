import assert from 'node:assert/strict';
import type { PromptHandle } from '../../host/client/prompt-handle.js';
import { StatechatError } from '../../model/errors.js';
import { type ChatRecord, isMux, updateOf } from '../../model/record.js';

interface Reply {
  handle: PromptHandle;
  outcome?: PromiseSettledResult<string>;
}

/** Every reply that a script has begun to read, and what came of it. */
export class Replies {
  readonly #replies: Reply[] = [];

  read(handle: PromptHandle): Promise<string> {
    const reply: Reply = { handle };
    this.#replies.push(reply);
    const text = handle.text();
    void Promise.allSettled([text]).then(([outcome]) => {
      reply.outcome = outcome;
    });
    return text;
  }

  /** Throws unless each has settled, and each text is all that the agent said in that turn. */
  async check(logs: ReadonlyMap<string, readonly ChatRecord[]>): Promise<void> {
    for (const { handle, outcome } of this.#replies) {
      assert.ok(outcome, 'every reply has been read, or has failed');
      if (outcome.status === 'rejected') {
        const { reason } = outcome;
        const isTold = reason instanceof StatechatError || reason?.name === 'AbortError';
        assert.ok(isTold, `a reply failed without a reason: ${reason}`);
        continue;
      }
      const { chat, promptId } = await handle.accepted;
      const log = logs.get(chat.slice(chat.lastIndexOf('/') + 1));
      // The chat has been deleted since.
      if (!log) continue;
      assert.deepEqual(
        { reply: inOneLine(outcome.value) },
        { reply: inOneLine(saidInTurn(log, promptId)) },
      );
    }
  }
}

/** How the messages of a turn are set apart is not judged here. */
const inOneLine = (text: string): string => text.replaceAll('\n', '');

function saidInTurn(log: readonly ChatRecord[], promptId: string): string {
  let running: string | undefined;
  let said = '';
  for (const record of log) {
    if (isMux(record) && record.kind === 'turn_started') running = record.msg.promptId;
    if (record.kind === 'turn_result') running = undefined;
    const update = running === promptId ? updateOf(record) : undefined;
    if (update?.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      said += update.content.text;
    }
  }
  return said;
}
