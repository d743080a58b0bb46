import assert from 'node:assert/strict';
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

test.each([
  ['an action', { invariants: { 'none is drawn': (step) => !step.did('drew') } }, 'did "drew"'],
  ['work', { work: { raed: { done: [1] } } }, '"work" names "raed"'],
  ['a resting state', { resting: ['idel'] }, '"resting" names "idel"'],
  ['a stale event', { stale: [{ type: 'aksed', chat: 'a' }] }, '"stale" offers "aksed"'],
])('a walk that misspells %s fails', (_, options, problem) => {
  expect(walk(reader(), options).problems).toEqual([expect.stringContaining(problem)]);
});

test('an event that is computed, and one that a wildcard handles, are not misspelt', () => {
  const machine = reader({
    idle: { on: { 'asked.*': { guard: 'isOurs', target: 'reading' } } },
    failed: { type: 'final', entry: emit(() => ({ type: 'failure' })) },
  });
  const events = [{ type: 'asked.twice', chat: 'a' }];
  const stale = [{ type: 'asked.twice', chat: 'b' }];
  expect(walk(machine, { events, stale }).problems).toEqual([]);
});

test.each([0, null, ''])('a rule that returns %j is broken', (verdict) => {
  const invariants = { 'it holds': () => verdict };
  expect(walk(reader(), { invariants }).problems[0]).toContain('Broken: it holds');
});

test('a rule that only asserts, and so returns nothing, holds', () => {
  const invariants = { 'it keeps its chat': ({ after }) => assert.equal(after.context.chat, 'a') };
  expect(walk(reader(), { invariants }).problems).toEqual([]);
});

test('a field named "view" tells situations apart, as any other does', () => {
  const pager = setup({}).createMachine({
    context: { view: 0 },
    on: { asked: { actions: assign({ view: ({ context }) => context.view + 1 }) } },
  });
  const invariants = { 'two views at most': ({ after }) => after.context.view < 2 };
  expect(walk(pager, { stale: [], invariants }).problems[0]).toContain('Broken: two views');
});
