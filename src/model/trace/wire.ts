import * as v from 'valibot';
import { TRACE_STEPS } from './limits.js';
import { traceStep } from './parse-trace.js';
import type { Trace, TraceStep } from './trace.js';

export const TRACE_PARAMS = {
  /** With `follow`, later steps come as `_statechat/traced`, until it is asked again without. */
  '_statechat/trace': v.object({ follow: v.optional(v.boolean()) }),
  /** Adds steps of a client's own actors to the daemon's trace. */
  '_statechat/trace_report': v.object({
    steps: v.pipe(v.array(traceStep), v.maxLength(2 * TRACE_STEPS)),
  }),
};

type TraceParams<M extends keyof typeof TRACE_PARAMS> = v.InferInput<(typeof TRACE_PARAMS)[M]>;

declare module '../wire.js' {
  interface WireMethods {
    '_statechat/trace': { params: TraceParams<'_statechat/trace'>; result: Trace };
    '_statechat/trace_report': { params: TraceParams<'_statechat/trace_report'>; result: object };
  }
  interface WireNotifications {
    /** A follower that falls behind is sent less: a gap in `seq` says to ask for the trace again. */
    '_statechat/traced': { steps: TraceStep[] };
  }
}
