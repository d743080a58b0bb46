import type { Bench } from '../bench.js';
import { figure, median } from '../stats.js';

const ROUNDS = 5;
/** No further round begins after this long, so that the slow jobs do not take up the suite's time. */
const ENOUGH_MS = 600;
/** Ten times the work may take this many times as long, and a job that does not grow this many. */
const MOST_RATIO = { grows: 15, flat: 2 };
/** A difference this small is noise, whatever its ratio. */
const NOISE_MS = 20;

export interface Sizes {
  usual: number;
  /** Whether the job is the same at both sizes, as opening a chat is. */
  flat?: boolean;
  /** For a job that cannot be repeated. */
  once?: boolean;
}

/** Does the job at one size, and gives the time of the part that counts. */
export type Job = (size: number) => Promise<number>;

export const bothSizes = (usual: number): number[] => [usual, 10 * usual];

/** Times each job at the usual size and at ten times it, and prints both and their ratio. */
export async function compare(
  bench: Bench,
  { usual, flat, once }: Sizes,
  jobs: Record<string, Job>,
): Promise<void> {
  const rounds = once || bench.quick ? 1 : ROUNDS;
  for (const [label, job] of Object.entries(jobs)) {
    // Code that is not yet compiled would flatter the ratio.
    if (!once) await job(usual);
    const [smalls, larges]: [number[], number[]] = [[], []];
    const end = performance.now() + ENOUGH_MS;
    do {
      smalls.push(await job(usual));
      larges.push(await job(10 * usual));
    } while (smalls.length < rounds && performance.now() < end);
    const [small, large] = [median(smalls), median(larges)];
    const most = MOST_RATIO[flat ? 'flat' : 'grows'];
    const missed = large > most * small + NOISE_MS;
    const cells = [`${figure(small)} ms`, `${figure(large)} ms`, `${(large / small).toFixed(1)}x`];
    const verdict = missed ? `  MISSED: at most ${most}x` : '';
    console.log(`  ${label.padEnd(44)}${cells.map((it) => it.padStart(11)).join('')}${verdict}`);
    if (missed) bench.missed.push(`${label}, from ${figure(usual)}: ${cells.join(', ')}`);
  }
}

/** A section's title, with both sizes in place of its `#`. */
export function titled(title: string, usual: number): string {
  return title.replace('#', bothSizes(usual).map(figure).join(' and '));
}

/** Throws unless the result is what the job should have given. */
export function check(what: string, found: unknown, wanted: unknown): void {
  if (found !== wanted) throw new Error(`${what}: wanted ${wanted}, and got ${found}.`);
}
