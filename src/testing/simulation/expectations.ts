import assert from 'node:assert/strict';
import type { TabView } from '../../model/client/view.js';
import { screenOf } from '../models/ui-driver.js';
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
  'promptSend',
  'tailer',
] as const;

/** What a script that is written by hand can insist on, beyond the invariants. */
export const EXPECTATIONS = {
  sees: move([TAB, SIGHT], (scene, tab, sight) => {
    assert.ok(SIGHTS[sight](scene.tab(tab).tab.view), `${tab} should show "${sight}"`);
  }),
  seesNo: move([TAB, SIGHT], (scene, tab, sight) => {
    assert.ok(!SIGHTS[sight](scene.tab(tab).tab.view), `${tab} should not show "${sight}"`);
  }),
  /** Of the tab's last prompt. */
  result: move([TAB, OUTCOME], async (scene, tab, expected) => {
    let outcome = 'pending';
    const { result } = scene.tab(tab).lastPrompt?.handle ?? {};
    void Promise.allSettled([result]).then(([settled]) => {
      outcome = settled.status === 'fulfilled' ? 'resolved' : 'rejected';
    });
    await scene.world.clock.advance();
    assert.equal(outcome, expected, `the result in ${tab} is ${outcome}, not ${expected}`);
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
