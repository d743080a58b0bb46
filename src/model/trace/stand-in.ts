import { LRUCache } from 'lru-cache';
import { TRACE_CHARS } from './limits.js';

const STAND_IN = /^‹id \d{1,16}›$/;
/** What an entry costs besides its text. */
const ENTRY_CHARS = 64;

const known = new LRUCache<string, string>({
  maxSize: TRACE_CHARS,
  sizeCalculation: (_, id) => id.length + ENTRY_CHARS,
});
let issued = 0;

/**
 * What a trace holds in place of an id that may be prose, such as a chat's name. Guards compare
 * ids, so replay needs equal ones to stay equal and others to stay apart.
 */
export function standInFor(id: string): string {
  if (STAND_IN.test(id)) return id;
  const standIn = known.get(id) ?? `‹id ${++issued}›`;
  known.set(id, standIn);
  return standIn;
}
