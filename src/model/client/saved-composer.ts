import type { ContentBlock } from '@agentclientprotocol/sdk';
import * as v from 'valibot';
import { invalidParams } from '../errors.js';
import { isObject } from '../json.js';
import type { Content, ReturnedPrompt } from './composer.js';
import type { Problem } from './view.js';

/** A composer as JSON data. Its prompts that are on their way are the journal's to keep. */
export interface SavedComposer {
  /** Null is the chat that an empty tab's first prompt will make. */
  chat: string | null;
  draft: Content;
  notice: Problem | null;
  returned: Omit<ReturnedPrompt, 'chat' | keyof Content>[];
  /** Set if a first prompt came back, and so may have made its chat under this key. */
  newChatKey?: string;
}

const blocks = v.array(v.custom<ContentBlock>(isObject));
const problem = v.object({ reason: v.string(), message: v.string() });

const savedComposers = v.array(
  v.object({
    chat: v.nullable(v.string()),
    draft: v.object({ text: v.string(), attachments: blocks }),
    notice: v.nullable(problem),
    returned: v.array(
      v.object({
        promptId: v.string(),
        problem,
        blocks,
        replaces: v.array(v.string()),
        inDoubt: v.boolean(),
        named: v.boolean(),
      }),
    ),
    newChatKey: v.optional(v.string()),
  }),
);

export function parseSavedComposers(value: unknown): SavedComposer[] {
  const parsed = v.safeParse(savedComposers, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const where = v.getDotPath(parsed.issues[0]) ?? 'the value';
  const message = `These are not composers as exportComposers gives them: ${where} is wrong.`;
  throw invalidParams('params.invalid', message);
}

const DROPPED = 'The draft’s attachments were not kept. Add them again.';

/** All but the attachments, with a notice if the draft had any. */
export function textOnly(saved: SavedComposer): SavedComposer {
  const { draft, notice, returned } = saved;
  const dropped: Problem = notice
    ? { ...notice, message: `${notice.message} ${DROPPED}` }
    : { reason: 'draft.attachments_dropped', message: DROPPED };
  return {
    ...saved,
    draft: { text: draft.text, attachments: [] },
    notice: draft.attachments.length > 0 ? dropped : notice,
    returned: returned.map((prompt) => ({
      ...prompt,
      blocks: prompt.blocks.filter(({ type }) => type === 'text'),
    })),
  };
}
