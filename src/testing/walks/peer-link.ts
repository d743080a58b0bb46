import { type PeerLinkEvent, peerLinkMachine } from '../../machines/peer-link.js';
import { defineWalk } from '../walker/walk.js';

const failure = (reason: string): PeerLinkEvent => ({
  type: 'link.failed',
  error: { code: -32000, message: reason, data: { reason } },
});

export const peerLinkWalk = defineWalk(peerLinkMachine, {
  actor: { per: 'peer', owner: 'hub' },
  inputs: [
    { peer: 'lab', mirrors: true },
    { peer: 'lab', mirrors: false },
  ],
  events: ({ context }): PeerLinkEvent[] => [
    { type: 'close' },
    context.mirrors ? { type: 'address.changed' } : { type: 'use.changed', inUse: !context.inUse },
  ],
  work: {
    connection: {
      sends: [
        { type: 'link.opened' },
        failure('connection.unreachable'),
        failure('unauthenticated'),
      ],
    },
    walk: { sends: [{ type: 'list.read' }, failure('list.endless')] },
  },
  waits: { redial: [250, 30_000], stable: 10_000, linger: 10_000 },
  invariants: {
    'rows are marked unreachable exactly when the link that mirrors them fails': (step) =>
      step.did('markUnreachable') === (step.entered('unreachable') && step.after.context.mirrors),
    'a link is idle only if nothing needs it, and then holds no failure against a call': ({
      after,
    }) =>
      !after.matches('idle') ||
      !(after.context.mirrors || after.context.inUse || after.context.error),
    'a link that is in use never lingers, and one that is not never stays': ({ after }) =>
      !after.matches({ linked: 'serving' }) ||
      after.matches({ linked: { serving: 'used' } }) === after.context.inUse,
    'the list is walked exactly when a link that mirrors it opens': (step) =>
      step.did('walk') === (step.left('linked.dialling') && step.entered('linked.mirrored')) &&
      (step.after.context.mirrors
        ? !step.entered('linked.serving')
        : !step.entered('linked.mirrored')),
    'use is noted': ({ event, after }) =>
      event.type !== 'use.changed' || after.context.inUse === event.inUse,
    'an unreachable peer has a reason, and one that is current has none': ({ after }) =>
      after.matches('unreachable')
        ? after.context.error !== null
        : after.context.error === null ||
          !(
            after.matches({ linked: 'serving' }) ||
            after.matches({ linked: { mirrored: 'mirroring' } })
          ),
    'a peer that is only down is tried again within 2 s': ({ effects, after }) =>
      after.context.error?.data?.reason !== 'connection.unreachable' ||
      effects.every(
        ({ kind, name, detail }) => kind !== 'wait' || name !== 'redial' || Number(detail) <= 2000,
      ),
    'each attempt after a failure doubles the wait, up to 30 s': (step) =>
      !(step.event.type.startsWith('xstate.after.redial') && step.entered('linked')) ||
      step.after.context.redialMs === Math.min(2 * step.before.context.redialMs, 30_000),
    'the wait starts over once a link has proved sound': (step) =>
      !(step.entered('linked.serving') || step.event.type.startsWith('xstate.after.stable')) ||
      step.after.context.redialMs === 250,
    'a new address is dialled at once, with a clean slate': (step) =>
      step.event.type !== 'address.changed' ||
      (step.did('connection') &&
        step.after.context.error === null &&
        step.after.context.redialMs === 250),
  },
  resting: ['idle', 'linked.mirrored.mirroring', 'linked.serving.used'],
});
