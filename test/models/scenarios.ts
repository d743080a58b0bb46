import fc from 'fast-check';
import { models } from '../../src/testing/models/index.js';
import { pathsOf } from '../../src/testing/models/model.js';
import { runScript } from '../../src/testing/simulation/run-script.js';
import { EDGES } from './edge-scripts.js';
import { CORNERS, REGRESSIONS } from './scripts.js';
import { schedules } from './simulation/schedules.js';

export const SEEDED = 'seeded schedules';
const QUICK = { seed: 1, numRuns: 200, unbiased: true };

const scenarioOf = ([name, script]) => ({ name, run: (options) => runScript(script, options) });

/** All that layers 2 and 3 run on every change, by group. Each has a `name` and a `run`. */
export const SCENARIOS = {
  'rare corners': Object.entries({ ...CORNERS, ...EDGES }).map(scenarioOf),
  'past defects': Object.entries(REGRESSIONS).map(scenarioOf),
  ...Object.fromEntries(models.map((model) => [model.name, pathsOf(model)])),
  [SEEDED]: fc.sample(schedules, QUICK).map((script) => scenarioOf([script, script])),
};
