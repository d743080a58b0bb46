import { useEffect, useReducer } from 'react';

/** The time, which renders again at this interval. With null, it does not. */
export function useNow(everyMs: number | null): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (everyMs === null) return;
    const timer = setInterval(tick, everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
