import fc from 'fast-check';
import { expect, it } from 'vitest';
import { describeRequest } from '../../src/cli/chat/permission-text.js';
import { safeJson, safeText } from '../../src/cli/terminal-text.js';

const hostile = fc.string({
  unit: fc.constantFrom(...'\x1b[];m0a\x07\r\n\b\x7f\x9b\x9d\u202e\u2066é'),
  maxLength: 40,
});

it('no control but a newline survives, wherever a stream is cut', () => {
  const isSafe = (first, second) => !/[^\P{Cc}\n]|\p{Cf}/u.test(safeText(first) + safeText(second));
  fc.assert(fc.property(hostile, hostile, isSafe));
});

it('JSON holds no control, and loses nothing', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(safeJson({ text })).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      expect(JSON.parse(safeJson({ text }))).toEqual({ text });
    }),
  );
});

it('a request shows all of its command, whatever its title says and its controls would hide', () => {
  const rawInput = { command: 'ls\x1b[8m; rm -r src\rls' };
  const text = describeRequest({
    toolCall: { toolCallId: 't', title: 'List', rawInput },
    options: [],
  });
  expect(text).toBe('  List\n  ls␛[8m; rm -r src␍ls');
});

it('a request shows the marks that take no room, which a reply may use', () => {
  const marks = '\u200b\u200e\u200f\u061c';
  const toolCall = { toolCallId: 't', title: `rm a${marks}b` };
  expect(describeRequest({ toolCall, options: [] })).toBe(`  rm a${'\ufffd'.repeat(4)}b`);
  expect(safeText(marks)).toBe(marks);
});
