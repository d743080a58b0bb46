import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { drawingsOf } from '../../scripts/diagrams/mermaid.js';
import { peerFeedMachine } from '../../src/machines/peer-feed.js';
import { chartOf } from '../../src/model/trace/chart.js';

const region = (size, extra = {}) => ({
  initial: 's0',
  states: Object.fromEntries(Array.from({ length: size }, (_, at) => [`s${at}`, extra])),
});

/** A machine that begins in two regions, which are folded into one box if they are large. */
function drawings(size) {
  const always = { guard: 'isDone', target: '#ended' };
  const busy = {
    type: 'parallel',
    states: { left: region(size, { always }), right: region(size) },
  };
  const states = { busy, ended: { id: 'ended' } };
  return drawingsOf(chartOf(createMachine({ initial: 'busy', states })));
}

test('a machine that begins in parallel has a start mark in each region, and no other', () => {
  expect(drawings(2)[0].mermaid.match(/\[\*\].*/g)).toEqual([
    '[*] --> s_busy_left_s0',
    '[*] --> s_busy_right_s0',
  ]);
});

test('an arrow out of a folded box keeps its guard', () => {
  expect(drawings(9)[0].mermaid).toContain('s_busy --> s_ended: always [isDone]');
});

test('each region of a folded box has a drawing of its own', () => {
  expect(drawings(9).map(({ path }) => path)).toEqual(['', 'busy.left', 'busy.right']);
});

test('the end of work that runs in another region is named as it is in its own', () => {
  const { transitions } = chartOf(peerFeedMachine);
  expect(transitions.map(({ id }) => id)).toContain('open.records.held: attach done');
});
