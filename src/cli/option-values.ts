import { InvalidArgumentError } from 'commander';
import { MAX_TIMEOUT_MS } from '../model/limits.js';

/** Parses an option such as `-n 20`. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number, such as 20.');
  return Number(text);
}

/** Parses an option given in seconds, such as `--timeout 1.5`, into milliseconds. */
export function secondsAsMs(text: string): number {
  const ms = Math.ceil(Number(text) * 1000);
  if (ms > 0 && ms <= MAX_TIMEOUT_MS) return ms;
  throw new InvalidArgumentError('Give seconds, such as 30 or 0.5, up to 24 days.');
}

/** Parses a count that cannot be zero. */
export function positiveNumber(text: string): number {
  if (wholeNumber(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give 1 or more.');
}
