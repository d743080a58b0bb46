import { expect, test } from 'vitest';
import { assign, emit, fromPromise, setup } from 'xstate';
import { defineWalk } from '../../src/testing/walker/walk.js';
import { walkMachine } from '../../src/testing/walker/walk-machine.js';

function reader(states = {}, isOurs = ({ context, event }) => event.chat === context.chat) {
  return setup({
    actors: { read: fromPromise(() => Promise.reject(new Error('a walk runs no work'))) },
    actions: { draw: () => expect.unreachable('a walk performs no effect') },
    guards: { isOurs, gaveUp: ({ context }) => context.tries >= 2 },
    delays: { retry: 500 },
  }).createMachine({
    id: 'reader',
    context: ({ input }) => ({ chat: input.chat, tries: 0 }),
    initial: 'idle',
    states: {
      idle: { on: { asked: { guard: 'isOurs', target: 'reading' } } },
      reading: {
        entry: assign({ tries: ({ context }) => context.tries + 1 }),
        invoke: { src: 'read', onDone: { target: 'read', actions: 'draw' }, onError: 'deciding' },
      },
      deciding: { always: [{ guard: 'gaveUp', target: 'failed' }, 'waiting'] },
      waiting: { after: { retry: 'reading' } },
      read: { type: 'final' },
      failed: { type: 'final', entry: emit({ type: 'failure' }) },
      ...states,
    },
  });
}

function walk(machine, options = {}) {
  return walkMachine(
    defineWalk(machine, {
      actor: { per: 'read', owner: 'test' },
      inputs: [{ chat: 'a' }],
      events: [{ type: 'asked', chat: 'a' }],
      stale: [{ type: 'asked', chat: 'b' }],
      waits: { retry: 500 },
      invariants: {
        'what is read is drawn': (step) => step.entered('read') === step.did('draw'),
        'a failure is told': (step) => step.entered('failed') === step.did('failure'),
      },
      resting: ['idle'],
      ...options,
    }),
  );
}

test('a walk takes timers, invoked results and eventless transitions', () => {
  expect(walk(reader())).toMatchObject({
    problems: [],
    states: { reached: 6, all: 6 },
    transitions: { taken: 6, all: 6 },
  });
});

test('a broken invariant comes with the shortest path that breaks it', () => {
  const [problem] = walk(reader({ failed: { type: 'final' } })).problems;
  expect(problem).toContain('Broken: a failure is told');
  expect(problem.match(/-> \w+/g).join(' ')).toBe(
    '-> idle -> reading -> waiting -> reading -> failed',
  );
});

test('an unreachable state and an untaken transition each fail the walk', () => {
  expect(walk(reader({ lost: { on: { found: 'idle' } } })).problems).toEqual([
    'Never reached: lost',
    'Never taken: lost: found',
  ]);
});

test('a state from which the machine can never rest fails the walk', () => {
  expect(walk(reader({ waiting: {} })).problems.at(-1)).toContain('No resting or final state');
});

test('a stale event that gets through fails the walk', () => {
  expect(walk(reader({}, () => true)).problems[0]).toContain('a stale event changes nothing');
});

test('a delay that is not the promised one fails the walk', () => {
  expect(walk(reader(), { waits: { retry: 400 } }).problems[0]).toContain('retry lasts 400 ms');
});

test('work that fails with nobody to catch it fails the walk', () => {
  const machine = reader({ reading: { invoke: { src: 'read' } } });
  const { problems } = walk(machine, { work: { read: { error: [new Error('gone')] } } });
  expect(problems[0]).toContain('the machine failed: gone');
});

test('contexts that differ only within a Set or a Map are different situations', () => {
  const tags = setup({}).createMachine({
    context: { tags: new Map([['all', new Set()]]) },
    on: {
      tag: {
        actions: assign(({ context, event }) => ({
          tags: new Map([['all', new Set([...context.tags.get('all'), event.tag])]]),
        })),
      },
    },
  });
  const { problems } = walk(tags, {
    events: ['x', 'y'].map((tag) => ({ type: 'tag', tag })),
    invariants: { 'one tag at most': ({ after }) => after.context.tags.get('all').size <= 1 },
  });
  expect(problems[0]).toContain('Broken: one tag at most');
});

test('an invariant that misspells a state fails the walk', () => {
  const invariants = { 'nothing fails': (step) => !step.entered('faild') };
  expect(walk(reader(), { invariants }).problems[0]).toContain('no state "faild"');
});
