import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure, median } from './stats.js';

/** The default export of a file in bench/suites. It throws if a result is wrong. */
export type Suite = (bench: Bench) => Promise<void>;

type Bound = { atMost: number } | { atLeast: number };

/** What a suite measures and reports with. */
export class Bench {
  /** Whether to use few rounds and small inputs. */
  readonly quick: boolean;
  readonly missed: string[] = [];
  readonly #only: string;
  readonly #cleanups: (() => unknown)[] = [];

  constructor({ quick, only }: { quick: boolean; only: string }) {
    this.quick = quick;
    this.#only = only;
  }

  /** Runs one part of a suite, unless `--only` names another, and releases what it deferred. */
  async section(title: string, work: () => Promise<void>): Promise<void> {
    if (!title.includes(this.#only)) return;
    console.log(`\n${title}`);
    const outer = this.#cleanups.length;
    await work();
    await this.cleanUp(outer);
  }

  /** Runs the contenders in turn, round after round, so that noise falls on them all alike. */
  async alternate<K extends string, T>(
    rounds: number,
    contenders: Record<K, () => Promise<T>>,
  ): Promise<Record<K, T[]>> {
    const names = Object.keys(contenders) as K[];
    const samples = Object.fromEntries(names.map((name) => [name, [] as T[]])) as Record<K, T[]>;
    for (let round = 0; round < (this.quick ? Math.ceil(rounds / 5) : rounds); round++) {
      for (const name of names) samples[name].push(await contenders[name]());
    }
    return samples;
  }

  /** Prints a figure, or the median and range of samples, and gives that figure. */
  report(label: string, samples: number | readonly number[], unit: string): number {
    const all = typeof samples === 'number' ? [samples] : samples.toSorted((a, b) => a - b);
    const range = `  (${figure(all[0]!)} to ${figure(all.at(-1)!)}, n=${all.length})`;
    console.log(row(label, median(all), unit) + (all.length > 1 ? range : ''));
    return median(all);
  }

  /** Prints a figure beside its target, as met or missed. */
  target(label: string, value: number, unit: string, bound: Bound): void {
    const [met, wanted] =
      'atMost' in bound
        ? [value <= bound.atMost, `at most ${figure(bound.atMost)}`]
        : [value >= bound.atLeast, `at least ${figure(bound.atLeast)}`];
    console.log(`${row(label, value, unit)}  ${met ? 'met' : 'MISSED'}: ${wanted}`);
    if (!met) this.missed.push(`${label}: ${figure(value)} ${unit}, wanted ${wanted}`);
  }

  /** Says how to read the figures, such as where a comparison is not like for like. */
  note(text: string): void {
    console.log(`  Note: ${text}`);
  }

  /** Runs when the section or suite ends, last one first. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** A fresh folder, removed when the section or suite ends. */
  tempDir(): string {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), 'statechat-bench-')));
    this.defer(() => rmSync(dir, { recursive: true, force: true }));
    return dir;
  }

  /** Runs all but the first `keep` of the deferred cleanups, even if some throw. */
  async cleanUp(keep = 0): Promise<void> {
    if (this.#cleanups.length <= keep) return;
    try {
      await this.#cleanups.pop()?.();
    } finally {
      await this.cleanUp(keep);
    }
  }
}

function row(label: string, value: number, unit: string): string {
  return `  ${label.padEnd(56)} ${figure(value).padStart(9)} ${unit.padEnd(3)}`;
}
