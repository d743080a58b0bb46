import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { waitFor } from 'xstate';
import { tailTranscript } from '../../src/host/transcripts/tail-transcript.js';
import { transcriptError } from '../../src/model/transcript/errors.js';
import { SimulatedClock, settle } from '../../src/testing/index.js';
import { tempDir } from '../support/temp-dir.js';
import { claudeChat, filler, jsonl, MIB } from './support/lines.js';
import {
  fileWith,
  holdJobs,
  memoryWith,
  opened,
  PATH,
  showing,
  sketch,
  viewWhere,
} from './support/tails.js';

const chatOf = (...prompts) => {
  const c = claudeChat();
  return jsonl(prompts.map((text) => c.user(text)));
};
const texts = ({ rows }) => rows.map(({ text }) => text);
const state = (tail, value) => waitFor(tail.actor, (now) => now.matches(value));
const IDLE = { current: { appends: 'idle' } };
const isCount = ({ job }) => job === 'count';
const isPiece = ({ job }) => job === 'piece';

describe('a file that grows', () => {
  it('gives a half-written line once, when it is whole, and keeps the other rows as they were', async () => {
    const c = claudeChat();
    const files = memoryWith(jsonl(c.user('a')));
    const tail = await opened(PATH, { files });
    const [first] = tail.view.rows;
    const line = Buffer.from(jsonl(c.reply('é}😀')));
    for (const [at, byte] of line.entries()) {
      expect(tail.view.rows).toHaveLength(at === line.length - 1 ? 2 : 1);
      files.append(PATH, Buffer.from([byte]));
      await settle();
    }
    files.append(PATH, jsonl(c.user('b')));
    const { rows } = await showing(tail, 'b');
    expect(rows.map(({ seq, text }) => [seq, text])).toEqual([
      [0, 'a'],
      [1, 'é}😀'],
      [2, 'b'],
    ]);
    expect(rows[0]).toBe(first);
  });

  it('gives a line that was written during the first read, with no later write', async () => {
    const c = claudeChat();
    const files = memoryWith(jsonl(c.user('a')));
    const read = holdJobs(files, isPiece);
    const opening = opened(PATH, { files });
    await read.reached;
    files.append(PATH, jsonl(c.user('late')));
    read.release();
    expect(texts(await showing(await opening, 'late'))).toEqual(['a', 'late']);
  });

  it('publishes a long backlog in parts', async () => {
    const c = claudeChat();
    const path = fileWith(jsonl(c.user('first')));
    const tail = await opened(path);
    const lengths = [1];
    tail.subscribe(({ rows }) => lengths.push(rows.length));
    const backlog = Array.from({ length: 40 }, () => c.reply('x'.repeat(MIB)));
    appendFileSync(path, jsonl(backlog, c.reply('y'.repeat(9 * MIB)), c.user('last')));
    const { rows } = await showing(tail, 'last');
    expect(rows.slice(-2)).toMatchObject([{ seq: 41, reason: 'oversized_record' }, { seq: 42 }]);
    expect(Math.max(...lengths.map((length, at) => length - (lengths[at - 1] ?? 0)))).toBeLessThan(
      32,
    );
  });

  it('reads nothing and sets no timer while it is idle', async () => {
    const [files, clock] = [memoryWith(chatOf('a')), new SimulatedClock()];
    const tail = await opened(PATH, { files, clock });
    await state(tail, IDLE);
    const { bytesRead } = files.usage;
    await clock.advance(3_600_000);
    expect(files.usage.bytesRead).toBe(bytesRead);
  });

  it('is followed through a link to it', async () => {
    const c = claudeChat();
    const [path, link] = [fileWith(jsonl(c.user('a'))), join(tempDir(), 'link.jsonl')];
    symlinkSync(path, link);
    const tail = await opened(link);
    await state(tail, IDLE);
    appendFileSync(path, jsonl(c.user('b')));
    expect(texts(await showing(tail, 'b'))).toEqual(['a', 'b']);
  });
});

