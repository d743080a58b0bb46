import { findProgram } from '../io/find-program.js';
import { programPath } from '../io/program-path.js';
import { badConfig, type Config } from '../model/config.js';
import { invalidParams } from '../model/errors.js';
import { BUILT_IN, type Harness, harnessFrom } from '../model/harness.js';

/** Every harness by name: the config's, those that run in process, and the built-in ones. */
export function harnessesOf(
  config: Config,
  inProcess: readonly string[] = [],
): Map<string, Harness> {
  const profiles = new Map(Object.entries(config.harnesses));
  for (const name of inProcess) profiles.set(name, { argv: [], ...profiles.get(name) });
  for (const name of Object.keys(BUILT_IN)) profiles.set(name, profiles.get(name) ?? {});
  profiles.set('demo', {
    argv: [process.execPath, programPath('demo-agent.cjs')],
    ...profiles.get('demo'),
  });
  const harnesses = new Map<string, Harness>();
  for (const [name, profile] of profiles) {
    const harness = harnessFrom(name, profile);
    if (!harness)
      throw badConfig(
        'config.json',
        `harnesses.${name} needs an argv, such as ["${name}", "--acp"]`,
      );
    harnesses.set(name, harness);
  }
  return harnesses;
}

/** Only a built-in harness is looked for: the config's own may name a path in the chat's folder. */
export function isInstalled(harness: Harness): boolean {
  const { name, argv } = harness;
  return !Object.hasOwn(BUILT_IN, name) || argv.length === 0 || findProgram(harness) !== null;
}

/** The config's choice, else the first harness that is installed. Never the demo, unasked. */
export function defaultHarnessOf(config: Config, harnesses: Map<string, Harness>): string {
  const isUsable = (it: Harness): boolean => it.name !== 'demo' && isInstalled(it);
  return config.defaultHarness ?? [...harnesses.values()].find(isUsable)?.name ?? 'claude';
}

export function harnessNamed(harnesses: Map<string, Harness>, name: string): Harness {
  const harness = harnesses.get(name);
  if (harness) return harness;
  throw invalidParams(
    'harness.unknown',
    `There is no harness "${name}". Choose one of ${[...harnesses.keys()].join(', ')}, or add it under "harnesses" in config.json.`,
  );
}
