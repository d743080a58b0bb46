import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import {
  bareUi,
  FaultyNetwork,
  lostPrompt,
  pathsOf,
  runScript,
  SimulatedClock,
  settle,
} from '../../src/testing/index.js';
import { simulate } from './simulation/simulate.js';

test('the example’s sound UI passes, and its bleeding one is caught', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/test-your-ui.mjs']);
  expect(stdout).toMatch(/redraw: passes \d+ paths/);
  expect(stdout).toMatch(/patch: The model "tab isolation" failed after: delayAnswers, .*switch/);
});

test('a UI that says "Not sent" at once fails the lost-prompt model', async () => {
  const [path] = pathsOf(lostPrompt);
  const ui = (options) => bareUi({ ...options, replay: false });
  await expect(path.run({ ui })).rejects.toThrow(/"lost prompt" failed after: typeIn/);
});

test('a UI that leaves its client open fails any model', async () => {
  const [path] = pathsOf(lostPrompt);
  const ui = (options) => ({ ...bareUi(options), close: () => {} });
  await expect(path.run({ ui })).rejects.toThrow(/connection:client/);
});

test('a failing schedule shrinks to a short script, which its seed gives again', async () => {
  const onStep = ({ machine }) => {
    if (machine === 'promptSend') throw new Error('planted');
  };
  const fail = () => simulate({ seed: 7, runs: 200, onStep, replays: false }).catch((it) => it);
  const { message, trace } = await fail();
  const [, script] = /failed: (.*)\nplanted/.exec(message);
  expect(script.split(';').length).toBe(1);
  expect(trace.steps.length).toBeGreaterThan(0);
  expect((await fail()).message).toBe(message);
});

test('a script with a move that does not exist says which', async () => {
  await expect(runScript('send A1; cut Z')).rejects.toThrow('"cut Z" is not a move');
});

test('the clock lets what one timer sets off finish before the next fires', async () => {
  const clock = new SimulatedClock(0);
  const fired = [];
  clock.setTimeout(() => fired.push(`late at ${clock.now()}`), 30);
  clock.setTimeout(async () => {
    await Promise.resolve();
    clock.setTimeout(() => fired.push(`chained at ${clock.now()}`), 10);
  }, 10);
  await clock.advance(29);
  expect([fired, clock.pending]).toEqual([['chained at 20'], 1]);
});

test('a cut loses held frames, and a stranded link delivers them after the dialler has gone', async () => {
  const network = new FaultyNetwork();
  const heard = [];
  network.listen('hub', (channel) =>
    channel.listen({ frame: (frame) => heard.push(frame), closed: () => heard.push('closed') }),
  );
  const route = network.route('page', 'hub');
  route.hold('up');
  for (const how of ['cut', 'strand']) {
    route.connect().send(how);
    route[how]();
    await settle();
  }
  expect(heard).toEqual(['closed']);
  route.landStranded();
  expect(heard).toEqual(['closed', 'strand', 'closed']);
});
