import type { ChatStatus } from '../summary.js';
import type { WaitCondition } from './wire.js';

/** What is going on in a chat, as far as a wait can tell. */
export interface Activity {
  status: ChatStatus;
  unread: boolean;
  /** Whether a turn is under way or queued, whatever the status says. */
  working: boolean;
  /** Whether a request for permission is pending. */
  asking: boolean;
}

/** A chat whose host is down is neither busy nor quiet, because nobody can tell. */
export function isBusy({ status, working, asking }: Activity): boolean {
  if (status === 'unreachable' || status === 'closed') return false;
  return status === 'running' || status === 'waiting' || working || asking;
}

const isQuiet = (chat: Activity): boolean => !isBusy(chat) && chat.status !== 'unreachable';

export const MEETS: Record<WaitCondition, (chat: Activity) => boolean> = {
  ready: isQuiet,
  permission: (chat) => isBusy(chat) && (chat.asking || chat.status === 'waiting'),
  closed: (chat) => chat.status === 'closed',
  done: (chat) => isQuiet(chat) && chat.unread,
  running: isBusy,
};
