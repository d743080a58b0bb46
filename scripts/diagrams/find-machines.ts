import { existsSync, readdirSync } from 'node:fs';
import { type AnyStateMachine, StateMachine } from 'xstate';
import type { Walk } from '../../src/testing/walker/walk.js';

export interface FoundMachine {
  /** The file's name, less its extension. The walk and the diagram have the same one. */
  file: string;
  machine: AnyStateMachine;
  walk: Walk | undefined;
}

const SOURCE = new URL('../../src/', import.meta.url);

/** Every machine in src/machines, so that a new one cannot go untested or undrawn. */
export async function findMachines(): Promise<FoundMachine[]> {
  const found: FoundMachine[] = [];
  for (const name of readdirSync(new URL('machines', SOURCE)).sort()) {
    if (name === 'index.ts' || !name.endsWith('.ts')) continue;
    const walks = (await exportsOf(`testing/walks/${name}`)) as Walk[];
    for (const machine of await exportsOf(`machines/${name}`)) {
      if (!(machine instanceof StateMachine)) continue;
      const walk = walks.find((one) => one.machine === machine);
      found.push({ file: name.slice(0, -'.ts'.length), machine, walk });
    }
  }
  return found;
}

async function exportsOf(path: string): Promise<unknown[]> {
  const url = new URL(path, SOURCE);
  return existsSync(url) ? Object.values(await import(/* @vite-ignore */ url.href)) : [];
}
