import { expect, test, vi } from 'vitest';
import { keysOf, prose, summary } from '../list/support/rows.js';
import { mesh } from './support/mesh.js';
import { plainDaemon } from './support/plain-daemon.js';

// The real bounds would take half a gigabyte to reach.
vi.mock('../../src/model/fleet/limits.js', async (real) => ({
  ...(await real()),
  MAX_PEER_CHATS: 3,
  MAX_PEER_BYTES: 10_000,
}));

const chats = (ids, fields = {}) => [...ids].map((id) => summary(id, fields));
const large = { preview: prose(4000, '') };

async function beside(rows) {
  const world = mesh();
  const big = plainDaemon(rows);
  world.serve('big', big);
  world.serve('good', plainDaemon(chats('a')));
  const desk = await world.host('desk', ['big', 'good']);
  await desk.list();
  return { ...world, big, desk };
}

test.each([
  ['chats', chats('abc'), summary('d')],
  ['bytes', chats('ab', large), summary('d', large)],
])('a peer past the bound on %s is cut off alone, until it is within it', async (_, rows, more) => {
  const { big, desk, clock } = await beside(rows);
  big.rows = [...rows, more];
  big.changed(more, 'created');
  await clock.advance(5000);
  expect(await desk.peers()).toMatchObject([
    { state: 'unreachable', error: expect.stringMatching('the most'), sessions: rows.length },
    { state: 'connected' },
  ]);

  big.rows = rows;
  await clock.advance(30_000);
  expect(await desk.list({ status: 'idle' })).toHaveLength(rows.length + 1);
});

test('a row that changes or goes gives its room back', async () => {
  const { big, desk, clock } = await beside(chats('a', large));
  for (const row of chats('bbbcd', large)) {
    big.changed(row);
    if (row.sessionId !== 'd') big.changed(row, 'purged');
    big.changed(summary('a', large));
  }
  await clock.advance();
  expect(keysOf(await desk.list({ peer: 'big', status: 'idle' }))).toEqual(['big/a', 'big/d']);
});

test('chats that a peer deleted while it was away do not keep its new ones out', async () => {
  const { big, desk, clock, route } = await beside(chats('abc'));
  big.rows = chats('xyz');
  route('desk', 'big').cut();
  await clock.advance(60_000);
  expect(keysOf(await desk.list({ peer: 'big' }))).toEqual(['big/x', 'big/y', 'big/z']);
});
