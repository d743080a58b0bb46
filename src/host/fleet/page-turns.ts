import pLimit from 'p-limit';
import { firstValueFrom, race } from 'rxjs';
import { timerOn } from '../../actors/deadline.js';
import type { InTurn } from '../../actors/fleet-walk.js';
import type { Clock } from '../../actors/runtime.js';
import { PEER_PAGES_AT_ONCE, PEER_TURN_MS } from '../../model/fleet/limits.js';

/**
 * Asks a few peers at a time for a page. Asked together, hundreds would answer together, and the
 * daemon would hold and parse all their pages before it heard anyone else.
 */
export function pageTurns(clock: Clock): InTurn {
  const turns = pLimit(PEER_PAGES_AT_ONCE);
  return (ask) =>
    new Promise((answer) => {
      void turns(async () => {
        const page = ask();
        answer(page);
        await firstValueFrom(race(timerOn(clock, PEER_TURN_MS), Promise.allSettled([page])));
      });
    });
}
