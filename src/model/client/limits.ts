import { DEAD_LINK_MS } from '../limits.js';

// Connection
/** Newer acpmux daemons send messages this large. One that is not read would be sent on every link. */
export const DAEMON_MESSAGE_BYTES = 31 * 1024 * 1024;
export const FIRST_RETRY_MS = 125;
export const LONGEST_RETRY_MS = 30_000;
export const PROBE_EVERY_MS = 5000;
export const PROBE_WAIT_MS = DEAD_LINK_MS - PROBE_EVERY_MS;

// Tabs
export const TAB_PAGE_RECORDS = 400;
export const TAB_PAGE_BYTES = 256 * 1024;
/** Loading older reads on until a turn begins, but no further than this. */
export const OLDER_PAGES = 8;
/** Whatever the turns, it reads at least this many records for each row already loaded. */
export const OLDER_SHARE = 1 / 16;
/** How soon a read or a prompt is tried again when the link is up but the chat's peer is not. */
export const PEER_RETRY_MS = 2000;

// Page host
/** How long a page and its host wait for each other, as to journal a prompt, before going on. */
export const HOST_ANSWER_MS = 2000;
