import fc from 'fast-check';
import { expect, it } from 'vitest';
import { settle } from '../../src/testing/index.js';
import { claudeChat, codex, jsonl } from './support/lines.js';
import { randomChat } from './support/random-chats.js';
import { allRows, memoryWith, opened, PATH, rowsOf } from './support/tails.js';

const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

it('pages loaded back to line 0 equal one whole read, wherever their edges fell', async () => {
  await fc.assert(
    fc.asyncProperty(randomChat, fc.nat(9), sizes, async (lines, first, pages) => {
      const tail = await opened(PATH, { files: memoryWith(jsonl(lines)), lines: first });
      for (let page = 0; tail.view.hasMore; page++)
        await tail.loadOlder({ lines: pages[page % pages.length] });
      expect(await allRows(tail)).toEqual(await rowsOf(lines));
    }),
    { numRuns: 200 },
  );
});

it('a file followed as it is written equals one whole read, wherever the writes ended', async () => {
  await fc.assert(
    fc.asyncProperty(randomChat, fc.array(fc.nat(), { maxLength: 8 }), async (lines, cuts) => {
      const [head, rest] = [jsonl(lines[0]), Buffer.from(jsonl(lines.slice(1)))];
      const files = memoryWith(head);
      const tail = await opened(PATH, { files });
      const edges = [
        0,
        ...cuts.map((cut) => cut % (rest.length + 1)).sort((a, b) => a - b),
        rest.length,
      ];
      for (const [at, edge] of edges.slice(1).entries()) {
        files.append(PATH, rest.subarray(edges[at], edge));
        await settle();
      }
      expect(await allRows(tail)).toEqual(await rowsOf(lines));
    }),
  );
});

it('a field of any type, anywhere in a line, costs no more than that line', async () => {
  const damaged = (value, [step, ...path], junk) => {
    const keys = typeof value === 'object' && value ? Object.keys(value) : [];
    if (step === undefined || keys.length === 0) return junk;
    const key = keys[step % keys.length];
    return Object.assign(structuredClone(value), { [key]: damaged(value[key], path, junk) });
  };
  const path = fc.array(fc.nat(), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(randomChat, path, fc.jsonValue(), async ([head, ...lines], steps, junk) => {
      const last = head.uuid
        ? claudeChat({ sessionId: 'last' }).reply('last')
        : codex.output('last');
      const rows = await rowsOf(
        head,
        lines.map((line) => JSON.stringify(damaged(line, steps, junk))),
        last,
      );
      expect(rows.at(-1)).toMatchObject({ text: 'last', seq: lines.length + 1 });
      expect(rows.every(({ text }) => typeof text === 'string')).toBe(true);
    }),
  );
});
