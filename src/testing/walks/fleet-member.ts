import { fleetMemberMachine } from '../../machines/fleet-member.js';
import { defineWalk } from '../walker/walk.js';

const error = { code: -32000, message: 'NATS is down.', data: { reason: 'fleet.unreachable' } };

export const fleetMemberWalk = defineWalk(fleetMemberMachine, {
  actor: { per: 'fleet on NATS', owner: 'hub' },
  inputs: [{ heartbeatMs: 5000 }],
  events: [{ type: 'leave' }, { type: 'rejoin' }],
  work: {
    bucket: {
      sends: [{ type: 'bucket.joined' }, { type: 'bucket.heard' }, { type: 'bucket.lost', error }],
    },
  },
  waits: { heartbeat: [100, 3_600_000], rejoin: [250, 4000], farewellWait: 1000 },
  invariants: {
    'silent hosts are looked for at each heartbeat, and while there can be none': (step) =>
      step.did('expireHosts') === (step.did('heartbeat') || step.entered('apart')),
    'a member that is apart has a reason, and one that has joined has none': ({ after }) =>
      after.matches('apart')
        ? after.context.error !== null
        : after.context.error === null || !after.matches({ connected: 'joined' }),
    'a member that has joined says farewell, and no other does': (step) =>
      step.did('farewell') ===
      (step.event.type === 'leave' && step.before.matches({ connected: 'joined' })),
    'a member that has lost the bucket is no longer connected': ({ event, after }) =>
      event.type !== 'bucket.lost' || !after.matches('connected'),
    'one that is leaving never joins again': ({ before, after }) =>
      !before.matches({ connected: 'leaving' }) ||
      after.matches({ connected: 'leaving' }) ||
      after.matches('left'),
    'asked to rejoin, a connected member connects anew': (step) =>
      !(step.event.type === 'rejoin' && step.before.matches({ connected: 'joined' })) ||
      step.did('bucket'),
    'each attempt after a loss doubles the wait, up to 4 s': (step) =>
      !(step.left('apart') && step.entered('connected')) ||
      step.after.context.rejoinMs === Math.min(2 * step.before.context.rejoinMs, 4000),
    'a heartbeat that gets through starts the wait over': ({ event, after }) =>
      event.type !== 'xstate.done.actor.heartbeat' ||
      after.matches('apart') ||
      after.context.rejoinMs === 250,
    'the fourth heartbeat that the watch does not echo ends the stay': ({ event, before, after }) =>
      event.type !== 'xstate.done.actor.heartbeat' ||
      (before.context.beatsUnheard === 3
        ? after.matches('apart')
        : after.matches({ connected: 'joined' }) &&
          after.context.beatsUnheard === before.context.beatsUnheard + 1),
    'a new watch, or one that speaks, has missed no heartbeat': (step) =>
      !step.after.matches({ connected: 'joined' }) ||
      !(step.entered('connected.joined') || step.event.type === 'bucket.heard') ||
      step.after.context.beatsUnheard === 0,
  },
  resting: ['connected.joined'],
});
