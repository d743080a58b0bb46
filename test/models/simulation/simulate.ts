import fc from 'fast-check';
import { runScript, type ScriptOptions } from '../../../src/testing/simulation/run-script.js';
import { schedules } from './schedules.js';

export interface SimulateOptions extends ScriptOptions {
  /** The same seed gives the same schedules. */
  seed: number;
  runs: number;
}

/** Runs random schedules. The first to fail is shrunk, and its `ModelFailure` is thrown. */
export async function simulate({ seed, runs, ...options }: SimulateOptions): Promise<void> {
  const property = fc.asyncProperty(schedules, (script) => runScript(script, options));
  const { failed, errorInstance } = await fc.check(property, {
    seed,
    numRuns: runs,
    unbiased: true,
  });
  if (failed) throw errorInstance;
}
