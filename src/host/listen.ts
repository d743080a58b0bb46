import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Home } from '../io/home.js';
import { watchHome } from '../io/home-watch.js';
import { writePrivateFile } from '../io/private-files.js';
import { listenOnSocket } from '../io/socket-listener.js';
import { type ConfigInput, parseConfig, parseListen } from '../model/config.js';
import { StatechatError } from '../model/errors.js';
import { parseParams } from '../model/params.js';
import { LINK_PARAMS, type LinkOptions, type PageLink } from '../model/site/wire.js';
import type { Hub } from './hub/hub.js';
import { LinkCodes } from './site/link-codes.js';

const LOCAL_ONLY = 'A link is made only on the daemon’s own machine. Run "statechat web" there.';

/** The keys of `websocket` in config.json, which they replace. */
export type ListenOptions = NonNullable<ConfigInput['websocket']>;

/** Where a hub can be reached. */
export interface Listening {
  /** The WebSocket listener's bound address, as `host:port`. */
  address: string;
  url: string;
  token: string;
  /** The unix socket, if the hub has a home. */
  socket: string | undefined;
  /** Makes a link to the page that is served at this address. */
  link(options?: LinkOptions): PageLink;
  close(): void;
}

/** A home keeps its token, so that clients and peers outlast a restart. */
function tokenOf(home: Home | undefined): string {
  const kept = home && existsSync(home.token) && readFileSync(home.token, 'utf8').trim();
  if (kept) return kept;
  const token = randomBytes(32).toString('base64url');
  if (home) writePrivateFile(home.token, `${token}\n`);
  return token;
}

/** Listens on the home's socket, and puts it back if it is deleted. Gives the way to stop. */
async function listenAtHome(hub: Hub, home: Home, onHomeLost: () => void): Promise<() => void> {
  const unix = await listenOnSocket(home.socket, (channel) => hub.accept(channel));
  const watch = watchHome(home, {
    socket: () => void unix.reopen().catch(hub.runtime.onError),
    home() {
      const message = `The lock or the database in ${home.dir} was removed or replaced while in use.`;
      watch.unsubscribe();
      hub.runtime.onError(new StatechatError('home.lost', message));
      onHomeLost();
    },
  });
  return () => {
    watch.unsubscribe();
    unix.close();
  };
}

/** Opens the WebSocket listener, which also serves the page, and then, with a home, its unix socket. */
export async function listen(
  hub: Hub,
  options: ListenOptions = {},
  onHomeLost: () => void = () => {},
): Promise<Listening> {
  const { home, config } = hub.base;
  const { websocket } = parseConfig(
    { websocket: { ...config().websocket, ...options } },
    'the options of listen',
  );
  const token = websocket.token ?? tokenOf(home);
  // Loaded here, so that an engine that never listens does not pay for ws and http.
  const [{ listenOnWeb }, { servePage }] = await Promise.all([
    import('../io/web-listener.js'),
    import('./site/serve-page.js'),
  ]);
  const rules = { ...websocket, ...parseListen(websocket.listen), token };
  const codes = new LinkCodes(hub.runtime.clock);
  const web = await listenOnWeb({
    ...rules,
    fleetToken: hub.peers.fleetToken,
    accept: (channel) => hub.accept(channel, 'remote'),
    serve: servePage(rules, codes),
  });
  let leaveHome: (() => void) | undefined;
  const close = (): void => {
    hub.listening = null;
    leaveHome?.();
    web.close();
  };
  try {
    // Last, because clients take the socket to mean that the daemon is ready.
    leaveHome = home && (await listenAtHome(hub, home, onHomeLost));
    hub.joinFleet(web.address);
  } catch (error) {
    close();
    throw error;
  }
  const link = (where?: LinkOptions): PageLink => codes.link(web.address, where);
  hub.extend({
    '_statechat/link': (params, { origin }) => {
      // A link's code buys the home's token, which a host of the fleet was never given.
      if (origin !== 'local') throw new StatechatError('link.local_only', LOCAL_ONLY);
      return link(parseParams(LINK_PARAMS, params));
    },
  });
  hub.listening = web.address;
  return {
    address: web.address,
    url: `ws://${web.address}`,
    token,
    socket: home?.socket,
    link,
    close,
  };
}
