export type { CountProgress } from './actors/transcript/tailer.js';
export * from './host/client/public.js';
export { createEngine, type Engine, type EngineOptions } from './host/engine.js';
export type { Listening, ListenOptions } from './host/listen.js';
export {
  type TailOptions,
  type TailView,
  type TranscriptTail,
  tailTranscript,
} from './host/transcripts/tail-transcript.js';
export type { InProcessAgent } from './io/agent-process.js';
export type { AgentHomes } from './io/transcript/agent-homes.js';
export type { ConfigInput } from './model/config.js';
export type { LinkOptions, PageLink } from './model/site/wire.js';
export type { TranscriptHead } from './model/transcript/format.js';
