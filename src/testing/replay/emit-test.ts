import type { ReplayResult } from './replay-trace.js';

/** The text of a vitest file that replays the trace at `tracePath`, which is relative to it. */
export function testFileFor(tracePath: string, { broken }: ReplayResult): string {
  const title = broken
    ? `no longer breaks at ${broken.message}`
    : 'the machines still behave as they did in this trace';
  const sameness = broken
    ? '// A fix makes the machine differ from the trace of its bug, so `differs` is not checked.'
    : 'expect(result.differs?.message).toBeUndefined();';
  return `import { readFileSync } from 'node:fs';
import { replayTrace } from 'statechat/testing';
import { expect, test } from 'vitest';

const file = new URL(${JSON.stringify(tracePath)}, import.meta.url);

test(${JSON.stringify(title)}, () => {
  const result = replayTrace(JSON.parse(readFileSync(file, 'utf8')), {
    // Rules of your own, such as 'no prompt comes back': (step) => !step.entered('returned')
    assertions: {},
  });
  expect(result.steps).toBeGreaterThan(0);
  expect(result.broken?.message).toBeUndefined();
  ${sameness}
});
`;
}
