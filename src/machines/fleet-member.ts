import { assign, fromCallback, setup } from 'xstate';
import type { WireError } from '../model/errors.js';
import { FIRST_REDIAL_MS, LEAVE_MS, REJOIN_MS } from '../model/fleet/limits.js';
import { provided, thrown, work } from '../model/machine-parts.js';

export interface FleetMemberContext {
  heartbeatMs: number;
  rejoinMs: number;
  /** Why the bucket was last lost. */
  error: WireError | null;
}

export type FleetMemberEvent =
  | { type: 'bucket.joined' }
  | { type: 'bucket.lost'; error: WireError }
  | { type: 'rejoin' }
  | { type: 'leave' };

/**
 * Keeps this daemon in a fleet's bucket on NATS. Whatever goes wrong, the remedy is the same: join
 * again, which makes the bucket if it is gone and writes all our rows anew.
 */
export const fleetMemberMachine = setup({
  types: {} as {
    input: { heartbeatMs: number };
    context: FleetMemberContext;
    events: FleetMemberEvent;
  },
  actors: {
    /** Connects and claims our name; then writes our rows and reads the others' until stopped. */
    bucket: fromCallback(provided),
    heartbeat: work(),
    /** Says that we have stopped, so that the others need not wait for heartbeats to be missed. */
    farewell: work(),
  },
  actions: {
    /** One sweep for all hosts, where a timer each would be thousands. */
    expireHosts: provided,
    noteLoss: assign((_, { error }: { error: WireError }) => ({ error })),
    forgetLoss: assign({ error: null }),
    resetBackoff: assign({ rejoinMs: FIRST_REDIAL_MS }),
    lengthenBackoff: assign({
      rejoinMs: ({ context }) => Math.min(2 * context.rejoinMs, REJOIN_MS),
    }),
  },
  delays: {
    heartbeat: ({ context }) => context.heartbeatMs,
    rejoin: ({ context }) => context.rejoinMs,
    farewellWait: LEAVE_MS,
  },
}).createMachine({
  id: 'fleetMember',
  context: ({ input }) => ({ ...input, rejoinMs: FIRST_REDIAL_MS, error: null }),
  initial: 'connected',
  on: { leave: '.left' },
  states: {
    connected: {
      invoke: { id: 'bucket', src: 'bucket' },
      initial: 'joining',
      on: {
        rejoin: { target: 'connected', reenter: true },
        'bucket.lost': {
          target: 'apart',
          actions: { type: 'noteLoss', params: ({ event }) => ({ error: event.error }) },
        },
      },
      states: {
        joining: { on: { 'bucket.joined': 'joined' } },
        joined: {
          entry: 'forgetLoss',
          initial: 'resting',
          on: { leave: 'leaving' },
          states: {
            resting: { after: { heartbeat: 'beating' } },
            beating: {
              entry: 'expireHosts',
              invoke: {
                id: 'heartbeat',
                src: 'heartbeat',
                onDone: { target: 'resting', actions: 'resetBackoff' },
                onError: {
                  target: '#fleetMember.apart',
                  actions: { type: 'noteLoss', params: thrown },
                },
              },
            },
          },
        },
        leaving: {
          invoke: {
            id: 'farewell',
            src: 'farewell',
            onDone: '#fleetMember.left',
            onError: '#fleetMember.left',
          },
          on: { 'bucket.lost': '#fleetMember.left', rejoin: '#fleetMember.left' },
          after: { farewellWait: '#fleetMember.left' },
        },
      },
    },
    apart: {
      entry: 'expireHosts',
      after: { rejoin: { target: 'connected', actions: 'lengthenBackoff' } },
    },
    left: { type: 'final' },
  },
});
