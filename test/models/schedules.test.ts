import { expect, test } from 'vitest';
import { SCENARIOS, SEEDED } from './scenarios.js';

// In a file of their own, so that they run beside system.test.ts.
test('the real system keeps its invariants in every fixed schedule', {
  timeout: 300_000,
}, async () => {
  const scenarios = SCENARIOS[SEEDED];
  expect(scenarios.length).toBeGreaterThan(0);
  for (const { run } of scenarios) await run({});
  process.stdout.write(`\n${SEEDED.padEnd(20)}${String(scenarios.length).padStart(9)} paths\n\n`);
});
