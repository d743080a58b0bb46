export * from './host/client/public.js';
export { createEngine, type Engine, type EngineOptions } from './host/engine.js';
export type { Listening, ListenOptions } from './host/listen.js';
export type { InProcessAgent } from './io/agent-process.js';
export type { ConfigInput } from './model/config.js';
export type { LinkOptions, PageLink } from './model/site/wire.js';
