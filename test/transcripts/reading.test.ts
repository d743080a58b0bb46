import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { tailTranscript } from '../../src/host/transcripts/tail-transcript.js';
import { tempDir } from '../support/temp-dir.js';
import { claudeChat, codex, filler, jsonl, MIB } from './support/lines.js';
import { allRows, fileWith, memoryWith, opened, PATH, rowsOf, sketch } from './support/tails.js';
import { zstdFrame } from './support/zstd.js';

const turns = (count) => {
  const c = claudeChat();
  return Array.from({ length: count }, (_, at) => c.turn(`${at}`)).flat();
};
const placed = (rows) => rows.map(({ seq, text }) => [seq, text]);
const rowsIn = async (content, name = 'chat.jsonl') =>
  allRows(await opened(fileWith(content, join(tempDir(), name))));

/** A prompt's line of exactly this many bytes. */
function lineOf(bytes) {
  const c = claudeChat({ sessionId: `size${bytes}` });
  const entry = c.user('', { parentUuid: `elsewhere${bytes}` });
  entry.message.content = 'x'.repeat(bytes - JSON.stringify(entry).length);
  return entry;
}

describe('a file as it is really saved', () => {
  const clean = jsonl(claudeChat().turn('a\u2028b\u2029 é😀'));

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte order mark', `\ufeff${clean}`],
    ['no last newline', clean.trimEnd()],
    ['blank lines at its end', `${clean}\n \r\n\n`],
  ])('reads the same with %s', async (_name, content) => {
    expect(placed(await rowsIn(content))).toEqual([
      [0, 'a\u2028b\u2029 é😀'],
      [1, 're: a\u2028b\u2029 é😀'],
    ]);
  });

  it('counts blank lines, and spends one row on each broken one', async () => {
    const [prompt, reply] = turns(1);
    const deep = `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`;
    const rows = await rowsOf('{"cut off', '', prompt, '[1]', deep, reply);
    expect(sketch(rows).map((it, at) => `${rows[at].seq} ${it}`)).toEqual([
      '0 unsupported malformed_record',
      '2 user: 0',
      '3 unsupported malformed_record',
      '4 unsupported malformed_record',
      '5 agent: re: 0',
    ]);
  });

  it('keeps a character whole across every buffer’s edge', async () => {
    const c = claudeChat();
    const texts = [0, 1, 2, 3].map((shift) => 'x'.repeat(shift) + '😀'.repeat(300_000));
    const rows = await rowsIn(jsonl(texts.map((text) => c.user(text))));
    expect(rows.map(({ text }, at) => text === texts[at])).toEqual([true, true, true, true]);
  });

  it('opens a zstd file', async () => {
    const content = jsonl(turns(1500));
    expect(await rowsIn(zstdFrame(content), 'chat.jsonl.zst')).toEqual(await rowsIn(content));
  });
});

describe('a path that holds no transcript', () => {
  const fifo = () => {
    const path = join(tempDir(), 'pipe.jsonl');
    execFileSync('mkfifo', [path]);
    return path;
  };
  const packed = (content) => fileWith(content, join(tempDir(), 'chat.jsonl.zst'));

  it.each([
    ['missing', () => join(tempDir(), 'none.jsonl')],
    ['folder', () => tempDir()],
    ['not_a_file', fifo],
    ['empty', () => fileWith('')],
    ['empty', () => fileWith('\n\n{"type":"us')],
    ['foreign', () => fileWith('Dear diary')],
    ['foreign', () => fileWith(jsonl({ level: 'info', type: 'log' }, { id: 1 }))],
    ['foreign', () => fileWith(JSON.stringify(turns(1), null, 2))],
    ['foreign', () => fileWith('x'.repeat(MIB))],
    ['line_endings', () => fileWith(jsonl(turns(1)).replaceAll('\n', '\r'))],
    ['utf16', () => fileWith(Buffer.from(`\ufeff${jsonl(turns(1))}`, 'utf16le'))],
    ['corrupt', () => packed(zstdFrame(jsonl(turns(9))).subarray(0, 500))],
  ])('is refused as %s, by name', async (problem, make) => {
    const path = make();
    await expect(tailTranscript(path)).rejects.toMatchObject({
      reason: `transcript.${problem}`,
      message: expect.stringContaining(path),
    });
  });

  it('is refused as unreadable', async () => {
    const path = fileWith(jsonl(turns(1)));
    chmodSync(path, 0);
    // Root may read anything, so it becomes another user for as long as the open takes.
    const self = process.geteuid();
    process.seteuid(self || 65534);
    const opening = tailTranscript(path).finally(() => process.seteuid(self));
    await expect(opening).rejects.toMatchObject({ reason: 'transcript.unreadable' });
  });
});