describe('the count', () => {
  const large = (c) => jsonl(c.user('first')) + filler(48 * MIB) + jsonl(c.user('last'));

  it('runs while rows are shown and followed, and then numbers them in place', async () => {
    const c = claudeChat();
    const files = memoryWith(large(c));
    const count = holdJobs(files, isCount);
    const progress = [];
    const tail = await opened(PATH, { files, onProgress: (it) => progress.push(it.countedBytes) });
    files.append(PATH, jsonl(c.user('appended')));
    const before = await showing(tail, 'appended');
    expect(before.rows.map(({ seq }) => seq)).toEqual([null, null]);
    count.release();
    const after = await viewWhere(tail, ({ rows }) => rows.every(({ seq }) => seq !== null));
    expect(after.rows).toEqual(before.rows.map((row, at) => ({ ...row, seq: 769 + at })));
    expect(progress.at(-1)).toBe(48 * MIB);
  });

  it('covers only what was appended when a file is opened again', async () => {
    const c = claudeChat();
    const files = memoryWith(large(c));
    const first = await opened(PATH, { files, lines: 1 });
    await first.numbered();
    await first.close();
    files.append(PATH, filler(MIB) + jsonl(c.user('more')));
    files.usage.bytesRead = 0;
    const second = await opened(PATH, { files, lines: 1 });
    await second.numbered();
    expect(second.view).toMatchObject({ epoch: first.view.epoch, rows: [{ seq: 786 }] });
    expect(files.usage.bytesRead).toBeLessThan(2 * MIB);
  });

  it('starts afresh for a file that was rewritten while it was closed', async () => {
    const files = memoryWith(large(claudeChat()));
    const first = await opened(PATH, { files, lines: 1 });
    await first.numbered();
    await first.close();
    files.rewrite(PATH, `\n\n${large(claudeChat())}`);
    const second = await opened(PATH, { files, lines: 1 });
    await second.numbered();
    expect(second.view.rows).toMatchObject([{ seq: 771 }]);
    expect(second.view.epoch).not.toBe(first.view.epoch);
  });
});

describe('stopping', () => {
  it('cancels a first read that is under way, and leaves nothing open', async () => {
    const files = memoryWith(chatOf('a'));
    const read = holdJobs(files, isPiece);
    const stop = new AbortController();
    const opening = tailTranscript(PATH, { files, signal: stop.signal });
    const { signal } = await read.reached;
    stop.abort(new Error('Enough'));
    await expect(opening).rejects.toThrow('Enough');
    expect(signal.aborted).toBe(true);
    expect(files.usage).toMatchObject({ open: 0, watches: 0 });
  });

  it.runIf(process.platform === 'linux')(
    'ends a real count that is known to be running',
    async () => {
      const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))[1]);
      const size = 512 * 1024 * MIB;
      const path = fileWith(chatOf('first'));
      truncateSync(path, size);
      appendFileSync(path, `\n${chatOf('last')}`);
      let onProgress;
      const running = new Promise((resolve) => {
        onProgress = resolve;
      });
      const tail = await opened(path, { lines: 1, onProgress });
      await running;
      const closed = tail.close();
      const atStop = bytesRead();
      expect(tail.actor.getSnapshot().value).toBe('stopped');
      await closed;
      expect(bytesRead() - atStop).toBeLessThan(MIB);
      const isOurs = (fd) =>
        existsSync(`/proc/self/fd/${fd}`) && readlinkSync(`/proc/self/fd/${fd}`) === path;
      expect(readdirSync('/proc/self/fd').filter(isOurs)).toEqual([]);
    },
  );
});

