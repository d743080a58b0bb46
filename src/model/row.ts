import type {
  Diff,
  PermissionOption,
  PlanEntry,
  ToolCallLocation,
  ToolKind,
} from '@agentclientprotocol/sdk';
import type { Attachment } from './content.js';

interface RowBase {
  /** Stable while the row grows, and unique in its chat. */
  id: string;
  /** Where the row began: a record's seq or, in a transcript, a line (null until it is counted). */
  seq: number | null;
  /** The wire seq of the record that began the row. */
  position: number;
  at: number;
  role: 'user' | 'agent' | 'system';
  text: string;
}

export interface MessageRow extends RowBase {
  kind: 'message' | 'thought' | 'command';
  promptId?: string;
  attachments?: Attachment[];
}

/** `text` is the call's title. */
export interface ToolRow extends RowBase {
  kind: 'tool';
  toolCallId: string;
  toolKind: ToolKind;
  status: 'running' | 'completed' | 'failed';
  input?: unknown;
  output: string;
  /** Set if `output` was cut: the wire seq of the record that holds all of it. */
  fullOutputAt?: number;
  diffs: Diff[];
  locations: ToolCallLocation[];
}

export interface PlanRow extends RowBase {
  kind: 'plan';
  entries: PlanEntry[];
}

export interface PermissionRow extends RowBase {
  kind: 'permission';
  permissionId: string;
  toolCallId: string;
  options: PermissionOption[];
  status: 'pending' | 'allowed' | 'denied' | 'cancelled';
}

export interface StatusRow extends RowBase {
  kind: 'status' | 'unsupported';
  reason: string;
  bytes?: number;
}

/** One thing that a person sees in a chat. */
export type Row = MessageRow | ToolRow | PlanRow | PermissionRow | StatusRow;
