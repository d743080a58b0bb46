import { wireRefusal } from '../errors.js';
import { GIVE_UP_MS, RECONNECT_WAIT_MS, SHOW_WAIT_MS } from '../limits.js';

const seconds = (ms: number): string => `${ms / 1000} s`;

/** Refusals by a daemon that lost sight of the prompt. Asking again is safe, and may succeed. */
export const IN_DOUBT: readonly string[] = ['peer_disconnected', 'hub.closing'];

/** Refusals which say only that a chat cannot be reached just now. */
export const OUT_OF_REACH: readonly string[] = [...IN_DOUBT, 'peer_unreachable'];

/** Why a client stops trying to deliver a prompt. */
export const NOT_SENT = {
  noConnection: wireRefusal(
    'connection.unavailable',
    `There was no connection to the daemon for ${seconds(RECONNECT_WAIT_MS)}. Check that it is running, and send the prompt again.`,
  ),
  neverShown: wireRefusal(
    'prompt.never_shown',
    `The daemon did not take the prompt within ${seconds(SHOW_WAIT_MS)} of the reconnect. Send it again.`,
  ),
  gaveUp: wireRefusal(
    'prompt.timed_out',
    `The daemon did not take the prompt within ${seconds(GIVE_UP_MS)}. Check the connection, and send it again.`,
  ),
  noJournal: wireRefusal(
    'connection.lost',
    'The connection is down, and the prompt is not in a journal from which to resend it. Send it again.',
  ),
  withdrawn: wireRefusal('prompt.withdrawn', 'The prompt was withdrawn before the daemon took it.'),
  expired: wireRefusal(
    'prompt.expired',
    'The prompt waited in the journal for more than 24 hours. Send it again if it is still wanted.',
  ),
  chatUnknown: wireRefusal(
    'prompt.chat_unresolved',
    'Its sender closed before the daemon could say which chat the name meant. Send it again.',
  ),
  signedOut: wireRefusal('client.signed_out', 'The prompt was still waiting at sign-out.'),
  originalLanded: wireRefusal(
    'prompt.original_landed',
    'The earlier version of this prompt was delivered after all. Send this one again to run it too.',
  ),
  clientClosed: wireRefusal(
    'client.closed',
    'The client closed before the daemon took the prompt. If its journal outlives it, the next client sends the prompt.',
  ),
} as const;

/** Why a client stops waiting for the outcome of a prompt that was delivered. */
export const OUTCOME_UNSEEN = {
  outOfTouch: wireRefusal(
    'prompt.outcome_unseen',
    'The prompt was delivered, but the chat could not be reached for its outcome. Repeat it with the same promptId to get that.',
  ),
  logReplaced: wireRefusal(
    'prompt.outcome_unseen',
    'The prompt was delivered, but the chat’s log was replaced while its reply was being read.',
  ),
  clientClosed: wireRefusal('client.closed', 'The client closed before the prompt’s turn ended.'),
} as const;
