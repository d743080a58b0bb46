import { EXPECTATIONS } from './expectations.js';
import * as faults from './fault-moves.js';
import type { Move } from './move.js';
import * as people from './person-moves.js';

export const MOVES: Record<string, Move> = Object.assign(
  {},
  ...Object.values(people),
  ...Object.values(faults),
  EXPECTATIONS,
);

/** One move of a script. */
export interface Line {
  text: string;
  name: string;
  move: Move;
  args: string[];
  /** How many microtasks pass before the next move, if not all that is under way is to finish. */
  ticks: number | undefined;
}

/** Throws, saying what could stand there, at the first line that is not exactly a move. */
export function parseScript(script: string): Line[] {
  const texts = script.split(/[;\n]/).map((text) => text.trim());
  return texts.filter(Boolean).map(parseLine);
}

function parseLine(text: string): Line {
  const [name = '', ...args] = text.split(/\s+/);
  const ticks = /^\+\d+$/.test(`${args.at(-1)}`) ? Number(args.pop()) : undefined;
  const move = Object.hasOwn(MOVES, name) ? MOVES[name] : undefined;
  if (!move) {
    throw new Error(`"${text}" is not a move. The moves are: ${Object.keys(MOVES).join(', ')}`);
  }
  // A script that is written by hand may wait for any time.
  const fits = (arg: string, at: number): unknown =>
    name === 'wait' ? /^\d+$/.test(arg) : move.choices[at]?.includes(arg);
  if (args.length !== move.choices.length || !args.every(fits)) {
    const usage = [name, ...move.choices.map((choices) => choices.join('|'))].join(' ');
    throw new Error(`"${text}" is not a move. Write: ${usage}`);
  }
  return { text, name, move, args, ticks };
}
