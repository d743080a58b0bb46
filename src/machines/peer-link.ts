import { assign, fromCallback, setup } from 'xstate';
import type { WireError } from '../model/errors.js';
import {
  FIRST_REDIAL_MS,
  LINK_LINGER_MS,
  REDIAL_DOWN_MS,
  REDIAL_FAULTY_MS,
  STABLE_LINK_MS,
} from '../model/fleet/limits.js';
import { provided } from '../model/machine-parts.js';

export interface PeerLinkInput {
  peer: string;
  /** Whether the peer's list comes over this link. If not, it is up only while a chat is in use. */
  mirrors: boolean;
}

export interface PeerLinkContext extends PeerLinkInput {
  inUse: boolean;
  redialMs: number;
  /** Why the last attempt failed. While it is set, calls do not wait for the next one. */
  error: WireError | null;
}

export type PeerLinkEvent =
  | { type: 'link.opened' }
  | { type: 'link.failed'; error: WireError }
  | { type: 'list.read' }
  | { type: 'use.changed'; inUse: boolean }
  | { type: 'address.changed' }
  | { type: 'close' };

/** Reasons that say only that the peer is away, and that cost it nothing to be asked about. */
const AWAY = ['connection.unreachable', 'connection.silent'];

/** Links this daemon to one other: for good if it mirrors that one's list, or else on demand. */
export const peerLinkMachine = setup({
  types: {} as { input: PeerLinkInput; context: PeerLinkContext; events: PeerLinkEvent },
  actors: {
    /** One attempt: dials, greets, and holds the connection until it fails or is stopped. */
    connection: fromCallback(provided),
    /** Reads the peer's own chats into the mirror, and keeps them current. */
    walk: fromCallback(provided),
  },
  actions: {
    /** The peer's rows stay listed, with the status `unreachable`. */
    markUnreachable: provided,
    noteFailure: assign(({ event }) =>
      event.type === 'link.failed' ? { error: event.error } : {},
    ),
    noteUse: assign(({ event }) => (event.type === 'use.changed' ? { inUse: event.inUse } : {})),
    forgetFailure: assign({ error: null }),
    resetBackoff: assign({ redialMs: FIRST_REDIAL_MS }),
    lengthenBackoff: assign({
      redialMs: ({ context }) => Math.min(2 * context.redialMs, REDIAL_FAULTY_MS),
    }),
  },
  guards: {
    mirrors: ({ context }) => context.mirrors,
    isWanted: ({ context }) => context.mirrors || context.inUse,
    isUnused: ({ context }) => !context.inUse,
  },
  delays: {
    redial: ({ context: { redialMs, error } }) =>
      AWAY.includes(error?.data?.reason ?? '') ? Math.min(redialMs, REDIAL_DOWN_MS) : redialMs,
    stable: STABLE_LINK_MS,
    linger: LINK_LINGER_MS,
  },
}).createMachine({
  id: 'peerLink',
  context: ({ input }) => ({ ...input, inUse: false, redialMs: FIRST_REDIAL_MS, error: null }),
  initial: 'idle',
  on: {
    close: '.closed',
    'use.changed': { actions: 'noteUse' },
    'address.changed': { target: '.idle', actions: ['forgetFailure', 'resetBackoff'] },
  },
  states: {
    idle: { always: { guard: 'isWanted', target: 'linked' } },
    linked: {
      invoke: { id: 'connection', src: 'connection' },
      initial: 'dialling',
      on: {
        'link.failed': [
          { guard: 'mirrors', target: 'unreachable', actions: ['noteFailure', 'markUnreachable'] },
          { target: 'unreachable', actions: 'noteFailure' },
        ],
      },
      states: {
        dialling: {
          on: { 'link.opened': [{ guard: 'mirrors', target: 'mirrored' }, { target: 'serving' }] },
        },
        mirrored: {
          invoke: { id: 'walk', src: 'walk' },
          initial: 'walking',
          states: {
            walking: { on: { 'list.read': 'mirroring' } },
            mirroring: {
              entry: 'forgetFailure',
              // A peer that babbles right after each walk must not be walked four times a second.
              after: { stable: { actions: 'resetBackoff' } },
            },
          },
        },
        serving: {
          entry: ['forgetFailure', 'resetBackoff'],
          initial: 'used',
          states: {
            used: { always: { guard: 'isUnused', target: 'lingering' } },
            lingering: {
              always: { guard: 'isWanted', target: 'used' },
              after: { linger: '#peerLink.idle' },
            },
          },
        },
      },
    },
    unreachable: {
      after: {
        redial: [
          { guard: 'isWanted', target: 'linked', actions: 'lengthenBackoff' },
          { target: 'idle', actions: 'forgetFailure' },
        ],
      },
    },
    closed: { type: 'final' },
  },
});
