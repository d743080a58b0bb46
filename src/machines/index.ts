export {
  type Chart,
  type ChartState,
  type ChartTransition,
  chartOf,
  leavesOf,
  statesOf,
} from '../model/trace/chart.js';
export * from './agent.js';
export * from './chat.js';
export * from './connection.js';
export * from './fleet-walk.js';
