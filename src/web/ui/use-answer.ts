import { useEffect, useState } from 'react';

export interface Answer<T> {
  value?: T;
  error?: Error;
}

/** Asks whenever `ask` changes, and aborts the last question. Empty until the current one is answered. */
export function useAnswer<T>(ask: (signal: AbortSignal) => Promise<T>): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { to?: unknown }>({});
  useEffect(() => {
    const asking = new AbortController();
    const settle = (outcome: Answer<T>): void => {
      if (!asking.signal.aborted) setAnswer({ ...outcome, to: ask });
    };
    ask(asking.signal).then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    );
    return () => asking.abort();
  }, [ask]);
  return answer.to === ask ? answer : {};
}
