/// <reference lib="esnext.disposable" preserve="true" />
// What `statechat/client` exports on every platform.

export type { ContentBlock, SessionUpdate } from '@agentclientprotocol/sdk';
export type { TabActor } from '../../actors/client/running-tab.js';
export type { Connection, ConnectionState } from '../../actors/connection.js';
export type { Notification, RequestOptions } from '../../actors/link.js';
export type { Clock } from '../../actors/runtime.js';
export type { Channel } from '../../io/channel.js';
export type { Dial } from '../../io/dial/dial.js';
export type { Port } from '../../io/port-channel.js';
export type { JournalEntry, JournalStorage, NewChatOptions } from '../../model/client/journal.js';
export type { SavedComposer } from '../../model/client/saved-composer.js';
export type {
  ChatHeading,
  PendingSend,
  Problem,
  TabView,
  UnsentPrompt,
} from '../../model/client/view.js';
export { hasReason, messageOf, StatechatError } from '../../model/errors.js';
export { JOURNAL_PROMPT_BYTES } from '../../model/limits.js';
export { POLICIES, type Policy } from '../../model/policy.js';
export type { ChatRecord } from '../../model/record.js';
export type * from '../../model/row.js';
export {
  type ChatDetail,
  type ChatSummary,
  chatKey,
  type Diagnosis,
  type PendingPermission,
  type QueuedPrompt,
} from '../../model/summary.js';
export { TRACE_FILE_BYTES, TRACE_STEPS } from '../../model/trace/limits.js';
export { parseTrace } from '../../model/trace/parse-trace.js';
export {
  type Trace,
  type TraceStep,
  type TraceTimer,
  traceOfChat,
} from '../../model/trace/trace.js';
export type { Artifact, ArtifactIndex } from '../../model/transcript/artifacts.js';
export type { ArtifactChunk } from '../../model/transcript/wire.js';
export type {
  ChatList,
  ChatListView,
  ListedChat,
  ListOptions,
  WaitCondition,
  WaitOptions,
  WaitResult,
  WatchOptions,
} from '../list-client/index.js';
export type { Client, ClientOptions } from './client.js';
export { PageHost, type PageHostOptions } from './page-host.js';
export type { PermissionAnswer, PermissionContext, PermissionHandler } from './permissions.js';
export type { Acceptance, PromptHandle, TurnOutcome } from './prompt-handle.js';
export type { PromptOptions, Tab, TabOptions } from './tab.js';
