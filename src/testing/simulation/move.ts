import type { Scene } from './scene.js';

/** One kind of thing that can happen. In a script it is its name and then its arguments. */
export interface Move {
  /** The values that each argument can take. A script shrinks towards the first of each. */
  choices: readonly (readonly string[])[];
  run(scene: Scene, ...args: string[]): unknown;
}

export function move<const Args extends string[]>(
  choices: { [At in keyof Args]: readonly Args[At][] },
  run: (scene: Scene, ...args: Args) => unknown,
): Move {
  return { choices, run: run as Move['run'] };
}

/** A move only begins its work, so that the next can come in the middle. A refusal is no fault. */
export function begin(work: Promise<unknown> | undefined): void {
  work?.catch(() => {});
}

export const PAGE = ['A', 'B', 'C'] as const;
export const TAB = ['A1', 'A2', 'B1', 'C1', 'A0'] as const;
export const CHAT = ['a', 'b', 'file', 'remote'] as const;
export const DAEMON = ['home', 'lab'] as const;
export const ROUTE = [...PAGE, ...DAEMON] as const;
