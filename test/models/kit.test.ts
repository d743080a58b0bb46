import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  bareUi,
  cancelledTurn,
  FaultyNetwork,
  lostPrompt,
  pathsOf,
  runScript,
  SimulatedClock,
  settle,
  tabIsolation,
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

test('a UI that cannot load older turns fails the isolation model', async () => {
  const [path] = pathsOf(tabIsolation);
  const ui = (options) => ({ ...bareUi(options), loadOlder: () => {} });
  await expect(path.run({ ui })).rejects.toThrow(/loadOlderInOne\n.*'older in a'/s);
});

/** A UI that draws one flag of its screen afresh only in the chat that it was raised in. */
const keeping = (flag) => (options) => {
  const ui = bareUi(options);
  let [shown, raisedIn] = [];
  return {
    ...ui,
    show(tab, chat) {
      shown = chat;
      ui.show(tab, chat);
    },
    read(tab) {
      const screen = ui.read(tab);
      if (screen[flag]) raisedIn = shown;
      else if (raisedIn === shown) raisedIn = undefined;
      return { ...screen, [flag]: raisedIn !== undefined };
    },
  };
};

test.each([
  ['running', cancelledTurn],
  ['notSent', lostPrompt],
  ['reconnecting', lostPrompt],
])('a UI that carries %s into another chat fails', async (flag, model) => {
  const paths = pathsOf(model).filter(({ name }) => name.endsWith('lookElsewhere'));
  const runAll = async () => {
    for (const path of paths) await path.run({ ui: keeping(flag) });
  };
  await expect(runAll()).rejects.toThrow(new RegExp(`lookElsewhere\n.*${flag}: true`, 's'));
});

test('a driver that then fails to close does not hide what failed first', async () => {
  const [path] = pathsOf(lostPrompt);
  const fail = (message) => () => Promise.reject(new Error(message));
  const ui = (options) => ({ ...bareUi(options), type: fail('first'), close: fail('second') });
  await expect(path.run({ ui })).rejects.toThrow(/typeIn\w+\nfirst$/);
});

test('a driver that waits for the daemon is named, even under a runner’s fake timers', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [path] = pathsOf(lostPrompt);
  const send = () => {
    queueMicrotask(() => vi.runOnlyPendingTimers());
    return new Promise(() => {});
  };
  const ui = (options) => ({ ...bareUi(options), send });
  await expect(path.run({ ui })).rejects.toThrow(/The driver's send has not returned/);
});

test('a model whose play lacks one of its events says which', async () => {
  const begin = async () => ({ events: {}, check: () => {} });
  const [path] = pathsOf({ ...lostPrompt, begin });
  await expect(path.run()).rejects.toThrow(/no play for the event typeIn/);
});

test('a failing schedule shrinks to a short script, which its seed gives again', async () => {
  const onStep = ({ machine }) => {
    if (machine === 'promptSend') throw new Error('planted');
  };
  const fail = () => simulate({ seed: 7, runs: 200, onStep, replays: false }).catch((it) => it);
  const { message, trace } = await fail();
  const [, script] = /^The script "(.*)" failed .*\nplanted/.exec(message);
  expect(script.split(';').length).toBe(1);
  expect(trace.steps.length).toBeGreaterThan(0);
  expect((await fail()).message).toBe(message);
});

test.each([
  ['send A1; cut Z', '"cut Z" is not a move. Write: cut A|B|C|home|lab'],
  ['send A1 cut A', '"send A1 cut A" is not a move. Write: send A1|'],
  ['wait 5 +x', '"wait 5 +x" is not a move'],
  ['constructor', '"constructor" is not a move. The moves are: '],
  ['send A1\r\nsees A1 notSent\n', 'failed at move 2, "sees A1 notSent"'],
])('the script %j fails, and says where', async (script, message) => {
  await expect(runScript(script)).rejects.toThrow(message);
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
