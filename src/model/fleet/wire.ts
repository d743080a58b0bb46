import * as v from 'valibot';
import { hostName, peerEntries } from './config.js';

/** What a peer link calls itself in `initialize`. */
export const PEER_CLIENT_NAME = 'statechat-peer';

export const PEER_PARAMS = {
  '_acpmux/peers': v.object({}),
  '_acpmux/peer_add': v.object({
    name: hostName,
    ...peerEntries,
    token: v.nullish(peerEntries.token),
    /** Answer only once the first attempt to mirror it has come to something. */
    wait: v.nullish(v.boolean()),
  }),
  '_acpmux/peer_remove': v.object({ name: v.string() }),
};

export interface PeerStatus {
  name: string;
  /** Without any token that it held. */
  url: string;
  via: 'config' | 'nats';
  /** Whether there is a link to it now. */
  connected: boolean;
  /** `listed`: its heartbeat is on NATS, and no chat of its is in use. */
  state: 'connecting' | 'connected' | 'listed' | 'unreachable';
  error: string | null;
  sessions: number;
}

/** This daemon's place in a fleet on NATS. */
export interface FleetStatus {
  name: string;
  state: 'joining' | 'joined' | 'unreachable';
  error: string | null;
}

export interface PeersResult {
  peers: PeerStatus[];
  _meta?: { statechat?: { fleet?: FleetStatus } };
}

type PeerMethods = {
  [M in keyof typeof PEER_PARAMS]: {
    params: v.InferInput<(typeof PEER_PARAMS)[M]>;
    result: PeersResult;
  };
};

declare module '../wire.js' {
  interface WireMethods extends PeerMethods {}
}
