import { KIB, MIB } from './units.js';

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

/** The longest delay that a timer can hold. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

// Messages
export const MAX_MESSAGE_BYTES = 15 * MIB;
/** JSON.stringify recurses, so deeper values could be read but never written again. */
export const MAX_JSON_DEPTH = 256;
/** A record larger than this is paged as a stub, which leaves room for the reply around it. */
export const MAX_RECORD_BYTES = 14 * MIB;
export const MAX_NAME_CHARS = 128;
export const MAX_ID_CHARS = 256;
/** More matches than this make a prefix no more ambiguous. */
export const PREFIX_MATCHES = 5;
export const PREVIEW_CHARS = 200;
export const TOOL_OUTPUT_CHARS = 16_384;

// History
export const ATTACH_RECORDS = 2000;
export const EVENTS_RECORDS = 5000;
export const HISTORY_PAGE_BYTES = MIB;
export const MAX_HISTORY_PAGE_BYTES = 4 * MIB;
/** Chunks are stored in runs of at most this much text, so that a page can end near its bound. */
export const STORED_RUN_CHARS = 64 * KIB;
/** A chat commits at once, not with the others, when it has staged this much text. */
export const STAGED_CHARS = MIB;
/** A stored run this short is rewritten to take the next chunks, so slow streams stay compact. */
export const GROWING_RUN_CHARS = 2 * KIB;

// Connections
/** Live records are withheld from a reader that is this far behind. */
export const MAX_BACKLOG_BYTES = 4 * MIB;
/** Requests are no longer read from a client that is this far behind. */
export const MAX_UNREAD_BYTES = 24 * MIB;
/** Large frames are written this much at a time, so that other work runs in between. */
export const WRITE_SLICE_CHARS = 256 * KIB;
export const MAX_CONNECTIONS = 2048;
/** This many more are held until they can be told that there is no room. Any others are dropped. */
export const REFUSED_CONNECTIONS = 256;
export const REFUSAL_WAIT_MS = 2 * SECOND_MS;
export const MAX_OPEN_REQUESTS = 4096;
export const CONCURRENT_PAGE_READS = 4;
export const DEAD_LINK_MS = 15 * SECOND_MS;
export const RETRY_WHILE_SENDING_MS = 2 * SECOND_MS;

// Agents
/** How long after a failed commit the chats that it cut off, if they are followed, are put right. */
export const SETTLE_AFTER_MS = 2 * SECOND_MS;
export const MAX_QUEUED_PROMPTS = 1000;
export const MAX_PENDING_PERMISSIONS = 64;
/** A larger request is shown without its input and diffs, which its tool row still has. */
export const PERMISSION_REQUEST_CHARS = 64 * KIB;
/** A larger list of commands or options stays in the log, and out of the chat's detail. */
export const OFFER_CHARS = MIB;
export const AGENT_START_MS = MINUTE_MS;
export const AGENT_LOAD_MS = 5 * MINUTE_MS;
export const AGENT_EXIT_MS = 3 * SECOND_MS;
export const AGENT_IDLE_MS = 30 * MINUTE_MS;
export const FORCED_CANCEL_MS = 10 * SECOND_MS;
export const STDERR_TAIL_CHARS = 4 * KIB;

// Lists
export const MAX_LIST_PAGE_BYTES = 14 * MIB;
export const CLIENT_LIST_PAGE_BYTES = MIB;

// Transcripts
export const FIRST_READ_LINES = 2000;
export const FIRST_READ_BYTES = 32 * MIB;
export const MAX_TRANSCRIPT_RECORD_BYTES = 8 * MIB;
export const APPEND_READ_BYTES = MIB;
export const ARTIFACT_WINDOW_BYTES = 256 * MIB;
export const ARTIFACT_WINDOW_LINES = 200_000;

// Kept tails
export const KEPT_TAILS = 8;
export const KEPT_TAIL_RECORDS = 400;
export const PAGE_TAIL_UTF16_UNITS = 256 * KIB;
export const HOST_TAIL_BYTES = MIB;
export const HOST_TAIL_READ_MS = 250;

// Lost prompts
export const RECONNECT_WAIT_MS = 30 * SECOND_MS;
export const SHOW_WAIT_MS = 10 * SECOND_MS;
export const GIVE_UP_MS = 120 * SECOND_MS;
export const JOURNAL_PROMPT_BYTES = 8 * MIB;
export const JOURNAL_PROMPTS = 64;
export const JOURNAL_EXPIRY_MS = 24 * 60 * MINUTE_MS;
