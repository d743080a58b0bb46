import { assign, fromCallback, setup } from 'xstate';
import { StatechatError, toWireError, type WireError } from '../model/errors.js';
import { FIRST_REDIAL_MS, LEAVE_MS, MISSED_HEARTBEATS, REJOIN_MS } from '../model/fleet/limits.js';
import { provided, thrown, work } from '../model/machine-parts.js';

export interface FleetMemberContext {
  heartbeatMs: number;
  rejoinMs: number;
  /** Our own heartbeats come back through the watch, so one that stays silent has died. */
  beatsUnheard: number;
  /** Why the bucket was last lost. */
  error: WireError | null;
}

export type FleetMemberEvent =
  | { type: 'bucket.joined' }
  | { type: 'bucket.heard' }
  | { type: 'bucket.lost'; error: WireError }
  | { type: 'rejoin' }
  | { type: 'leave' };

const WATCH_DIED = toWireError(
  new StatechatError(
    'fleet.unreachable',
    'The bucket on NATS takes writes, but its watch has stopped.',
  ),
);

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
  guards: { isWatchDead: ({ context }) => context.beatsUnheard >= MISSED_HEARTBEATS },
  actions: {
    /** One sweep for all hosts, where a timer each would be thousands. */
    expireHosts: provided,
    noteLoss: assign((_, { error }: { error: WireError }) => ({ error })),
    forgetLoss: assign({ error: null }),
    noteBeat: assign({ beatsUnheard: ({ context }) => context.beatsUnheard + 1 }),
    noteHeard: assign({ beatsUnheard: 0 }),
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
  context: ({ input }) => ({ ...input, rejoinMs: FIRST_REDIAL_MS, beatsUnheard: 0, error: null }),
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
          entry: ['forgetLoss', 'noteHeard'],
          initial: 'resting',
          on: { leave: 'leaving', 'bucket.heard': { actions: 'noteHeard' } },
          states: {
            resting: { after: { heartbeat: 'beating' } },
            beating: {
              entry: 'expireHosts',
              invoke: {
                id: 'heartbeat',
                src: 'heartbeat',
                onDone: [
                  {
                    guard: 'isWatchDead',
                    target: '#fleetMember.apart',
                    actions: { type: 'noteLoss', params: { error: WATCH_DIED } },
                  },
                  { target: 'resting', actions: ['resetBackoff', 'noteBeat'] },
                ],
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
