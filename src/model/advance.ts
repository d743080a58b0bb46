import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { selected } from './config-options.js';
import { OFFER_CHARS, PREVIEW_CHARS } from './limits.js';
import { type ChatRecord, isMux, type MuxEntry, omittedBytesOf, updateOf } from './record.js';
import type { ChatDetail } from './summary.js';
import { head, tail } from './text.js';

/**
 * A chat's detail after one more record. The hub and its clients both use this, so a tab's idea
 * of status, queue and pending permissions cannot drift from the hub's.
 */
export function advance(detail: ChatDetail, record: ChatRecord): ChatDetail {
  if (record.seq <= detail.lastSeq) return detail;
  const next = { ...detail, lastSeq: record.seq, updatedAt: record.at };
  const update = updateOf(record);
  if (update) return Object.assign(next, unlessHuge(afterUpdate(detail, update)));
  if (!isMux(record) || omittedBytesOf(record) !== undefined) return next;
  const change = afterMux(detail, record);
  if (!change) return next;
  Object.assign(next, change);
  next.stateSeq = record.seq;
  next.queued = next.queue.length;
  next.pendingPermissions = next.pending.length;
  return next;
}

function withMode({ modes }: ChatDetail, currentModeId: string | null): Partial<ChatDetail> {
  return { currentModeId, modes: modes && currentModeId ? { ...modes, currentModeId } : modes };
}

/** A detail goes out whole with every attach, so a huge one would make its chat unopenable. */
function unlessHuge(change: Partial<ChatDetail> | undefined): Partial<ChatDetail> | undefined {
  return change && JSON.stringify(change).length <= OFFER_CHARS ? change : undefined;
}

const listOrEmpty = <T>(list: T[]): T[] => (Array.isArray(list) ? list : []);

function afterUpdate(detail: ChatDetail, update: SessionUpdate): Partial<ChatDetail> | undefined {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      return update.content?.type === 'text'
        ? { preview: tail((detail.preview ?? '') + update.content.text, PREVIEW_CHARS) }
        : undefined;
    case 'current_mode_update':
      return withMode(detail, update.currentModeId);
    case 'config_option_update': {
      const configOptions = listOrEmpty(update.configOptions);
      return {
        configOptions,
        model: selected(configOptions, 'model') ?? detail.model,
        ...withMode(detail, selected(configOptions, 'mode') ?? detail.currentModeId),
      };
    }
    case 'available_commands_update':
      return { availableCommands: listOrEmpty(update.availableCommands) };
    case 'usage_update':
      return { usage: update };
    case 'session_info_update':
      return typeof update.title === 'string'
        ? { title: head(update.title, PREVIEW_CHARS) }
        : undefined;
    default:
      return undefined;
  }
}

function afterMux(
  detail: ChatDetail,
  { kind, msg, seq, at }: ChatRecord & MuxEntry,
): Partial<ChatDetail> | undefined {
  switch (kind) {
    case 'queued': {
      const { promptId, turnId, client, text } = msg;
      const prompt = head(text, PREVIEW_CHARS);
      return { queue: [...detail.queue, { promptId, turnId, client, prompt, queuedAt: at }] };
    }
    case 'dequeued':
    case 'queue_removed':
      return { queue: detail.queue.filter(({ promptId }) => promptId !== msg.promptId) };
    case 'turn_started':
      return {
        turn: { ...msg, startedAt: at, turnSeq: seq },
        turnCount: detail.turnCount + 1,
        title: detail.title ?? (msg.prompt.trim().split('\n')[0] || null),
        lastPrompt: msg.prompt,
        preview: null,
      };
    case 'turn_result': {
      const { promptId, turnId, status, stopReason, errorText } = msg;
      const lastTurn = { promptId, turnId, status, stopReason, errorText, endedAt: at };
      // The store writes a list again whenever it is a new one.
      return { turn: null, pending: detail.pending.length > 0 ? [] : detail.pending, lastTurn };
    }
    case 'permission_request':
      return { pending: [...detail.pending, msg] };
    case 'permission_decision':
    case 'permission_auto':
      return { pending: detail.pending.filter((it) => it.permissionId !== msg.permissionId) };
    case 'status':
      return { status: msg.status };
    case 'renamed':
      return { name: msg.to };
    case 'policy':
      return { policy: msg.policy };
    default:
      return undefined;
  }
}
