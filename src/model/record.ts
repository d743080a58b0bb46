import type {
  RequestPermissionOutcome,
  RequestPermissionRequest,
  SessionNotification,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { Attachment } from './content.js';
import { isObject } from './json.js';
import type { Policy } from './policy.js';
import type { ChatStatus } from './summary.js';

export type PermissionRequest = Pick<RequestPermissionRequest, 'toolCall' | 'options'>;
export type TurnStatus = 'completed' | 'cancelled' | 'failed';

export interface PromptIds {
  promptId: string;
  turnId: string;
}

interface PromptText extends PromptIds {
  text: string;
  client: string;
  attachments?: Attachment[];
}

export interface TurnResult extends PromptIds {
  status: TurnStatus;
  turnSeq: number;
  stopReason?: StopReason;
  errorText?: string;
  code?: number;
  /** For a failed turn, the error's reason, such as `outcome_unknown`. */
  detail?: string;
}

/** What the hub itself writes in a chat's log (`dir: 'mux'`), by kind. */
export interface MuxMessages {
  created: { harness: string; cwd: string };
  queued: PromptText & { position: number };
  dequeued: PromptIds & { queued: number };
  queue_removed: PromptIds & { queued: number };
  user_message: PromptText;
  turn_started: PromptIds & { prompt: string; client: string };
  turn_end: { stopReason: StopReason; turnId: string; turnSeq: number };
  turn_error: { error: string; code: number; turnId: string; turnSeq: number };
  turn_result: TurnResult;
  permission_request: {
    permissionId: string;
    request: PermissionRequest;
    turnId: string | null;
    groupId: string | null;
  };
  permission_decision: { permissionId: string; outcome: RequestPermissionOutcome };
  permission_auto: {
    permissionId: string;
    policy: Policy;
    optionId: string | null;
    request: PermissionRequest;
  };
  status: { status: ChatStatus };
  renamed: { from: string; to: string };
  policy: { policy: Policy };
  message_superseded: { oldMessageId: string; newMessageId: string };
  /** Ours: something that the person should know, such as that the agent lost its context. */
  hub_notice: { reason: string; text: string };
  /** Ours: something that is in the chat but cannot be shown. */
  unsupported: { reason: string; text: string; bytes?: number };
}

/** Our additions to a record. */
export interface RecordMeta {
  /** In a joined run of chunks, the first chunk's seq. The record's own seq is the last one's. */
  fromSeq?: number;
  /** In a transcript, the zero-based line that the record came from; null until it is counted. */
  line?: number | null;
}

/** One entry of a chat's log, as it goes over the wire. */
export interface ChatRecord {
  sessionId: string;
  seq: number;
  at: number;
  dir: 'in' | 'out' | 'mux' | 'peer';
  kind: string;
  msg: unknown;
  _meta?: { statechat?: RecordMeta };
}

/** The `msg` of a record that came from an agent. */
export interface UpdateMessage {
  jsonrpc: '2.0';
  method: 'session/update';
  params: SessionNotification;
}

export type MuxEntry = {
  [K in keyof MuxMessages]: { kind: K; msg: MuxMessages[K] };
}[keyof MuxMessages];

/** Whether a value has as much of a record as is read without a further check. */
export function isRecord(value: unknown): value is ChatRecord {
  return (
    isObject(value) &&
    Number.isSafeInteger(value.seq) &&
    typeof value.dir === 'string' &&
    typeof value.kind === 'string'
  );
}

/** Narrows a record of the hub's own, so that a switch on `kind` types its `msg`. */
export function isMux(record: ChatRecord): record is ChatRecord & MuxEntry {
  return record.dir === 'mux' && isObject(record.msg);
}

/** The ACP update in a record, if it holds one. */
export function updateOf({ dir, msg }: ChatRecord): SessionUpdate | undefined {
  if (dir !== 'in' || !isObject(msg) || !isObject(msg.params)) return undefined;
  return isObject(msg.params.update) ? (msg.params.update as SessionUpdate) : undefined;
}

export function updateMessage(params: SessionNotification): UpdateMessage {
  return { jsonrpc: '2.0', method: 'session/update', params };
}

export function firstSeqOf(record: ChatRecord): number {
  return record._meta?.statechat?.fromSeq ?? record.seq;
}

/** The `msg` of a record that is too large to send. */
export function omittedMessage(bytes: number): unknown {
  return { _meta: { acpmux: { omitted: { bytes, reason: 'too_large' } } } };
}

/** The size of the record that this one stands in for, if it is such a stub. */
export function omittedBytesOf({ msg }: ChatRecord): number | undefined {
  type Stub = { _meta?: { acpmux?: { omitted?: { bytes?: number } } } } | null | undefined;
  return (msg as Stub)?._meta?.acpmux?.omitted?.bytes;
}
