import { useCallback, useEffect, useState, useSyncExternalStore } from 'react';
import type { ConnectionState } from '../../client.js';
import { refusalOf } from '../access/token.js';
import { useSession } from './session.js';

export function useConnection(): ConnectionState {
  const { connection } = useSession().client;
  const subscribe = useCallback(
    (changed: () => void) => {
      const subscription = connection.states.subscribe(changed);
      return () => subscription.unsubscribe();
    },
    [connection],
  );
  return useSyncExternalStore(subscribe, () => connection.state);
}

/** Why the daemon will not have this page, if that is why there is no link. */
export function useRefusal(): 'token' | 'origin' | undefined {
  const { token } = useSession();
  const state = useConnection();
  const [refusal, setRefusal] = useState<'token' | 'origin'>();
  useEffect(() => {
    if (state.status === 'reconnecting') void refusalOf(token).then(setRefusal);
  }, [state, token]);
  return state.link ? undefined : refusal;
}
