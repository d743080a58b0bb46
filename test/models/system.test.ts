import { afterAll, expect, test } from 'vitest';
import { chartOf } from '../../src/model/trace/chart.js';
import { walks } from '../../src/testing/walks/index.js';
import { SCENARIOS, SEEDED } from './scenarios.js';

const taken = new Set();
const onStep = ({ machine, transitions }) => {
  for (const id of transitions) taken.add(`${machine} | ${id}`);
};
const lines = [];
afterAll(() => {
  process.stdout.write(`\n${lines.join('\n')}\n\n`);
});

for (const [group, scenarios] of Object.entries(SCENARIOS)) {
  if (group === SEEDED) continue;
  test(`the real system agrees with every path of "${group}"`, { timeout: 300_000 }, async () => {
    expect(scenarios.length).toBeGreaterThan(0);
    for (const { run } of scenarios) await run({ onStep });
    lines.push(`${group.padEnd(20)}${String(scenarios.length).padStart(9)} paths`);
  });
}

test('between them, those paths take every transition of every production machine', () => {
  const untaken = [];
  for (const { machine } of walks) {
    const all = chartOf(machine).transitions.map(({ id }) => `${machine.id} | ${id}`);
    const missed = all.filter((id) => !taken.has(id));
    const count = `${all.length - missed.length}/${all.length}`;
    lines.push(`${machine.id.padEnd(20)}${count.padStart(9)} transitions taken by the real system`);
    untaken.push(...missed);
  }
  expect(untaken, 'add a script to test/models/scripts.ts that takes each').toEqual([]);
});
