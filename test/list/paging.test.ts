import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { summaryFormat, toListRow } from '../../src/host/list/list-row.js';
import { wholeOrStub } from '../../src/model/list/pager.js';
import { wholeText } from '../../src/model/spliced.js';
import { handSource, listHub } from './support/list-hub.js';
import { heavyChats, keysOf, pagesOf, rowsOf, summary, tinyPages } from './support/rows.js';

const MIB = 1024 * 1024;
const SESSIONS = '_acpmux/sessions';
const KINDS = [
  [SESSIONS, {}],
  [SESSIONS, { withTools: true }],
  [SESSIONS, { excludeStatus: ['closed'] }],
  [SESSIONS, { status: 'idle', peer: null, cursor: '' }],
  ['_acpmux/watch', { enabled: true }],
  ['_acpmux/watch', { withTools: true }],
  ['session/list', {}],
];
const serve = (summaries) => listHub([handSource(summaries)]).connect();
const summariesOf = (pages) => rowsOf(pages).map((row) => row._meta?.acpmux ?? row);

describe('25 peers with 210 heavy chats each', () => {
  const fleet = Array.from({ length: 25 }, (_, n) => heavyChats(210, { peer: `host${n}` })).flat();

  test.each([...KINDS, [SESSIONS, { limit: 5000, withTools: true }]])(
    '%s %j gives every row once, in pages of at most 14 MiB',
    async (method, params) => {
      const { request, frameBytes } = serve(fleet);
      const pages = await pagesOf(request, method, params);
      const rows = summariesOf(pages);
      expect(pages.length).toBeGreaterThan(1);
      expect(keysOf(rows).sort()).toEqual(keysOf(fleet).sort());
      expect(rows.every((row) => 'tools' in row === Boolean(params.withTools))).toBe(true);
      expect(Math.max(...frameBytes)).toBeLessThanOrEqual(14 * MIB);
      expect(Math.max(...frameBytes)).toBeGreaterThan(13.9 * MIB);
    },
  );
});

test.each(KINDS)(
  '%s %j of 40 rows is one reply, newest first, with no cursor',
  async (method, params) => {
    const chats = heavyChats(40);
    const page = await serve(chats).request(method, params);
    const expected = chats
      .toSorted((a, b) => b.updatedAt - a.updatedAt)
      .map(({ tools, ...rest }) => (params.withTools ? { ...rest, tools } : rest));
    expect(summariesOf([page])).toEqual(expected);
    expect(page).not.toHaveProperty('nextCursor');
  },
);

describe('a row larger than its page', () => {
  test('goes as a stub with its keys', () => {
    const row = toListRow(summary('big', { peer: 'lab', preview: 'x'.repeat(5000) }));
    const format = summaryFormat({ masked: false, withTools: false });
    expect(JSON.parse(wholeText(wholeOrStub(row, format, 1024)))).toEqual({
      sessionId: 'big',
      peer: 'lab',
      updatedAt: row.updatedAt,
      status: 'idle',
      omitted: { bytes: Buffer.byteLength(wholeText(format.whole(row))), reason: 'too_large' },
    });
  });

  test('is a stub in every method, and only when what was asked for is too large', async () => {
    const huge = 'é'.repeat(7.1 * MIB);
    const { request } = serve([summary('a', { preview: huge }), summary('b', { tools: [huge] })]);
    const stubs = async (method, params) =>
      summariesOf([await request(method, params)]).map((row) => 'omitted' in row);
    expect(await stubs(SESSIONS)).toEqual([true, false]);
    expect(await stubs('_acpmux/watch', { withTools: true })).toEqual([true, true]);
    expect(await stubs('_acpmux/wait', { sessions: ['a'] })).toEqual([true]);
    expect((await request('session/list')).sessions[0]).toMatchObject({
      title: null,
      _meta: { acpmux: { sessionId: 'a', omitted: { reason: 'too_large' } } },
    });
  });

  test('is sent whole and alone when only the reader’s own page size is too small', async () => {
    const { request } = serve(heavyChats(3));
    const pages = await pagesOf(request, SESSIONS, tinyPages(1000));
    expect(pages.map((page) => page.sessions.map((row) => row.preview.length))).toEqual([
      [3000],
      [3000],
      [3000],
    ]);
  });
});

