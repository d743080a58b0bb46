import { StatechatError } from '../errors.js';
import { isObject, type JsonObject } from '../json.js';
import { TRACE_VALUE_CHARS, TRACE_VALUE_DEPTH } from './limits.js';
import { standInFor } from './stand-in.js';

/** What stands in a trace for any text. */
const HIDDEN = '‹text›';

/** Text is hidden unless its field is known to hold an id or a word from a fixed list. */
const PLAIN_FIELD =
  /(^id|Ids?|^type|^kind|[rR]eason|^status|[cC]hat|^chatKey|[eE]poch|^peer|[cC]ursor|^policy|^turn|^queue|^permissions|^endsAs|^interest|^told|^dir|^output)$/;
const PLAIN_VALUE = /^[\w.:@=+/-]{1,256}$/;

/** These hold what people, agents and tools wrote, where even a field's name may be private. */
const CONTENT_FIELD =
  /^(rows|msg|prompt|blocks|content|draft|request|tools|env|headers|rawInput|rawOutput)$/;

/** A machine looks only at the ends of a batch, so that is all that is kept of one. */
const BATCH_FIELD = /^(records|events)$/;

type Treatment = 'plain' | 'content' | 'batch' | 'view' | 'other';
const treatments = new Map<string, Treatment>();
const KNOWN_FIELDS = 1000;

function treatmentOf(field: string): Treatment {
  let treatment = treatments.get(field);
  if (treatment) return treatment;
  if (CONTENT_FIELD.test(field)) treatment = 'content';
  else if (field === 'view') treatment = 'view';
  else if (BATCH_FIELD.test(field)) treatment = 'batch';
  else treatment = PLAIN_FIELD.test(field) ? 'plain' : 'other';
  if (treatments.size < KNOWN_FIELDS) treatments.set(field, treatment);
  return treatment;
}

export interface Redacted {
  value: JsonObject;
  /** About its length as JSON. */
  chars: number;
}

/**
 * Copies an event or a context, keeping its shape, numbers, flags and ids, and no text. The work
 * and the copy are bounded whatever the input.
 */
export function redact(source: unknown): Redacted {
  const budget = { left: TRACE_VALUE_CHARS };
  const value = copy(source, 'other', TRACE_VALUE_DEPTH, budget);
  return { value: isObject(value) ? value : {}, chars: TRACE_VALUE_CHARS - budget.left };
}

interface Budget {
  left: number;
}

function copy(value: unknown, treatment: Treatment, depth: number, budget: Budget): unknown {
  budget.left -= 8;
  if (typeof value === 'string') {
    if (treatment !== 'plain' || !value) return value && HIDDEN;
    const id = PLAIN_VALUE.test(value) ? value : standInFor(value);
    budget.left -= id.length;
    return id;
  }
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return value;
  if (typeof value !== 'object') return undefined;
  const hollow = treatment === 'content' || depth === 0;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    if (hollow) return items;
    const source = treatment === 'batch' && value.length > 2 ? [value[0], value.at(-1)] : value;
    for (const item of source) {
      if (budget.left <= 0) break;
      items.push(copy(item, treatment, depth - 1, budget));
    }
    return items;
  }
  const fields: JsonObject = {};
  if (value instanceof Error)
    return hollow ? fields : copy(errorFields(value), 'other', depth, budget);
  if (hollow || Object.getPrototypeOf(value) !== Object.prototype) return fields;
  // Of a tab's view, only its own flags and status are kept.
  const below = treatment === 'view' ? 0 : depth - 1;
  for (const field in value) {
    if (budget.left <= 0) break;
    budget.left -= field.length;
    const kept = copy((value as JsonObject)[field], treatmentOf(field), below, budget);
    if (kept !== undefined && field !== '__proto__') fields[field] = kept;
  }
  return fields;
}

function errorFields(error: Error): JsonObject {
  if (!(error instanceof StatechatError)) return { $error: true };
  return { $error: true, reason: error.reason, code: error.code, data: error.data };
}

/** Turns a redacted value into one that a machine can be given: errors become errors again. */
export function revive(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(revive);
  if (!isObject(value)) return value;
  if (!value.$error) {
    return Object.fromEntries(Object.entries(value).map(([field, one]) => [field, revive(one)]));
  }
  const { reason, code, data } = value as Partial<StatechatError>;
  return reason ? new StatechatError(reason, HIDDEN, { code, data }) : new Error(HIDDEN);
}
