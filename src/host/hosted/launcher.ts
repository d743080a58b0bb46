import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import type { AgentOutput } from '../../actors/hosted/agent-output.js';
import {
  type AgentProcess,
  type InProcessAgent,
  runInProcess,
  spawnAgent,
} from '../../io/agent-process.js';
import type { Store } from '../../io/store/store.js';
import type { Config } from '../../model/config.js';
import { invalidParams } from '../../model/errors.js';
import type { Harness } from '../../model/harness.js';
import type { HarnessInfo, ResultOf } from '../../model/wire.js';
import { defaultHarnessOf, harnessesOf, harnessNamed, isInstalled } from '../harnesses.js';

export interface LauncherOptions {
  store: Store;
  /** The config as it is now, so that a new harness needs no restart. */
  config(): Config;
  agents: Readonly<Record<string, InProcessAgent>>;
  /** Where relative folders start. A daemon has none, since its own means nothing to its clients. */
  cwd: string | undefined;
  onError(error: unknown): void;
}

function checkFolder(cwd: string): void {
  if (existsSync(cwd) && statSync(cwd).isDirectory()) return;
  throw invalidParams(
    'cwd.missing',
    `The chat's folder ${cwd} does not exist or is not a folder. Create it, or start a chat in another.`,
  );
}

/** Turns a harness's name and a folder into a running agent. */
export class Launcher {
  readonly #options: LauncherOptions;
  #config: Config;

  constructor(options: LauncherOptions) {
    this.#options = options;
    this.#config = this.config();
  }

  /** An edit that breaks the config stops new chats, which name the fault, and no others. */
  #lastGoodConfig(): Config {
    try {
      return this.config();
    } catch {
      return this.#config;
    }
  }

  /** Throws if the config, or a harness in it, is bad. */
  config(): Config {
    const config = this.#options.config();
    this.harnesses(config);
    this.#config = config;
    return config;
  }

  harnesses(config = this.#lastGoodConfig()): Map<string, Harness> {
    return harnessesOf(config, Object.keys(this.#options.agents));
  }

  /** The harness of that name or, with none, the default one. */
  harness(name: string | null | undefined, config = this.#lastGoodConfig()): Harness {
    const harnesses = this.harnesses(config);
    return harnessNamed(harnesses, name ?? defaultHarnessOf(config, harnesses));
  }

  /** Serves `_acpmux/harnesses`. It leaves out each one's environment, which may hold keys. */
  describe(): ResultOf<'_acpmux/harnesses'> {
    const config = this.#lastGoodConfig();
    const all = this.harnesses(config);
    const harnesses: Record<string, HarnessInfo> = {};
    const families: Record<string, string[]> = {};
    for (const harness of all.values()) {
      const { name, argv, family, description } = harness;
      harnesses[name] = { argv, family, description, installed: isInstalled(harness) };
      families[family] = [...(families[family] ?? []), name];
    }
    return { harnesses, families, defaultHarness: defaultHarnessOf(config, all) };
  }

  folder(given: string | null | undefined): string {
    const base = this.#options.cwd;
    if (!given) return base ?? homedir();
    if (base || isAbsolute(given)) return resolve(base ?? '/', given);
    throw invalidParams(
      'cwd.relative',
      `The folder "${given}" is relative, and the daemon cannot know to what. Give its absolute path.`,
    );
  }

  launch(
    name: string,
    cwd: string,
    output: AgentOutput,
  ): { harness: Harness; process: AgentProcess } {
    const { agents, store, onError } = this.#options;
    const harness = this.harness(name);
    const inProcess = Object.hasOwn(agents, name) ? agents[name] : undefined;
    if (inProcess) return { harness, process: runInProcess(inProcess) };
    checkFolder(cwd);
    const onStderr = (text: string): void => output.add(text);
    return { harness, process: spawnAgent({ harness, cwd, onStderr, register: store, onError }) };
  }
}
