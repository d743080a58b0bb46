import { expect, test } from 'vitest';
import { titleOf } from '../../src/web/ui/format.js';

const chat = { sessionId: 'abc123', harness: 'demo', title: 'fix the login page' };

test.each([
  [{ name: 'demo-1' }, 'fix the login page'],
  [{ name: 'lab/demo-1', peer: 'lab' }, 'fix the login page'],
  [{ name: 'lab/abc123', peer: 'lab' }, 'fix the login page'],
  [{ name: 'lab/release', peer: 'lab' }, 'lab/release'],
  [{ name: 'lab/demo-1', peer: 'lab', title: null }, 'lab/demo-1'],
])('the chat %j is called "%s"', (fields, title) => {
  expect(titleOf({ ...chat, ...fields })).toBe(title);
});
