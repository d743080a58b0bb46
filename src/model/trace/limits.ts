import { KIB } from '../units.js';

/** The flight recorder forgets its oldest steps beyond either of these. */
export const TRACE_STEPS = 5000;
export const TRACE_CHARS = 2048 * KIB;
/** The most that is kept of one event, or of one context. */
export const TRACE_VALUE_CHARS = 64 * KIB;
/** No recorder makes a larger step, so a client's that is larger is not kept. */
export const TRACE_STEP_CHARS = 4 * TRACE_VALUE_CHARS;
export const TRACE_VALUE_DEPTH = 8;
/** Steps cross the wire in batches, so that watching actors adds little to their work. */
export const TRACE_BATCH_MS = 50;
export const TRACE_FILE_BYTES = 64 * KIB * KIB;
/** How many of one client's live actors a daemon keeps track of. */
export const TRACE_CLIENT_ACTORS = 1000;
