import { KIB, MIB } from '../units.js';

/** A file whose format does not show this far from either end is not a transcript. */
export const HEAD_BYTES = 16 * MIB;
export const HEAD_LINES = 500;
/** How much of each end of an oversized record is searched for the tool call that it answers. */
export const GLIMPSE_BYTES = 4 * KIB;
/** Lines cross from a worker in pieces this small, so that taking one in never holds up the main thread. */
export const PIECE_LINES = 250;
/** The hub opens a transcript with about what a tab first shows, and reads further if asked to. */
export const OPENING_LINES = PIECE_LINES;
/** A count keeps one number for each block, and finds any line by counting within one block. */
export const COUNT_BLOCK_BYTES = 4 * MIB;
/** A count is bound by memory bandwidth, to which a third thread adds little. */
export const COUNT_THREADS = 2;
/** How many closed files' counts are remembered. */
export const REMEMBERED_COUNTS = 256;
/** A tailer holds its newest lines, within the bytes of a first read. Older ones are read again. */
export const HELD_LINES = 4000;
/** A watcher goes with its folder, so a missing file is also looked for this often. */
export const MISSING_RETRY_MS = 2000;

/** A list looks for a title in the lines that start this near a file's start, or its end. */
export const TITLE_HEAD_BYTES = 256 * KIB;
export const TITLE_TAIL_BYTES = 64 * KIB;
/** A transcript that is being written changes its row in the list at most this often. */
export const RELIST_MS = 100;

export const KEPT_ARTIFACT_INDEXES = 8;
export const MAX_ARTIFACTS = 10_000;
export const MAX_PATH_CHARS = 4096;
export const ARTIFACT_READ_BYTES = 3 * MIB;