describe('the first read', () => {
  it('takes the last 2,000 lines, and numbers them from the file’s start', async () => {
    const { view } = await opened(fileWith(jsonl(turns(1200))));
    expect(view).toMatchObject({ hasMore: true, lines: 2000, rows: { length: 2000 } });
    expect(placed([view.rows[0], view.rows.at(-1)])).toEqual([
      [400, '200'],
      [2399, 're: 1199'],
    ]);
  });

  it('takes no line if it is asked for none', async () => {
    const { view } = await opened(fileWith(jsonl(turns(2))), { lines: 0 });
    expect(view).toMatchObject({ hasMore: true, rows: [] });
  });

  it('stays within 32 MiB, of which a trailing fragment takes its share', async () => {
    const lines = jsonl(turns(1)) + filler(40 * MIB, MIB);
    const linesRead = async (content) =>
      (await opened(PATH, { files: memoryWith(content), count: false })).view.lines;
    expect(await linesRead(lines)).toBe(32);
    expect(await linesRead(`${lines}{${'x'.repeat(10 * MIB - 1)}`)).toBe(22);
    expect(await linesRead(`${lines}{${'x'.repeat(33 * MIB)}`)).toBe(0);
  });

  it('reads as little of a large file as of a small one', async () => {
    const bytesRead = async (padding) => {
      const files = memoryWith(jsonl(turns(1)) + filler(padding) + jsonl(turns(1000)));
      await opened(PATH, { files, count: false });
      return files.usage.bytesRead;
    };
    expect(await bytesRead(64 * MIB)).toBe(await bytesRead(2 * MIB));
  });

  it('counts 3 GiB, and 20 million lines, in memory that neither makes grow', () => {
    const path = fileWith('\n'.repeat(20_000_000));
    truncateSync(path, 3 * 1024 * MIB);
    appendFileSync(path, `\n${jsonl(turns(1)[0])}`);
    const script = `
      import { readFileSync } from 'node:fs';
      import { tailTranscript } from ${JSON.stringify(pathToFileURL('dist/index.js'))};
      const tail = await tailTranscript(${JSON.stringify(path)});
      await tail.numbered();
      // Not resourceUsage(), whose peak is inherited from the process that started this one.
      const [, peak] = /VmHWM:(.*)kB/.exec(readFileSync('/proc/self/status', 'utf8'));
      console.log(JSON.stringify([tail.view.rows.at(-1).seq, Number(peak)]));
      await tail.close();`;
    const program = fileWith(script, join(tempDir(), 'count.mjs'));
    const [seq, peakKib] = JSON.parse(`${execFileSync(process.execPath, [program])}`);
    expect(seq).toBe(20_000_001);
    expect(peakKib).toBeLessThan(200 * 1024);
  });

  it('shows the end of a file whose offsets do not fit in 32 bits', async () => {
    const [first, last] = turns(1);
    const path = fileWith(jsonl(first));
    truncateSync(path, 5 * 1024 * MIB);
    appendFileSync(path, `\n${jsonl(last)}`);
    const { view } = await opened(path, { count: false });
    expect(view.rows).toMatchObject([{ text: 're: 0', seq: null, position: 5 * 1024 * MIB + 2 }]);
  });
});

describe('a large record', () => {
  it('is decoded at exactly 8 MiB, and keeps its line and size at one byte more', async () => {
    const rows = await rowsIn(
      jsonl(lineOf(8 * MIB), lineOf(8 * MIB + 1), turns(1)[1]).replaceAll('\n', '\r\n'),
    );
    expect(rows.map(({ text: _, ...row }) => row)).toMatchObject([
      { seq: 0, kind: 'message' },
      { seq: 1, kind: 'unsupported', reason: 'oversized_record', bytes: 8 * MIB + 1 },
      { seq: 2, kind: 'message' },
    ]);
  });

  it('is shown as such even if it is larger than a whole first read', async () => {
    const { view } = await opened(PATH, { files: memoryWith(jsonl(turns(1), lineOf(33 * MIB))) });
    expect(view).toMatchObject({ hasMore: true, rows: [{ reason: 'oversized_record' }] });
  });

  it('still finishes its tool’s row, in either format', async () => {
    const c = claudeChat();
    const huge = 'x'.repeat(9 * MIB);
    const sketches = [
      await rowsOf(
        c.call('a'),
        c.result('a', huge),
        c.call('b'),
        c.result('b', huge, { is_error: true }),
      ),
      await rowsOf(
        codex.meta(),
        codex.call('a'),
        codex.result('a', huge),
        codex.call('b'),
        codex.result('b', `Exit code: 1\n${huge}`),
      ),
    ].map((rows) => rows.map(({ status, reason }) => status ?? reason));
    expect(sketches).toEqual(
      Array(2).fill(['completed', 'oversized_record', 'failed', 'oversized_record']),
    );
  });

  it('has its output cut in the row, and whole on request', async () => {
    const c = claudeChat();
    const output = `x${'😀'.repeat(50_000)}`;
    const tail = await opened(fileWith(jsonl(c.call('a'), c.result('a', output), c.reply('Done'))));
    const [row] = tail.view.rows;
    expect(row.output).toBe(output.slice(0, 16_383));
    expect(await tail.toolOutput(row)).toBe(output);
  });
});
