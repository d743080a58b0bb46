import { createHash, randomUUID } from 'node:crypto';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { RunningChat } from '../../actors/hosted/running-chat.js';
import type { ChatLog } from '../../io/store/chat-log.js';
import { fromWireError, StatechatError, toWireError } from '../../model/errors.js';
import type { LedgerEntry, Outcome } from '../../model/hosted-chat.js';
import { isObject } from '../../model/json.js';
import { MAX_QUEUED_PROMPTS } from '../../model/limits.js';
import type { ParsedParams } from '../../model/params.js';
import type { PromptIds } from '../../model/record.js';
import type { PromptResult } from '../../model/wire.js';
import type { Caller } from '../hub/source.js';
import type { Hosting } from './hosting.js';

const byKey = ([one]: [string, unknown], [two]: [string, unknown]): number => (one < two ? -1 : 1);

/** The order of a block's keys is the sender's accident, so it does not count. */
function digestOf(blocks: ContentBlock[]): string {
  const json = JSON.stringify(blocks, (_, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value,
  );
  return createHash('sha256').update(json).digest('base64');
}

function resultOf(ids: PromptIds, outcome: Outcome, repeat?: { duplicate: true }): PromptResult {
  const { status, turnSeq, stopReason = null, error } = outcome;
  if (error) throw fromWireError({ ...error, data: { ...error.data, ...ids, ...repeat } });
  return { stopReason, _meta: { acpmux: { ...ids, turnSeq, status, ...repeat } } };
}

function checkRepeat(promptId: string, entry: LedgerEntry, digest: string): void {
  if (entry.state === 'barred') {
    throw new StatechatError(
      'prompt.replaced',
      `The prompt ${promptId} was replaced by an edited copy, and will not run.`,
    );
  }
  if (entry.digest !== digest) {
    throw new StatechatError(
      'prompt.conflict',
      `The promptId ${promptId} was already used for other content in this chat. Send the new prompt under a new id.`,
    );
  }
}

/** Bars the originals of an edited prompt, in the commit that accepts it, unless one has landed. */
function barOriginals({ store }: Hosting, log: ChatLog, originals: string[]): void {
  const landed = originals.find((id) => {
    const entry = store.prompts.entry(log.id, id);
    // One that is barred has landed too, as another edited copy.
    return entry && entry.outcome?.status !== 'withdrawn';
  });
  if (landed) {
    throw new StatechatError(
      'prompt.original_landed',
      'An earlier version of the prompt reached the chat after all, so this edited copy was not sent. Send it again if you want both.',
      { data: { original: landed } },
    );
  }
  for (const id of originals) log.write(() => store.prompts.bar(log.id, id));
}

/** A failed commit leaves a stored prompt waiting, and whoever took it for lost would double it. */
function sayIfKept({ store }: Hosting, log: ChatLog, promptId: string, error: unknown): never {
  if (store.prompts.entry(log.id, promptId)?.state !== 'accepted') throw error;
  const failure = toWireError(error);
  const message = `${failure.message} This prompt is stored, and will run when the chat is next used: do not send it anew.`;
  throw fromWireError({ ...failure, message });
}

/** Serves `session/prompt`: each promptId runs at most once, and is acknowledged only from disk. */
export async function prompt(
  hosting: Hosting,
  log: ChatLog,
  { prompt: blocks, _meta }: ParsedParams<'session/prompt'>,
  caller: Caller,
): Promise<PromptResult> {
  const { store, logs, supervisor } = hosting;
  const { sessionId } = log;
  const promptId = _meta?.acpmux?.promptId ?? randomUUID();
  const outcomeIn = ({ turns }: RunningChat): Promise<Outcome> =>
    turns.outcomeOf(promptId).catch((error) => sayIfKept(hosting, log, promptId, error));
  const digest = digestOf(blocks);
  logs.flush(log);
  const known = store.prompts.entry(log.id, promptId);
  if (known) {
    checkRepeat(promptId, known, digest);
    const ids = { promptId, turnId: known.turnId };
    caller.notify('_acpmux/prompt_accepted', { sessionId, ...ids, queued: false, duplicate: true });
    const outcome = known.outcome ?? (await outcomeIn(supervisor.wake(log)));
    return resultOf(ids, outcome, { duplicate: true });
  }

  if (log.detail.queued >= MAX_QUEUED_PROMPTS) {
    throw new StatechatError(
      'queue.full',
      `${MAX_QUEUED_PROMPTS} prompts are waiting in this chat already. Send this one again when some have run.`,
    );
  }
  barOriginals(hosting, log, _meta?.statechat?.replaces?.filter((id) => id !== promptId) ?? []);
  const ids = { promptId, turnId: randomUUID() };
  const chat = supervisor.wake(log);
  const outcome = outcomeIn(chat);
  chat.turns.accept({ ...ids, client: caller.name, blocks }, digest);
  chat.send({ type: 'prompt.accepted', promptId });
  const position = log.detail.queued;
  const acknowledged = log.committed().then(() => {
    const place = position > 0 ? { queued: true, position } : { queued: false };
    caller.notify('_acpmux/prompt_accepted', { sessionId, ...ids, ...place });
  });
  const [ended] = await Promise.all([outcome, acknowledged]);
  return resultOf(ids, ended);
}