test('pages are measured in UTF-8, after escaping and masking', async () => {
  const preview = '語😀"\n\u0001 token=abcdef '.repeat(100);
  const chats = Array.from({ length: 200 }, (_, n) => summary(`語${n}`, { preview }));
  const { request, frameBytes } = listHub([handSource(chats)]).connect('remote');
  for (const method of [SESSIONS, 'session/list']) {
    expect(rowsOf(await pagesOf(request, method, tinyPages(100_000)))).toHaveLength(200);
  }
  expect(Math.max(...frameBytes)).toBeLessThanOrEqual(100_000);
  expect(Math.max(...frameBytes)).toBeGreaterThan(94_000);
});

test('a chat that exists throughout a walk appears exactly once, however the fleet changes', async () => {
  const step = fc.tuple(fc.constantFrom('touch', 'add', 'purge'), fc.nat(29), fc.nat(9));
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(step, { maxLength: 6 }), { size: 'large' }),
      async (script) => {
        const source = handSource(Array.from({ length: 20 }, (_, n) => summary(`c${n}`)));
        const lasting = new Set(source.chats.keys());
        const pages = await pagesOf(
          listHub([source]).connect().request,
          SESSIONS,
          tinyPages(3500),
          () => {
            for (const [what, n, updatedAt] of script.pop() ?? []) {
              if (what !== 'purge') source.put(summary(`c${n}`, { updatedAt }));
              else if (source.chats.has(`c${n}`)) source.purge(`c${n}`);
              if (what === 'purge') lasting.delete(`c${n}`);
            }
          },
        );
        const seen = keysOf(rowsOf(pages));
        expect(new Set(seen).size).toBe(seen.length);
        expect(seen).toEqual(expect.arrayContaining([...lasting]));
      },
    ),
  );
});

describe('with a limit', () => {
  const chats = [
    summary('new', { updatedAt: 9 }),
    summary('a', { updatedAt: 5 }),
    summary('a', { updatedAt: 5, peer: 'lab' }),
    summary('b', { updatedAt: 5 }),
    summary('old', { updatedAt: 1 }),
  ];

  test('rows come newest first, then by id and peer, and the last cursor is null', async () => {
    const pages = await pagesOf(serve(chats.toReversed()).request, SESSIONS, { limit: 2 });
    expect(keysOf(rowsOf(pages))).toEqual(keysOf(chats));
    expect(pages.map((page) => page.nextCursor)).toEqual([
      expect.stringMatching(/^k5\.[0-9a-f]{16}$/),
      expect.any(String),
      null,
    ]);
  });

  test.each([
    ['moved', (source) => source.change('lab/a', { updatedAt: 99 }), ['b', 'old']],
    ['deleted', (source) => source.purge('lab/a'), ['a', 'b', 'old']],
  ])('no row is skipped when the cursor’s own row is %s', async (_, change, rest) => {
    const source = handSource(chats);
    const { request } = listHub([source]).connect();
    const { nextCursor } = await request(SESSIONS, { limit: 3 });
    change(source);
    expect(keysOf((await request(SESSIONS, { limit: 3, cursor: nextCursor })).sessions)).toEqual(
      rest,
    );
  });

  test('orderBy walks the daemon’s own chats by id', async () => {
    const params = { orderBy: 'sessionId', localOnly: true, limit: 3 };
    const pages = await pagesOf(serve(chats).request, SESSIONS, params);
    expect(keysOf(rowsOf(pages))).toEqual(['a', 'b', 'new', 'old']);
    expect(pages[0].nextCursor).toBe('s:new');
  });

  test('filters apply before it', async () => {
    const { request } = serve(chats);
    expect(keysOf((await request(SESSIONS, { peer: 'lab', limit: 1 })).sessions)).toEqual([
      'lab/a',
    ]);
    expect((await request(SESSIONS, { status: 'running', limit: 1 })).sessions).toEqual([]);
  });
});

