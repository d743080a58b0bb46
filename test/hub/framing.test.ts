import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameWriter } from '../../src/io/frame-writer.js';
import { LineSplitter } from '../../src/io/line-splitter.js';
import { WRITE_SLICE_CHARS } from '../../src/model/limits.js';
import { PARAMS } from '../../src/model/params.js';
import { testHub } from '../support/test-hub.js';

const SEEDED = { seed: 7, numRuns: 300 };
const line = fc
  .string({ unit: 'grapheme', minLength: 1, maxLength: 30, size: 'max' })
  .filter((it) => !/[\r\n]/.test(it));

test('lines come out whole wherever the bytes are cut, and one over the limit costs only itself', () => {
  const LIMIT = 64;
  const property = fc.property(
    fc.array(line),
    fc.infiniteStream(fc.integer({ min: 1, max: LIMIT - 1 })),
    (lines, sizes) => {
      const got = [];
      const splitter = new LineSplitter(LIMIT, {
        line: (text) => got.push(text),
        oversized: () => got.push(null),
      });
      let bytes = Buffer.from(lines.map((it) => `${it}\n`).join(''));
      for (const size of sizes) {
        if (bytes.length === 0) break;
        splitter.push(bytes.subarray(0, size));
        bytes = bytes.subarray(size);
      }
      expect(got).toEqual(lines.map((it) => (Buffer.byteLength(it) + 1 > LIMIT ? null : it)));
    },
  );
  fc.assert(property, SEEDED);
});

test('frames go out in order, in bounded slices that never split a character', async () => {
  const frame = fc
    .tuple(fc.constantFrom('', 'a'), fc.constantFrom(1, 50_000, WRITE_SLICE_CHARS))
    .map(([pad, count]) => pad + '😀'.repeat(count));
  const property = fc.asyncProperty(fc.array(frame, { maxLength: 6 }), async (frames) => {
    const got = [''];
    const writer = new FrameWriter((text, endsFrame, written) => {
      expect(text.length).toBeLessThanOrEqual(WRITE_SLICE_CHARS);
      got[got.length - 1] += Buffer.from(text).toString();
      if (endsFrame) got.push('');
      written();
    });
    for (const it of frames) writer.send(it);
    await writer.backlog.drained();
    expect(got.join('\n') === [...frames, ''].join('\n')).toBe(true);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 30 });
});

test('no params make a method fail for a reason that it does not name', async () => {
  const { client } = await testHub();
  await client.newChat({ name: 'chat' });
  const keys = [
    'afterSeq',
    'beforeSeq',
    'limit',
    'maxBytes',
    'kinds',
    'prompt',
    '_meta',
    'newName',
    'policy',
    'modeId',
    'modelId',
    'configId',
    'value',
    'permissionId',
    'promptId',
    'cwd',
    'seqs',
    'epoch',
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.nat(),
    fc.string(),
    fc.constantFrom('__proto__', 'constructor', 1e308),
  );
  const params = fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 3 });
  const methods = Object.keys(PARAMS).filter((name) => name !== 'session/delete');
  const property = fc.asyncProperty(fc.constantFrom(...methods), params, async (method, given) => {
    const [{ sessionId }] = (await client.request('_acpmux/sessions')).sessions;
    const reason = await client.request(method, { sessionId, ...given }).then(
      () => 'none',
      (error) => error.reason,
    );
    expect(reason).not.toBe('internal');
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1500 });
});
