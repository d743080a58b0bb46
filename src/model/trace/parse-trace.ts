import * as v from 'valibot';
import type { StateValue } from 'xstate';
import { invalidParams } from '../errors.js';
import { describeIssue } from '../params.js';
import type { Trace, TraceStep } from './trace.js';

const label = v.pipe(v.string(), v.maxLength(4096));
const labels = v.pipe(v.array(label), v.maxLength(4096));
const state: v.GenericSchema<StateValue> = v.lazy(() => v.union([label, v.record(label, state)]));

export const traceStep: v.GenericSchema<TraceStep> = v.object({
  seq: v.number(),
  at: v.number(),
  actor: label,
  name: label,
  machine: label,
  parent: v.optional(label),
  origin: v.optional(label),
  chat: v.optional(label),
  event: v.looseObject({ type: label }),
  from: v.optional(label),
  transitions: labels,
  dropped: v.optional(v.literal(true)),
  effects: labels,
  state,
  since: v.number(),
  context: v.looseObject({}),
  timers: v.array(v.object({ name: label, dueAt: v.number() })),
  status: v.picklist(['active', 'done', 'error', 'stopped']),
});

const FORMAT = 'statechat-trace/1';
const anyFormat = v.object({ format: v.pipe(label, v.regex(/^statechat-trace\/\d+$/)) });

const trace = v.object({
  format: v.literal(FORMAT),
  version: label,
  savedAt: v.number(),
  checkpoints: v.array(traceStep),
  steps: v.array(traceStep),
});

/** Checks parsed JSON, and throws `trace.invalid` if it is not a trace. */
export function parseTrace(value: unknown): Trace {
  const parsed = v.safeParse(trace, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  if (v.is(anyFormat, value) && value.format !== FORMAT) {
    const message = `This trace is a ${value.format}, and this version reads ${FORMAT}. Update statechat.`;
    throw invalidParams('trace.invalid', message);
  }
  throw invalidParams(
    'trace.invalid',
    `This is not a statechat trace: ${describeIssue(parsed.issues[0])}. Save one with \`statechat trace\`.`,
  );
}