test('a cursor holds no memory: another daemon with the same chats goes on from it', async () => {
  const chats = heavyChats(2);
  const first = await serve(chats).request(SESSIONS, tinyPages());
  const second = await serve(chats).request(SESSIONS, { cursor: first.nextCursor });
  expect(keysOf(rowsOf([first, second])).sort()).toEqual(['chat-0', 'chat-1']);
});

test.each([
  [SESSIONS, { cursor: 'nonsense' }, 'list.bad_cursor'],
  [SESSIONS, { cursor: 'h12' }, 'list.bad_cursor'],
  [SESSIONS, { cursor: 's:a' }, 'list.bad_cursor'],
  ['session/list', { cursor: 'k1.zz' }, 'list.bad_cursor'],
  ['_acpmux/wait', { cursor: `h${'0'.repeat(32)}` }, 'list.bad_cursor'],
  ['_acpmux/wait', { cursor: 'w1..' }, 'list.bad_cursor'],
  [SESSIONS, { limit: 0 }, 'params.invalid'],
  [SESSIONS, { orderBy: 'sessionId' }, 'params.invalid'],
  ['_acpmux/watch', { status: 'idle' }, 'params.invalid'],
  ['_acpmux/wait', { until: ['soon'] }, 'params.invalid'],
])('%s %j is refused as %s', async (method, params, reason) => {
  await expect(serve([]).request(method, params)).rejects.toMatchObject({ code: -32602, reason });
});

test('session/list names a peer’s chat by its key, and filters by folder', async () => {
  const { request } = serve([summary('a', { peer: 'lab', cwd: '/x', updatedAt: 0 }), summary('b')]);
  expect((await request('session/list', { cwd: '/x' })).sessions).toMatchObject([
    { sessionId: 'lab/a', cwd: '/x', title: 'Chat a', updatedAt: '1970-01-01T00:00:00.000Z' },
  ]);
});

describe('the index', () => {
  test('reads its sources once, on the first list, and serializes only what changes', async () => {
    const toJSON = vi.fn(() => 'text');
    const source = handSource([summary('a', { model: { toJSON } }), summary('b')]);
    const { request } = listHub([source]).connect();
    await request('_acpmux/wait', { sessions: ['b'] });
    expect(source.reads).toBe(0);
    await request(SESSIONS);
    source.change('b', { status: 'running' });
    await request('session/list');
    expect([source.reads, toJSON.mock.calls.length]).toEqual([1, 1]);
  });

  test('lets other work in while it loads, and keeps the changes that come meanwhile', async () => {
    const source = handSource(heavyChats(1000));
    const listed = listHub([source]).connect().request(SESSIONS);
    await new Promise((resolve) => setImmediate(resolve));
    source.change('chat-998', { status: 'running' });
    source.purge('chat-999');
    const { sessions } = await listed;
    expect(sessions).toHaveLength(999);
    expect(keysOf(sessions.filter((row) => row.status === 'running'))).toEqual(['chat-998']);
  });

  test('reads again after a source has failed', async () => {
    const source = handSource([summary('a')]);
    vi.spyOn(source, 'summaries').mockRejectedValueOnce(new Error('the disk is busy'));
    const { request } = listHub([source]).connect();
    await expect(request(SESSIONS)).rejects.toThrow('the disk is busy');
    expect((await request(SESSIONS)).sessions).toHaveLength(1);
  });

  test('lists a chat that moves between sources as one row', async () => {
    const [hosted, transcripts] = [handSource(), handSource([summary('a', { harness: 'file' })])];
    const { request, heard } = listHub([hosted, transcripts]).connect();
    await request('_acpmux/watch');
    hosted.put(summary('a'), 'created');
    transcripts.change('a', { updatedAt: 5 });
    transcripts.purge('a');
    expect((await request(SESSIONS)).sessions).toMatchObject([{ harness: 'bot' }]);
    expect(heard.map(({ kind }) => kind)).toEqual(['created']);
  });
});
