/** What a page leaves free for its cursor, its other keys and the JSON-RPC envelope. */
export const PAGE_ENVELOPE_BYTES = 2048;
/** The daemon lets other requests in after about this much work on lists. */
export const WORK_SLICE_BYTES = 256 * 1024;
/** A watcher that falls behind on more chats than this is told to read the list again. */
export const MAX_HELD_CHANGES = 100_000;
export const MAX_WAITED_CHATS = 10_000;
export const MAX_CURSOR_CHARS = 1024;
/** Ends a walk whose daemon hands out new cursors for ever. */
export const MAX_WALK_PAGES = 10_000;
/** A read that is not a watch fails once its link has dropped this often with no page between. */
export const MAX_WALK_DROPS = 5;
/** A watch asks first for this many of the newest chats, which fill a screen. */
export const FIRST_SCREEN_ROWS = 200;
/** ACP requires a stub's folder too. No real path is longer than this. */
export const STUB_CWD_CHARS = 4096;
