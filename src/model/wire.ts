import type {
  AgentCapabilities,
  Implementation,
  SessionConfigOption,
  SessionModeState,
  SessionNotification,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { InferInput } from 'valibot';
import type { PeerStatus } from './fleet/wire.js';
import type { PARAMS } from './params.js';
import type { ChatRecord, PermissionRequest, PromptIds, TurnStatus } from './record.js';
import type { ChatDetail, ChatRef, ChatSummary, Diagnosis, ModelState } from './summary.js';

type Empty = Record<string, never>;

export interface InitializeResult {
  protocolVersion: 1;
  agentInfo: Implementation;
  agentCapabilities: AgentCapabilities;
  authMethods: [];
  _meta: {
    acpmux: { version: string; extensions: string[]; features: string[] } & Record<string, unknown>;
    /** Absent from daemons that are not statechat. `daemonId` lasts as long as the store does. */
    statechat?: { version: string; daemonId: string; extensions: string[]; features: string[] };
  };
}

export interface LoadResult {
  modes: SessionModeState | null;
  configOptions: SessionConfigOption[] | null;
  models?: ModelState;
  _meta: { acpmux: ChatSummary };
}

export interface PromptResult {
  stopReason: StopReason | null;
  _meta: {
    acpmux: PromptIds & { turnSeq?: number; status?: TurnStatus | 'withdrawn'; duplicate?: true };
  };
}

export interface HistoryPage {
  /** Oldest first. */
  events: ChatRecord[];
  /** Whether there are more records in the direction of the read. */
  hasMore: boolean;
  lastSeq: number;
  peer?: string;
  /** Seqs of different epochs cannot be compared: the chat's log was replaced between them. */
  _meta?: { statechat?: { epoch?: string } };
}

/** A daemon that knows no epochs never replaces a log. */
export const epochOf = (page: HistoryPage): string | undefined => page._meta?.statechat?.epoch;

export interface AttachResult extends HistoryPage {
  session: ChatDetail;
}

export interface HarnessInfo {
  argv: string[];
  family: string;
  description?: string;
  /** False for a built-in harness whose program is not on the daemon's PATH. */
  installed: boolean;
}

export interface DaemonStatus {
  version: string;
  pid: number;
  sessions: number;
  liveAgents: number;
  harnesses: string[];
  peers: PeerStatus[];
  /** The WebSocket listener's bound address, as `host:port`. */
  listen: string | null;
  ready: boolean;
  capabilities: string[];
}

interface Results {
  initialize: InitializeResult;
  'session/new': LoadResult & { sessionId: string };
  'session/load': LoadResult;
  'session/resume': LoadResult;
  'session/prompt': PromptResult;
  'session/cancel': Empty;
  'session/close': Empty;
  'session/delete': Empty;
  'session/set_mode': Empty;
  'session/set_model': Empty;
  'session/set_config_option': { configOptions: SessionConfigOption[] };
  '_acpmux/attach': AttachResult;
  '_acpmux/events': HistoryPage;
  '_acpmux/detach': Empty;
  '_acpmux/info': ChatDetail;
  '_acpmux/permission_respond': Empty;
  '_acpmux/set_policy': ChatSummary;
  '_acpmux/rename': ChatSummary;
  '_acpmux/kill': { sessionId: string; purged: boolean };
  '_acpmux/queue_remove': { sessionId: string; promptId: string; removed: boolean };
  '_acpmux/status': DaemonStatus;
  '_acpmux/harnesses': {
    harnesses: Record<string, HarnessInfo>;
    defaultHarness: string;
    families: Record<string, string[]>;
  };
  '_statechat/ping': Empty;
  '_statechat/diagnose': Diagnosis;
  '_statechat/lines': { lines: (number | null)[] };
  '_statechat/pid': { pid: number };
  '_statechat/shutdown': Empty;
}

type CoreMethods = {
  [M in keyof Results]: { params: InferInput<(typeof PARAMS)[M]>; result: Results[M] };
};

/** Every method that a hub serves. Each area adds its own by declaration merging. */
export interface WireMethods extends CoreMethods {}

export type Method = keyof WireMethods;
export type ParamsOf<M extends Method> = WireMethods[M]['params'];
export type ResultOf<M extends Method> = WireMethods[M]['result'];

export interface PromptAccepted extends ChatRef {
  promptId: string;
  turnId: string | null;
  queued: boolean;
  position?: number;
  duplicate?: true;
}

/** Every notification that a hub sends. */
export interface WireNotifications {
  'session/update': SessionNotification;
  '_acpmux/event': ChatRecord & { peer?: string };
  '_acpmux/prompt_accepted': PromptAccepted;
  '_acpmux/permission_pending': ChatRef & {
    permissionId: string;
    request: PermissionRequest;
    seq: number;
    via: 'attach' | 'watch' | 'peer';
  };
  '_acpmux/session_changed': ChatRef & {
    kind: string;
    recordKind?: string;
    seq?: number;
    session: ChatSummary | ChatRef;
  };
  /** `sessionIds` holds chat keys. */
  '_acpmux/lagged': { dropped?: number; sessionIds?: string[]; watch?: boolean; reason?: string };
  /** A batch of live records, runs of chunks joined, for an attach that asked for `joined`. */
  '_statechat/events': ChatRef & { epoch: string; events: ChatRecord[] };
}

/** The methods that `$/cancel_request` ends. They may take long, and change no chat. */
export const CANCELLABLE: ReadonlySet<string> = new Set([
  '_acpmux/attach',
  '_acpmux/events',
  '_acpmux/info',
  '_acpmux/wait',
  '_statechat/lines',
  '_statechat/artifacts',
  '_statechat/artifact_read',
]);

/** The chats whose records a `lagged` says were missed. Null if it may be any. */
export function chatsLagged(params: WireNotifications['_acpmux/lagged']): string[] | null {
  const named = Array.isArray(params.sessionIds) ? params.sessionIds : [];
  return named.length > 0 || params.watch ? named : null;
}
