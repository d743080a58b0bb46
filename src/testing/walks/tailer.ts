import { tailerMachine } from '../../machines/tailer.js';
import { hasReason } from '../../model/errors.js';
import { transcriptError } from '../../model/transcript/errors.js';
import type { Step } from '../walker/step.js';
import { defineWalk } from '../walker/walk.js';

type TailerStep = Step<typeof tailerMachine>;

const CHANGED = transcriptError('changed', 'chat.jsonl');
const MISSING = transcriptError('missing', 'chat.jsonl');

const windowCame = ({ event }: TailerStep): boolean =>
  /^xstate\.done\.actor\.(first|replacement)Read$/.test(event.type);
const failed = ({ event }: TailerStep): boolean => event.type.startsWith('xstate.error.');
const changedUnderRead = ({ event }: TailerStep): boolean =>
  'error' in event && hasReason(event.error, 'transcript.changed');
const outputOf = ({ event }: TailerStep): Record<string, unknown> | undefined =>
  'output' in event ? event.output : undefined;
const fileStirred = ({ event }: TailerStep): boolean => event.type.startsWith('file.');

export const tailerWalk = defineWalk(tailerMachine, {
  actor: { per: 'followed file', owner: 'hub' },
  inputs: [
    { chat: 'a', counts: true },
    { chat: 'a', counts: false },
  ],
  events: [{ type: 'stop' }, { type: 'file.changed' }],
  work: {
    readWindow: { done: [{ epoch: 'e1' }, { epoch: 'e2' }], error: [CHANGED, MISSING] },
    watch: {
      sends: [{ type: 'watcher.attached' }, { type: 'file.changed' }, { type: 'file.moved' }],
    },
    count: { error: [CHANGED, new Error('I/O error')] },
    drain: {
      done: [{ status: 'caughtUp' }, { status: 'behind' }, { status: 'replaced' }],
      error: [CHANGED, new Error('I/O error')],
    },
  },
  waits: { missingRetry: 2000 },
  invariants: {
    'history is swapped exactly when a window has been read': (step) =>
      step.did('swap') === windowCame(step),
    'the epoch is that of the last window read, and so the old one while a replacement is awaited':
      (step) =>
        step.after.context.epoch ===
        (windowCame(step) ? outputOf(step)?.epoch : step.before.context.epoch),
    'each window is followed and, if that is wanted, counted': (step) =>
      step.did('count') === (windowCame(step) && step.after.context.counts) &&
      (!windowCame(step) || step.did('watch')),
    'the tailer drains when its watcher attaches': (step) =>
      !(
        step.event.type === 'watcher.attached' &&
        step.before.matches({ current: { appends: 'attaching' } })
      ) || step.did('drain'),
    'a change to an idle file starts a drain, and one during a drain is remembered': (step) =>
      !fileStirred(step) ||
      (step.before.matches({ current: { appends: 'idle' } })
        ? step.did('drain')
        : !step.before.matches({ current: { appends: 'draining' } }) ||
          (!step.did('drain') &&
            step.after.matches({ current: { appends: { draining: 'stirred' } } }))),
    'the tailer rests exactly when a drain has caught up and nothing changed meanwhile': (step) =>
      step.entered('current.appends.idle') ===
      (outputOf(step)?.status === 'caughtUp' &&
        step.before.matches({ current: { appends: { draining: 'quiet' } } })),
    'a replaced file, or one that changed under a read, is read afresh': (step) =>
      !(outputOf(step)?.status === 'replaced' || changedUnderRead(step)) || step.did('readWindow'),
    'a second rotation restarts the replacement’s read, and an append does not': (step) =>
      !(fileStirred(step) && step.before.matches({ stale: 'replacing' })) ||
      step.did('readWindow') === (step.event.type === 'file.moved'),
    'any sign of a missing file is followed up': (step) =>
      !(fileStirred(step) && step.before.matches({ stale: 'missing' })) || step.did('readWindow'),
    'only a replacement may be empty': ({ effects, after }) =>
      effects.every(
        ({ kind, name, detail }) =>
          kind !== 'start' ||
          name !== 'readWindow' ||
          (detail as { mayBeEmpty: boolean }).mayBeEmpty === after.matches('stale'),
      ),
    'a failure is noted unless reading afresh will mend it, and a new window clears it': (step) =>
      windowCame(step)
        ? step.after.context.error === null
        : (step.after.context.error !== step.before.context.error) ===
          (failed(step) && !changedUnderRead(step)),
    'stop ends the tailer at once, whatever it was doing': (step) =>
      (step.event.type === 'stop') === step.entered('stopped'),
  },
  resting: ['current.appends.idle'],
});
