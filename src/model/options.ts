import { invalidParams, type StatechatError } from './errors.js';

/** What a value must be, in words and as a test. */
export interface Rule {
  wanted: string;
  holds(value: unknown): boolean;
}

/** One rule for each option, so that the compiler keeps the table and the type in step. */
export type Rules<Options> = Record<keyof Options, Rule>;

export const rule = (wanted: string, holds: Rule['holds']): Rule => ({ wanted, holds });

export function either(...rules: Rule[]): Rule {
  const wanted = rules.map((it) => it.wanted).join(' or ');
  return rule(wanted, (value) => rules.some(({ holds }) => holds(value)));
}

export function having(method: string, wanted: string): Rule {
  return rule(wanted, (value) => typeof Object(value)[method] === 'function');
}

export function wholeFrom(least: number): Rule {
  const holds = (value: unknown): boolean =>
    typeof value === 'number' && value >= least && value === Math.floor(value);
  return rule(`a whole number of ${least} or more`, holds);
}

/** Such as `String`, `Array` or `URL`. */
const kindOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

export const TEXT = rule('a string', (value) => typeof value === 'string');
export const TEXTS = rule('an array of strings', (it) => Array.isArray(it) && it.every(TEXT.holds));
export const FLAG = rule('a boolean', (value) => typeof value === 'boolean');
export const CALLBACK = rule('a function', (value) => typeof value === 'function');
export const OBJECT = rule('an object', (value) => kindOf(value) === 'Object');
export const SIGNAL = having('throwIfAborted', 'an AbortSignal');
export const CHECKED_LATER = rule('anything', () => true);

/** An empty one would mean the default folder, and only a shell expands `~`. */
export const FOLDER = rule(
  'a path, as a string that is not empty and does not start with ~',
  (value) => typeof value === 'string' && /^[^~\0][^\0]*$/.test(value),
);

export const RUNTIME_RULES = {
  clock: having('now', 'a Clock'),
  inspect: either(CALLBACK, OBJECT),
  onError: CALLBACK,
};

const mistake = (message: string): StatechatError => invalidParams('params.invalid', message);

/** The error gives the value's kind and never the value, which may hold a token. */
export function checkValue(what: string, value: unknown, { wanted, holds }: Rule): void {
  if (!holds(value)) throw mistake(`${what} must be ${wanted} (given: ${kindOf(value)}).`);
}

/** Refuses what a caller without types may pass by mistake. An undefined option is one not given. */
export function checkOptions(call: string, options: unknown, rules: Record<string, Rule>): void {
  checkValue(`The options of ${call}`, options, OBJECT);
  for (const [key, value] of Object.entries(options as object)) {
    if (value === undefined) continue;
    const known = Object.hasOwn(rules, key) && rules[key];
    if (!known) {
      throw mistake(`${call} has no option "${key}". It has ${Object.keys(rules).join(', ')}.`);
    }
    checkValue(`The option "${key}" of ${call}`, value, known);
  }
}
