import assert from 'node:assert/strict';
import type { TabView } from '../../model/client/view.js';
import { screenOf } from '../models/ui-driver.js';
import { settle } from '../simulated-clock.js';
import { move, PAGE, TAB } from './move.js';

/** All that can be said of a tab in a word. */
const SIGHTS = {
  opening: ({ status }: TabView) => status === 'opening',
  live: ({ status }: TabView) => status === 'live',
  offline: ({ status }: TabView) => status === 'reconnecting',
  failed: ({ status }: TabView) => status === 'failed',
  error: ({ error }: TabView) => error !== null,
  running: ({ running }: TabView) => running,
  asking: ({ permissions }: TabView) => permissions.length > 0,
  queue: ({ queue }: TabView) => queue.length > 0,
  sending: ({ sends }: TabView) => sends.some(({ status }) => status === 'sending'),
  waiting: (view: TabView) => screenOf(view).reconnecting,
  notSent: (view: TabView) => screenOf(view).notSent,
  landedLate: ({ notice }: TabView) => notice?.reason === 'prompt.landed_late',
  reply: (view: TabView) =>
    view.rows.filter(({ role }) => role === 'user').length > 0 &&
    /^re /.test(`${screenOf(view).messages.at(-1)}`),
  contextLost: ({ rows }: TabView) =>
    rows.some((row) => 'reason' in row && row.reason === 'context_lost'),
  numbered: ({ rows }: TabView) => rows.every(({ seq }) => seq !== null),
};

const SIGHT = Object.keys(SIGHTS) as (keyof typeof SIGHTS)[];
const OUTCOME = ['pending', 'resolved', 'rejected'] as const;
const COUNT = ['0', '1', '2', '3', '4'] as const;
const MACHINE = [
  'agent',
  'chat',
  'connection',
  'fleetMember',
  'fleetWalk',
  'peerFeed',
  'promptSend',
  'tab',
  'tailer',
  'turnReader',
] as const;

async function checkOutcome(
  what: string,
  promise: Promise<unknown> | undefined,
  expected: string,
): Promise<void> {
  assert.ok(promise, `${what} does not exist`);
  const settled = promise.then(
    () => 'resolved',
    () => 'rejected',
  );
  const outcome = await Promise.race([settled, settle().then(() => 'pending')]);
  assert.equal(outcome, expected, `${what} is ${outcome}, not ${expected}`);
}

/** What a script that is written by hand can insist on, beyond the invariants. */
export const EXPECTATIONS = {
  sees: move([TAB, SIGHT], (scene, tab, sight) => {
    assert.ok(SIGHTS[sight](scene.tab(tab).tab.view), `${tab} should show "${sight}"`);
  }),
  seesNo: move([TAB, SIGHT], (scene, tab, sight) => {
    assert.ok(!SIGHTS[sight](scene.tab(tab).tab.view), `${tab} should not show "${sight}"`);
  }),
  /** These three are of the tab's last prompt. */
  acceptance: move([TAB, OUTCOME], (scene, tab, expected) =>
    checkOutcome(`the acceptance in ${tab}`, scene.tab(tab).lastPrompt?.handle.accepted, expected),
  ),
  result: move([TAB, OUTCOME], (scene, tab, expected) =>
    checkOutcome(`the result in ${tab}`, scene.tab(tab).lastPrompt?.handle.result, expected),
  ),
  /** The first of these begins to read the reply. */
  replyText: move([TAB, OUTCOME], (scene, tab, expected) => {
    const prompt = scene.tab(tab).lastPrompt;
    if (prompt) prompt.text ??= scene.replies.read(prompt.handle);
    return checkOutcome(`the reply in ${tab}`, prompt?.text, expected);
  }),
  listing: move([PAGE, OUTCOME], (scene, page, expected) =>
    checkOutcome(`the last list of ${page}`, scene.page(page).lastList, expected),
  ),
  natsConnections: move([COUNT], ({ world }, expected) => {
    assert.equal(`${world.nats.connections}`, expected, `NATS should have ${expected} connections`);
  }),
  link: move([PAGE, ['connecting', 'open', 'reconnecting', 'refused']], (scene, page, expected) => {
    const { status } = scene.page(page).client.connection.state;
    assert.equal(status, expected, `the link of ${page} is ${status}, not ${expected}`);
  }),
  actors: move([MACHINE, COUNT], ({ world }, machine, expected) => {
    const { length } = world.actors.filter((name) => name.split(':')[0] === machine);
    assert.equal(`${length}`, expected, `there are ${length} ${machine} actors, not ${expected}`);
  }),
};
