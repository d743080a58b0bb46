import { type ArtifactBuildEvent, artifactBuildMachine } from '../../machines/artifact-build.js';
import { defineWalk } from '../walker/walk.js';

const WAITERS = [1, 2, 3];

export const artifactBuildWalk = defineWalk(artifactBuildMachine, {
  actor: { per: 'shared index build', owner: 'hub' },
  inputs: [{ chat: 'a', waiterId: 1 }],
  events: ({ context }): ArtifactBuildEvent[] =>
    WAITERS.map((waiterId) => ({
      type: context.waiterIds.includes(waiterId) ? 'waiter.left' : 'waiter.joined',
      waiterId,
    })),
  invariants: {
    'there is one scan, however many wait for it': (step) =>
      step.did('scan') === (step.event.type === 'xstate.init'),
    'a build is cancelled exactly when its last waiter leaves': (step) =>
      step.entered('cancelled') ===
      (step.event.type === 'waiter.left' && step.before.context.waiterIds.length === 1),
    'a build waits for those who joined and have not left': ({ before, event, after }) =>
      !(after.matches('building') && 'waiterId' in event) ||
      (after.context.waiterIds.includes(event.waiterId) === (event.type === 'waiter.joined') &&
        Math.abs(after.context.waiterIds.length - before.context.waiterIds.length) === 1),
    'a build has an error exactly when it has failed': ({ after }) =>
      after.matches('failed') === (after.context.error !== null),
  },
  resting: [],
});
