import { expect, test } from 'vitest';
import { TurnPrinter } from '../../src/cli/chat/turn-printer.js';
import { Output } from '../../src/cli/output.js';

const chunk = ([kind, text], at) => {
  const update = { sessionUpdate: `agent_${kind}_chunk`, content: { type: 'text', text } };
  return { seq: at + 1, at, dir: 'in', kind: update.sessionUpdate, msg: { params: { update } } };
};

test('each thought between two stretches of a reply parts them, as it does in rows', () => {
  const printer = new TurnPrinter(new Output(() => true));
  const turn = ['one', 'two', 'three'].flatMap((text) => [
    ['thought', 'hm'],
    ['message', text],
  ]);
  printer.print(turn.map(chunk));

  expect(printer.reply).toBe('one\ntwo\nthree');
});
