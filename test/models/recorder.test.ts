import { expect, test } from 'vitest';
import { assign, fromPromise, sendParent, sendTo, setup } from 'xstate';
import { rootActor } from '../../src/actors/runtime.js';
import { FlightRecorder } from '../../src/host/trace/flight-recorder.js';
import { hasReason, StatechatError } from '../../src/model/errors.js';
import { TRACE_CHARS, TRACE_STEPS } from '../../src/model/trace/limits.js';
import { traceOfChat } from '../../src/model/trace/trace.js';
import { replayTrace } from '../../src/testing/replay/replay-trace.js';
import { SimulatedClock } from '../../src/testing/simulated-clock.js';
import { defineWalk } from '../../src/testing/walker/walk.js';

const bell = setup({}).createMachine({
  id: 'bell',
  on: { ring: { actions: sendParent({ type: 'rang' }) } },
});

function sender({ retryMs = 500, onGivingUp = ['withdraw'] } = {}) {
  return setup({
    actors: {
      bell,
      send: fromPromise(() => Promise.reject(new StatechatError('connection.lost', 'SECRET'))),
    },
    actions: {
      withdraw: () => {},
      explode: () => expect.unreachable('on purpose'),
    },
    guards: {
      isOurs: ({ context, event }) => event.chat === context.chat,
      isLost: ({ event }) => hasReason(event.error, 'connection.lost'),
    },
    delays: { retry: retryMs },
  }).createMachine({
    id: 'sender',
    context: ({ input }) => ({ ...input, noted: null }),
    invoke: { id: 'bell', src: 'bell' },
    initial: 'idle',
    on: {
      note: { actions: assign({ noted: ({ event }) => event.value }) },
      knock: { actions: sendTo('bell', { type: 'ring' }) },
      explode: { actions: 'explode' },
    },
    states: {
      idle: { on: { typed: { guard: 'isOurs', target: 'sending' } } },
      sending: {
        invoke: { src: 'send', onError: [{ guard: 'isLost', target: 'waiting' }, 'idle'] },
      },
      waiting: { after: { retry: { target: 'returned', actions: onGivingUp } } },
      returned: {},
    },
  });
}

function walksOf(machine) {
  const invariants = {
    'giving up withdraws': (step) => step.entered('returned') === step.did('withdraw'),
  };
  return [
    defineWalk(machine, { inputs: [{}], invariants, waits: { retry: [1, 1000] } }),
    defineWalk(bell, { inputs: [{}], invariants: {} }),
  ];
}

function record(machine = sender()) {
  const clock = new SimulatedClock(0);
  const errors = [];
  const onError = (error) => errors.push(error);
  const recorder = new FlightRecorder({ clock, onError });
  const start = (chat) =>
    rootActor({ clock, onError, inspect: recorder.inspect }, machine, {
      id: `sender:${chat}`,
      input: { chat },
    }).start();
  const saved = () => JSON.parse(JSON.stringify(recorder.trace()));
  return { clock, errors, recorder, start, saved, actor: start('a') };
}

async function giveUp({ actor, clock }) {
  actor.send({ type: 'typed', chat: 'a' });
  await clock.advance(500);
}

test('a step names its actor, chat, event, transitions, effects, state, timers and time', async () => {
  const run = record();
  await run.clock.advance(7);
  await giveUp(run);
  expect(run.saved().steps.slice(-2)).toMatchObject([
    {
      at: 7,
      name: 'sender:a',
      chat: 'a',
      transitions: ['sending: send failed'],
      state: 'waiting',
      timers: [{ name: 'retry', dueAt: 507 }],
    },
    { at: 507, since: 507, effects: ['withdraw'], state: 'returned', timers: [] },
  ]);
});

test('a stale event is marked as dropped', () => {
  const { actor, saved } = record();
  actor.send({ type: 'typed', chat: 'b' });
  expect(saved().steps.filter((step) => step.dropped)).toMatchObject([{ event: { chat: 'b' } }]);
});

test('a cause comes before its effects, and a child belongs to its parent’s chat', () => {
  const { actor, saved } = record();
  actor.send({ type: 'knock' });
  const [knock, ring, rang] = saved().steps.slice(-3);
  expect([knock, ring, rang].map(({ event }) => event.type)).toEqual(['knock', 'ring', 'rang']);
  expect(ring).toMatchObject({ parent: knock.actor, from: knock.actor, chat: 'a' });
});

test('a trace holds no text, wherever in an event or a context it was', async () => {
  const run = record();
  const value = {
    text: 'SECRET',
    token: 'SECRET',
    apiKey: 'SECRET',
    reason: 'a SECRET in prose',
    list: ['SECRET'],
    map: new Map([['SECRET', 1]]),
    failure: new Error('SECRET'),
    records: [{ seq: 1, msg: { id: 'SECRET', SECRET: 1 } }],
    view: { draft: 'SECRET', detail: { id: 'SECRET' } },
    promptId: 'p1',
  };
  run.actor.send({ type: 'note', value });
  await giveUp(run);
  expect(JSON.stringify(run.saved())).not.toContain('SECRET');
  expect(run.saved().steps.at(-1).context.noted).toMatchObject({ promptId: 'p1' });
});

