import { expect, test } from 'vitest';
import { arrange } from '../../src/web/list/arrange.js';
import { summary } from '../list/support/rows.js';

const under = (parentId, fields = {}) => ({ ...fields, _meta: { statechat: { parentId } } });
const chats = [
  summary('helper', under('parent', { title: 'needle' })),
  summary('newer'),
  summary('parent'),
  summary('far', under('parent', { peer: 'attic' })),
  summary('orphan', under('gone')),
  summary('loop', under('loop')),
];

function sketch(text) {
  const { chats: shown, nested } = arrange(chats, { text, folder: '' });
  return shown.map((chat) => `${nested.has(chat) ? '  ' : ''}${chat.sessionId}`);
}

test('a subagent stands under its parent on the same host, and no chat is lost', () => {
  expect(sketch('')).toEqual(['newer', 'parent', '  helper', 'far', 'orphan', 'loop']);
});

test('a subagent that matches is shown though its parent does not', () => {
  expect(sketch('NEEDLE')).toEqual(['helper']);
});

test('a search narrows as it is typed, and widens as it is erased', () => {
  const counts = ['ne', 'needle', 'needle x', 'needle', ''].map((text) => sketch(text).length);
  expect(counts.slice(1)).toEqual([1, 0, 1, 6]);
});
