export type { Clock } from '../actors/runtime.js';
export { type Chart, chartOf } from '../model/trace/chart.js';
export type { Effect } from '../model/trace/effect.js';
export type { Trace, TraceStep } from '../model/trace/trace.js';
export { MemoryFiles } from './memory-files.js';
export {
  cancelledTurn,
  lostPrompt,
  models,
  rotation,
  tabIsolation,
  uiModels,
} from './models/index.js';
export {
  defineModel,
  type Model,
  ModelFailure,
  type ModelPath,
  type Play,
  pathsOf,
  type RunOptions,
} from './models/model.js';
export type { Stage } from './models/stage.js';
export {
  bareUi,
  type Screen,
  type StartUi,
  screenOf,
  type TabName,
  type UiDriver,
} from './models/ui-driver.js';
export { FaultyNetwork } from './network/faulty-network.js';
export type { Direction, Route } from './network/route.js';
export {
  type Finding,
  type ReplayedStep,
  type ReplayOptions,
  type ReplayResult,
  replayTrace,
} from './replay/replay-trace.js';
export * from './scripted-agent.js';
export { SimulatedClock, settle } from './simulated-clock.js';
export { runScript, type ScriptOptions } from './simulation/run-script.js';
export { coverageTable } from './walker/coverage-table.js';
export type { Step } from './walker/step.js';
export { defineWalk, type Walk, type WalkOptions } from './walker/walk.js';
export { type WalkReport, walkMachine } from './walker/walk-machine.js';
export { walks } from './walks/index.js';
export { World, type WorldOptions } from './world/world.js';
