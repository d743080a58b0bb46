import assert from 'node:assert/strict';
import { ModelFailure } from '../models/model.js';
import { World, type WorldOptions } from '../world/world.js';
import { type Line, parseScript } from './parse-script.js';
import { Scene } from './scene.js';
import { checkAlways, checkAtRest } from './verdict.js';
import { wordsIn } from './words.js';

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
  const lines = parseScript(script);
  const world = new World({ onStep });
  let when = 'before its first move';
  try {
    try {
      const scene = new Scene(world);
      await scene.begin(fleetOf(lines.flatMap(({ name, args }) => [name, ...args])));
      for (const [at, line] of lines.entries()) {
        when = `at move ${at + 1}, "${line.text}"`;
        await playLine(scene, line);
      }
      when = 'once its faults had ended';
      await checkAtRest(scene);
    } finally {
      await world.close();
    }
    when = 'after closing';
    world.checkNothingLeft();
    if (!replays) return;
    world.checkTrace();
    assert.deepEqual(wordsIn(JSON.stringify(world.recorder.trace())), [], 'a trace holds no text');
  } catch (error) {
    const where = `The script "${lines.map(({ text }) => text).join('; ')}" failed ${when}`;
    throw new ModelFailure(where, error, world.recorder.trace());
  }
}

function fleetOf(words: string[]): 'alone' | 'peers' | 'nats' {
  if (words.includes('nats')) return 'nats';
  return words.some((word) => FLEET_ARGUMENTS.includes(word)) ? 'peers' : 'alone';
}

async function playLine(scene: Scene, { move, args, ticks }: Line): Promise<void> {
  await move.run(scene, ...args);
  if (ticks !== undefined) {
    for (let tick = 0; tick < ticks; tick++) await undefined;
    return;
  }
  await scene.world.clock.advance();
  checkAlways(scene);
}
