/** Long enough for a browser to start or a link to be pasted. Other users can read a process list. */
export const LINK_CODE_MS = 2 * 60_000;
/** The oldest unused code is forgotten beyond this many. */
export const LINK_CODES = 64;
