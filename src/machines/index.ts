export {
  type Chart,
  type ChartState,
  type ChartTransition,
  chartOf,
  leavesOf,
  statesOf,
} from '../model/trace/chart.js';
export * from './agent.js';
export * from './artifact-build.js';
export * from './chat.js';
export * from './connection.js';
export * from './fleet-member.js';
export * from './fleet-walk.js';
export * from './peer-feed.js';
export * from './peer-link.js';
export * from './prompt-send.js';
export * from './tab.js';
export * from './tailer.js';
export * from './turn-reader.js';
