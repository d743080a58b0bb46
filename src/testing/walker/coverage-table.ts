import type { WalkReport } from './walk-machine.js';

/** States, transitions, paths and coverage, one machine a line. */
export function coverageTable(reports: readonly WalkReport[]): string {
  const line = (name: string, ...cells: (string | number)[]): string =>
    name.padEnd(16) + cells.map((cell) => String(cell).padStart(13)).join('');
  const rows = reports.map(({ machine, states, transitions, situations, paths }) => {
    const share = (states.reached + transitions.taken) / (states.all + transitions.all);
    return line(
      machine,
      `${states.reached}/${states.all}`,
      `${transitions.taken}/${transitions.all}`,
      situations,
      paths,
      `${Math.floor(share * 100)}%`,
    );
  });
  const head = line('machine', 'states', 'transitions', 'situations', 'paths', 'coverage');
  return [head, ...rows].join('\n');
}
