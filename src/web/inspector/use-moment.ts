import { useNow } from '../ui/use-now.js';

const TICK_MS = 100;

/** The moment that is shown: the given one or, with none, the time as it passes. */
export function useMoment(at: number | undefined): number {
  const now = useNow(at === undefined ? TICK_MS : null);
  return at ?? now;
}
