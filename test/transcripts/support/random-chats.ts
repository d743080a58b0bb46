import fc from 'fast-check';
import { claudeChat, codex } from './lines.js';

const move = fc.record({ kind: fc.nat(), pick: fc.nat(), text: fc.constantFrom('a', 'b', 'é😀') });
const anyOf = (choices, index) => choices[index % choices.length];

function claudeLines(moves) {
  const c = claudeChat();
  const lines = [c.user('start')];
  for (const { kind, pick, text } of moves) {
    const earlier = anyOf(lines, pick);
    const write = anyOf(
      [
        () => c.user(text),
        () => c.user(text, { parentUuid: earlier.uuid ?? null }),
        () => c.reply(text),
        () =>
          c.assistant(
            [
              { type: 'text', text },
              { type: 'tool_use', id: `t${pick % 4}`, name: 'Read' },
            ],
            null,
          ),
        () => c.result(`t${pick % 4}`, text),
        () => c.queued(text),
        () => c.absorbed(text),
        () => c.entry({ type: 'attachment', attachment: {}, parentUuid: earlier.uuid }),
        () => c.user('[Request interrupted by user]'),
        () => earlier,
        () => '',
        () => '{"broken',
      ],
      kind,
    );
    lines.push(write());
  }
  return lines;
}

function codexLines(moves) {
  const choices = ({ pick, text }) => [
    codex.prompt(text),
    codex.prompt(text).reverse(),
    codex.input(text),
    codex.reply(text),
    codex.call(`t${pick % 4}`),
    codex.result(`t${pick % 4}`, `Exit code: ${pick % 2}`),
    codex.event('task_complete'),
    codex.event('turn_aborted'),
    codex.event('thread_rolled_back', { num_turns: pick % 3 }),
    codex.envelope('compacted', {}),
  ];
  return [codex.meta(), ...moves.flatMap((it) => anyOf(choices(it), it.kind))];
}

const moves = fc.array(move, { maxLength: 40, size: 'max' });

/** The lines of a chat of either agent, full of all that reaches from one line to another. */
export const randomChat = fc.oneof(moves.map(claudeLines), moves.map(codexLines));
