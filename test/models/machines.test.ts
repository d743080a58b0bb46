import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { findMachines } from '../../scripts/diagrams/find-machines.js';
import { diagramPages } from '../../scripts/diagrams/pages.js';
import * as exported from '../../src/machines/index.js';
import { coverageTable } from '../../src/testing/walker/coverage-table.js';
import { walkMachine } from '../../src/testing/walker/walk-machine.js';
import { walks } from '../../src/testing/walks/index.js';

const found = await findMachines();
const pages = diagramPages(found);
const reports = [];

afterAll(() => {
  process.stdout.write(`\n${coverageTable(reports)}\n\n`);
});

for (const { file, machine, walk } of found) {
  describe(`${machine.id} machine`, () => {
    test('reaches every state, takes every transition, keeps its invariants and can always rest', () => {
      expect(walk, `write src/testing/walks/${file}.ts`).toBeDefined();
      expect(Object.keys(walk.invariants)).not.toEqual([]);
      const report = walkMachine(walk);
      reports.push(report);
      expect(report.problems.join('\n')).toBe('');
    });

    test('has a diagram that is up to date', () => {
      const drawn = readFileSync(`diagrams/${file}.md`, 'utf8');
      expect(drawn, 'run npm run diagrams').toBe(pages.get(`${file}.md`));
    });
  });
}

test('the package exports every machine, and replay knows every walk', () => {
  for (const { machine, walk } of found) {
    expect(Object.values(exported).includes(machine), `export ${machine.id}`).toBe(true);
    expect(walks.includes(walk), `list the walk of ${machine.id}`).toBe(true);
  }
});

test('the index of diagrams is up to date, and no diagram outlives its machine', () => {
  expect(readdirSync('diagrams').sort()).toEqual([...pages.keys()].sort());
  expect(readFileSync('diagrams/README.md', 'utf8')).toBe(pages.get('README.md'));
});
