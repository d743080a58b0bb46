import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Plugin } from 'esbuild';
import { StateMachine } from 'xstate';
import * as machines from '../../src/machines/index.js';
import { type ChartGraph, graphOf, layoutOf } from './chart-graph.js';

const CACHE = 'node_modules/.cache/statechat-charts';
const require = createRequire(import.meta.url);

/** ELK takes seconds over all the machines, and every test run builds, so its answers are kept. */
async function layOut(graph: ChartGraph): Promise<ChartGraph> {
  const question = JSON.stringify([require('elkjs/package.json').version, graph]);
  const file = `${CACHE}/${createHash('sha256').update(question).digest('hex')}.json`;
  if (!existsSync(file)) {
    const Elk = require('elkjs');
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(await new Elk().layout(graph)));
    renameSync(`${file}.${process.pid}`, file);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** Gives the inspector each machine already laid out, so that the page carries no layout engine. */
export const chartLayouts: Plugin = {
  name: 'chart-layouts',
  setup(build) {
    build.onResolve({ filter: /^statechat:chart-layouts$/ }, ({ path }) => ({
      path,
      namespace: 'charts',
    }));
    build.onLoad({ filter: /.*/, namespace: 'charts' }, async () => {
      const layouts: Record<string, unknown> = {};
      for (const machine of Object.values(machines)) {
        if (!(machine instanceof StateMachine)) continue;
        layouts[machine.id] = layoutOf(await layOut(graphOf(machines.chartOf(machine))));
      }
      return { contents: JSON.stringify(layouts), loader: 'json' };
    });
  },
};
