import fc from 'fast-check';
import { Lexer } from 'marked';
import { expect, test } from 'vitest';
import { PIECE_CHARS, piecesOf } from '../../src/web/rows/pieces.js';

const markdownOf = (text) =>
  piecesOf(text).map(({ lead, start, end }) => lead + text.slice(start, end));
const blocksOf = (text) =>
  markdownOf(text)
    .flatMap((piece) => Lexer.lex(piece))
    .filter(({ type }) => type !== 'space');
const lines = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('\n');

const message = fc
  .array(
    fc.tuple(
      fc.constantFrom(
        'word ',
        '\n',
        '\n\n',
        '```ts\n',
        '```\n',
        '~~~~\n',
        '| a |\n|---|\n',
        '😀',
        '  ',
        'x',
      ),
      fc.constantFrom(1, 1, 1, 40, 4000),
    ),
    { maxLength: 30 },
  )
  .map((runs) => runs.map(([part, times]) => part.repeat(times)).join(''));

test('pieces cover a message, stay small, and part no surrogate pair', () => {
  fc.assert(
    fc.property(message, (text) => {
      const parts = piecesOf(text).map(({ start, end }) => text.slice(start, end));
      expect(parts.join('')).toBe(text);
      expect(parts.every((part) => part.length <= PIECE_CHARS && part.isWellFormed())).toBe(true);
    }),
  );
});

test('a message that streams is divided as it would be if it came whole', () => {
  fc.assert(
    fc.property(message, fc.array(fc.nat(30_000)), (text, stops) => {
      const lengths = [...stops.toSorted((a, b) => a - b), text.length];
      const streamed = lengths.reduce(
        (earlier, length) => piecesOf(text.slice(0, length), earlier),
        [],
      );
      expect(streamed).toEqual(piecesOf(text));
    }),
  );
});

test('paragraphs are kept whole', () => {
  const text = lines(2000, (n) => `paragraph ${n}\nand its second line\n`);
  expect(blocksOf(text).map((block) => block.text)).toEqual(text.trim().split('\n\n'));
});

test('a long code block stays code in every piece, blank lines and inner fences included', () => {
  const code = lines(3000, (n) => (n % 7 === 3 ? '\n```' : `line(${n});`));
  const blocks = blocksOf(`\`\`\`\`js\n${code}\n\`\`\`\`\n\nafter`);
  expect(blocks.pop()).toMatchObject({ type: 'paragraph', text: 'after' });
  expect(new Set(blocks.map(({ type, lang }) => `${type} ${lang}`))).toEqual(new Set(['code js']));
  expect(blocks.flatMap(({ text }) => text.split('\n')).filter(Boolean)).toEqual(
    code.split('\n').filter(Boolean),
  );
});

test('a long table stays a table in every piece', () => {
  const blocks = blocksOf(
    `| n | square |\n|---|--:|\n${lines(2000, (n) => `| ${n} | ${n * n} |`)}`,
  );
  expect(blocks.length).toBeGreaterThan(1);
  expect(blocks.flatMap(({ rows }) => rows.map(([first]) => first.text))).toEqual(
    lines(2000, String).split('\n'),
  );
});
