import { readConfig } from '../../io/config-file.js';
import { type Home, homeAt } from '../../io/home.js';
import { lockHome } from '../../io/store/home-lock.js';
import { IN_MEMORY } from '../../io/store/open-database.js';
import { Store } from '../../io/store/store.js';
import { type Config, type ConfigInput, parseConfig } from '../../model/config.js';

export interface HomeOptions {
  /** The folder to keep chats in, which the hub then owns. Without one, they are kept in memory. */
  home?: string;
  /** The keys of config.json. Each one given here replaces that key of the home's file. */
  config?: ConfigInput;
  /** For tests: the `snapshot()` of another hub, which this one recovers from, in memory. */
  snapshot?: Buffer;
}

/** What a hub stands on: a locked home or memory, its store and its config. */
export interface HubHome {
  home: Home | undefined;
  store: Store;
  /** Reads the file anew, and throws if it has gone bad. */
  config(): Config;
  close(): void;
}

export function openHome(options: HomeOptions): HubHome {
  const home = options.home === undefined ? undefined : homeAt(options.home);
  const given = parseConfig(options.config ?? {}, 'the config option');
  const overrides = Object.fromEntries(
    Object.entries(given).filter(([key]) => key in (options.config ?? {})),
  );
  const config = (): Config => (home ? { ...readConfig(home.config), ...overrides } : given);
  config();
  const unlock = home && lockHome(home);
  try {
    const store = new Store(home?.database ?? options.snapshot ?? IN_MEMORY);
    const close = (): void => {
      store.close();
      unlock?.();
    };
    return { home, store, config, close };
  } catch (error) {
    unlock?.();
    throw error;
  }
}