test('the recorder stays within its bounds under many, huge and circular events', () => {
  const { actor, saved } = record();
  for (let n = 0; n < 2 * TRACE_STEPS; n++) actor.send({ type: 'note', value: n });
  expect(saved().steps.length).toBeLessThanOrEqual(TRACE_STEPS);
  const value = { ids: Array(100_000).fill(1_000_000) };
  value.self = value;
  for (let n = 0; n < 100; n++) actor.send({ type: 'note', value });
  expect(JSON.stringify(saved()).length).toBeLessThan(1.1 * TRACE_CHARS);
});

test('an actor that has ended leaves no checkpoint, even if it failed', () => {
  const { actor, start, saved } = record();
  start('b').stop();
  start('c').send({ type: 'explode' });
  expect(saved().steps.at(-2)).toMatchObject({ event: { type: 'explode' }, status: 'error' });
  for (let n = 0; n < TRACE_STEPS; n++) actor.send({ type: 'note', value: n });
  expect(saved().checkpoints.map(({ chat }) => chat)).toEqual(['a', 'a']);
});

test('a subscriber hears each step, and one that throws harms nothing', () => {
  const { actor, recorder, errors } = record();
  const heard = [];
  recorder.subscribe(() => expect.unreachable('on purpose'));
  const stop = recorder.subscribe((step) => heard.push(step.event.value));
  actor.send({ type: 'note', value: 1 });
  stop();
  actor.send({ type: 'note', value: 2 });
  expect([heard, errors.length, actor.getSnapshot().context.noted]).toEqual([[1], 2, 2]);
});

test('a chat’s trace leaves out the actors of other chats', () => {
  const { start, saved } = record();
  start('b');
  expect(traceOfChat(saved(), 'b').steps.map(({ chat }) => chat)).toEqual(['b', 'b']);
});

test('replay follows timers and invoked results from a checkpoint in mid-life', async () => {
  const run = record();
  run.actor.send({ type: 'typed', chat: 'a' });
  for (let n = 0; n < TRACE_STEPS; n++) run.actor.send({ type: 'note', value: n });
  run.actor.send({ type: 'knock' });
  await run.clock.advance(500);
  const trace = run.saved();
  expect(trace.checkpoints.at(-1).state).toBe('sending');
  const assertions = { 'nothing is returned': (step) => !step.entered('returned') };
  const { broken, differs } = replayTrace(trace, { walks: walksOf(sender()), assertions });
  expect(differs).toBeUndefined();
  expect(broken.step).toEqual(trace.steps.at(-1));
  expect(broken.message).toContain('nothing is returned');
});

test('the trace of a bug breaks an invariant before the fix, and only differs after it', async () => {
  const buggy = sender({ onGivingUp: [] });
  const run = record(buggy);
  await giveUp(run);
  const before = replayTrace(run.saved(), { walks: walksOf(buggy) });
  expect(before.broken.message).toMatch(/sender:a on .*retry.*: giving up withdraws/);
  const after = replayTrace(run.saved(), { walks: walksOf(sender()) });
  expect(after.broken).toBeUndefined();
  expect(after.differs.message).toContain('effects was [], and today is ["withdraw"]');
});

test('replay names a delay that has changed', async () => {
  const run = record();
  await giveUp(run);
  const { differs } = replayTrace(run.saved(), { walks: walksOf(sender({ retryMs: 600 })) });
  expect(differs.message).toContain('wait retry 600 ms');
});

test('replay refuses what is not a trace, and says why', () => {
  expect(() => replayTrace({ steps: [] })).toThrow(/not a statechat trace: format is missing/);
});

test('names that a trace hides stay apart, so that a stale event is still stale in replay', () => {
  const { start, saved } = record();
  const actor = start('my chat');
  actor.send({ type: 'typed', chat: 'SECRET café' });
  actor.send({ type: 'typed', chat: 'my chat' });
  expect(JSON.stringify(saved())).not.toContain('SECRET');
  expect(replayTrace(saved(), { walks: walksOf(sender()) })).toEqual({ steps: 6, actors: 4 });
});

test.each([
  ['names a state that no machine has', (step) => !step.entered('retruned'), /no state "retruned"/],
  ['is async', async () => false, /cannot be async/],
])('an assertion that %s is reported, not passed', (_, rule, message) => {
  const options = { walks: walksOf(sender()), assertions: { rule } };
  expect(replayTrace(record().saved(), options).broken?.message).toMatch(message);
});
