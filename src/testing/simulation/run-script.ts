import assert from 'node:assert/strict';
import { ModelFailure } from '../models/model.js';
import { World, type WorldOptions } from '../world/world.js';
import { EXPECTATIONS } from './expectations.js';
import * as faults from './fault-moves.js';
import type { Move } from './move.js';
import * as people from './person-moves.js';
import { Scene } from './scene.js';
import { checkAlways, checkAtRest } from './verdict.js';
import { wordsIn } from './words.js';

export const MOVES: Record<string, Move> = Object.assign(
  {},
  ...Object.values(people),
  ...Object.values(faults),
  EXPECTATIONS,
);

/** Arguments that bring the second daemon into a script. */
export const FLEET_ARGUMENTS = ['lab', 'remote', 'C', 'C1'];

export interface ScriptOptions extends WorldOptions {
  /** Whether to replay the run's trace afterwards, and look for text in it. Default true. */
  replays?: boolean;
}

/**
 * Plays moves such as `send A1; cut A; wait 2000` on production code, and then lets the world
 * recover. After each move all that is under way finishes; after one that ends in `+3`, only
 * three microtasks pass. Rejects with a `ModelFailure` if any invariant breaks.
 */
export async function runScript(script: string, options: ScriptOptions = {}): Promise<void> {
  const { onStep, replays = true } = options;
  const lines = script
    .split(';')
    .map((line) => line.trim().split(/\s+/))
    .filter(([name]) => name);
  const world = new World({ onStep });
  try {
    try {
      const scene = new Scene(world);
      await scene.begin(fleetOf(lines.flat()));
      for (const line of lines) await playLine(scene, line);
      await checkAtRest(scene);
    } finally {
      await world.close();
    }
    world.checkNothingLeft();
    if (!replays) return;
    world.checkTrace();
    assert.deepEqual(wordsIn(JSON.stringify(world.recorder.trace())), [], 'a trace holds no text');
  } catch (error) {
    throw new ModelFailure(`The script failed: ${script}`, error, world.recorder.trace());
  }
}

function fleetOf(words: string[]): 'alone' | 'peers' | 'nats' {
  if (words.includes('nats')) return 'nats';
  return words.some((word) => FLEET_ARGUMENTS.includes(word)) ? 'peers' : 'alone';
}

async function playLine(scene: Scene, [name = '', ...words]: string[]): Promise<void> {
  const ticks = words.at(-1)?.startsWith('+') ? Number(words.pop()) : undefined;
  const move = MOVES[name];
  // A script that is written by hand may wait for any time.
  const isTime = name === 'wait' && /^\d+$/.test(`${words[0]}`);
  const fits = isTime || move?.choices.every((choices, at) => choices.includes(`${words[at]}`));
  assert.ok(move && fits, `"${[name, ...words].join(' ')}" is not a move`);
  await move.run(scene, ...words);
  if (ticks !== undefined) {
    for (let tick = 0; tick < ticks; tick++) await undefined;
    return;
  }
  await scene.world.clock.advance();
  checkAlways(scene);
}
