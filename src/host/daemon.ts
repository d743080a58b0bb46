import { homeAt } from '../io/home.js';
import { deferred } from '../model/deferred.js';
import { createHub, type HubOptions } from './hub/hub.js';
import { type Listening, listen } from './listen.js';

export type DaemonOptions = Omit<HubOptions, 'snapshot'>;

export interface Daemon {
  /** The WebSocket listener's bound address, as `host:port`. */
  listen: string;
  /** Resolves once the daemon has stopped, whoever stopped it. */
  closed: Promise<void>;
  close(): Promise<void>;
}

/** A hub that owns a home (by default, `$STATECHAT_HOME`) and listens, until that home is taken away. */
export async function startDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  let listening: Listening | undefined;
  const { promise: stopped, resolve: stop } = deferred();
  const hub = await createHub({ transcripts: true, ...options, home: homeAt(options.home).dir });
  hub.extend({
    // Apart from the status, which reads the store: a daemon must be stoppable when that is damaged.
    '_statechat/pid': () => ({ pid: process.pid }),
    // Deferred, so that the reply is written before its connection closes.
    '_statechat/shutdown': () => void setImmediate(stop),
  });
  const closed = stopped.then(() => {
    listening?.close();
    return hub.close();
  });
  const close = (): Promise<void> => {
    stop();
    return closed;
  };
  try {
    listening = await listen(hub, {}, stop);
    return { listen: listening.address, closed, close };
  } catch (error) {
    await close();
    throw error;
  }
}
