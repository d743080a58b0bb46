import { KIB, MIB } from '../units.js';

// Links
export const FIRST_REDIAL_MS = 250;
/** The longest wait between attempts to reach a peer that is down. */
export const REDIAL_DOWN_MS = 2000;
/** The same for a peer that answers but refuses us or talks nonsense. */
export const REDIAL_FAULTY_MS = 30_000;
/** A link that has mirrored for this long is taken to be sound, and its backoff starts over. */
export const STABLE_LINK_MS = 10_000;
/** A link that was dialled for a chat is closed once no chat has used it for this long. */
export const LINK_LINGER_MS = 10_000;
/** How long a call waits for a link's first attempt. */
export const DIAL_WAIT_MS = 3000;
export const PEER_READ_MS = 30_000;
/** After a start, lists wait this long for peers; and again, a few times, while their rows pour in. */
export const FIRST_LIST_WAIT_MS = 2000;
export const FIRST_LIST_WAITS = 5;
/** A shorter key with no host before it is more likely a mistyped name than another machine's id. */
export const MIN_BARE_PREFIX_CHARS = 4;
/** After this many frames of one peer, others get their turn. */
export const FRAMES_PER_TURN = 256;

// Mirrors
/** Small, because each page of each peer is parsed in one piece. */
export const PEER_PAGE_BYTES = 256 * KIB;
export const PEER_PAGES_AT_ONCE = 4;
/** A peer that takes longer than this over a page no longer keeps the next from being asked. */
export const PEER_TURN_MS = 50;
export const MAX_PEER_CHATS = 250_000;
export const MAX_PEER_BYTES = 512 * MIB;
export const REMEMBERED_NEW_KEYS = 256;

// NATS
export const HEARTBEAT_MS = 5000;
/** A host is unreachable once this many of its heartbeats are overdue. */
export const MISSED_HEARTBEATS = 3;
export const MAX_ENTRY_BYTES = MIB;
export const NATS_TIMEOUT_MS = 5000;
/** The longest wait between attempts to join. */
export const REJOIN_MS = 4000;
export const LEAVE_MS = 1000;
export const CONCURRENT_PUTS = 64;
export const MIN_SECRET_CHARS = 16;
