import { setTimeout as delay } from 'node:timers/promises';
import type { Channel } from '../../io/channel.js';
import type { Dial } from '../../io/dial/dial.js';
import { dialSocket } from '../../io/dial/socket.js';
import type { Home } from '../../io/home.js';
import { hasReason, StatechatError } from '../../model/errors.js';

/** How long another process may hold the home without serving, as one that starts or stops does. */
const HANDOVER_MS = 10_000;
const HANDOVER_POLL_MS = 100;

/** Dials the home's daemon. While a process holds the home without serving, this waits for it. */
export function dialOwner(home: Home): Dial {
  return async (signal) => {
    const deadline = Date.now() + HANDOVER_MS;
    for (;;) {
      try {
        return await dialSocket(home.socket)(signal);
      } catch (error) {
        if (!hasReason(error, 'connection.unreachable')) throw error;
        const { isLocked } = await import('../../io/store/home-lock.js');
        if (!isLocked(home)) throw error;
      }
      if (Date.now() > deadline) throw heldInSilence(home);
      await delay(HANDOVER_POLL_MS, undefined, { signal });
    }
  };
}

function heldInSilence({ dir, lock }: Home): StatechatError {
  return new StatechatError(
    'home.locked',
    `A process holds ${dir} but does not listen there, such as a program that embeds statechat. End it (\`fuser ${lock}\` gives its pid), or set STATECHAT_HOME to another folder.`,
  );
}

/** Commands that race each start a daemon. The home's lock lets one live, and all use that one. */
async function dialOrStart(home: Home, signal: AbortSignal): Promise<Channel> {
  // Only once a start has found the home taken is the lock worth the time that SQLite takes to load.
  for (let dial = dialSocket(home.socket); ; dial = dialOwner(home)) {
    try {
      return await dial(signal);
    } catch (error) {
      if (!hasReason(error, 'connection.unreachable')) throw error;
    }
    const { startDetached } = await import('./start.js');
    try {
      await startDetached(home, signal);
      return await dialSocket(home.socket)(signal);
    } catch (error) {
      if (!hasReason(error, 'home.locked')) throw error;
    }
  }
}

/**
 * Dials the home's daemon, and starts it if need be. After the first dial it does that only while
 * `needed` says so: a command that is merely open must not undo `daemon stop`.
 */
export function dialOnDemand(home: Home, needed: () => boolean = () => true): Dial {
  let dials = 0;
  return (signal) =>
    dials++ === 0 || needed() ? dialOrStart(home, signal) : dialSocket(home.socket)(signal);
}