describe('a file that is replaced', () => {
  const overwrite = (path, text, position) => {
    const fd = openSync(path, 'r+');
    writeSync(fd, text, position);
    closeSync(fd);
  };

  it.each([
    ['renamed over', (path) => renameSync(fileWith(chatOf('new'), `${path}.tmp`), path)],
    ['truncated and written', (path) => writeFileSync(path, chatOf('new'))],
    [
      'rewritten in place, no shorter',
      (path) => overwrite(path, `${chatOf('new')}${' '.repeat(2000)}\n`, 0),
    ],
    [
      'deleted and created',
      async (path, tail) => {
        rmSync(path);
        await state(tail, { stale: 'missing' });
        expect(texts(tail.view)).toEqual(['old', 'older']);
        writeFileSync(path, chatOf('new'));
      },
    ],
    [
      'emptied, and written later',
      async (path, tail) => {
        truncateSync(path);
        await viewWhere(tail, ({ rows }) => rows.length === 0);
        appendFileSync(path, chatOf('new'));
      },
    ],
    [
      'removed with its folder',
      async (path, tail) => {
        rmSync(dirname(path), { recursive: true });
        await state(tail, { stale: 'missing' });
        mkdirSync(dirname(path));
        writeFileSync(path, chatOf('new'));
      },
    ],
  ])('starts afresh, and goes on being followed, when %s', async (_how, replace) => {
    const path = fileWith(chatOf('old', 'older'));
    const tail = await opened(path);
    const { epoch } = tail.view;
    await state(tail, IDLE);
    await replace(path, tail);
    expect(texts(await showing(tail, 'new'))).toEqual(['new']);
    expect(tail.view.epoch).not.toBe(epoch);
    appendFileSync(path, jsonl(claudeChat({ sessionId: 'more' }).reply('more')));
    expect(texts(await showing(tail, 'more'))).toEqual(['new', 'more']);
  });

  it('notices an edit of the same length in the middle of a large file', async () => {
    const c = claudeChat();
    const content =
      jsonl(c.user('a')) + filler(MIB / 4) + jsonl(c.user('secret')) + filler(8 * MIB);
    const path = fileWith(content);
    utimesSync(path, 1, 1);
    const tail = await opened(path);
    await state(tail, IDLE);
    overwrite(path, 'hidden', content.indexOf('secret'));
    expect(texts(await showing(tail, 'hidden'))).toEqual(['a', 'hidden']);
  });

  it('serves the old rows until the new are read, and skips a file that was itself replaced meanwhile', async () => {
    const files = memoryWith(chatOf('one'));
    const tail = await opened(PATH, { files });
    const seen = [];
    tail.subscribe((view) => seen.push(sketch(view.rows).join()));
    const read = holdJobs(files, isPiece);
    files.replace(PATH, chatOf('two'));
    const { signal } = await read.reached;
    expect(texts(tail.view)).toEqual(['one']);
    files.replace(PATH, chatOf('three'));
    read.release();
    await showing(tail, 'three');
    expect(signal.aborted).toBe(true);
    expect(seen).toEqual(['user: three']);
    await settle();
    expect(files.usage).toMatchObject({ open: 1, watches: 1 });
  });

  it('never puts a page of the new file before the rows of the old', async () => {
    const files = memoryWith(chatOf('a', 'b'));
    const tail = await opened(PATH, { files, lines: 1 });
    const read = holdJobs(files, isPiece);
    const loading = tail.loadOlder();
    await read.reached;
    files.rewrite(PATH, chatOf('x', 'y'));
    read.release();
    await loading;
    expect(texts(tail.view)).toEqual(['y']);
  });

  it('reads a page again if the file was cut under it, and then written back as it was', async () => {
    const files = memoryWith(chatOf('a', 'b'));
    const tail = await opened(PATH, { files, lines: 1 });
    await state(tail, IDLE);
    files.beforeJob = () => {
      files.beforeJob = () => {};
      throw transcriptError('changed', PATH);
    };
    await tail.loadOlder();
    expect(texts(tail.view)).toEqual(['a', 'b']);
  });

  it('keeps its rows while something that is no transcript has the name', async () => {
    const files = memoryWith(chatOf('a'));
    const tail = await opened(PATH, { files });
    files.rewrite(PATH, 'Dear diary\n');
    const { context } = await state(tail, { stale: 'missing' });
    expect(context.error.data.reason).toBe('transcript.foreign');
    expect(texts(tail.view)).toEqual(['a']);
  });
});
