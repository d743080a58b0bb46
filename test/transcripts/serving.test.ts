import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Fold } from '../../src/model/fold/fold.js';
import { settle } from '../../src/testing/index.js';
import { transcriptHub } from './support/hubs.js';
import { claudeChat, codex, filler, jsonl, MIB } from './support/lines.js';
import { randomChat } from './support/random-chats.js';
import { holdJobs, memoryWith, PATH, rowsOf, showing, sketch, viewWhere } from './support/tails.js';

const isCount = ({ job }) => job === 'count';
const large = (c) => jsonl(c.user('first')) + filler(48 * MIB) + jsonl(c.user('last'));
const isNumbered = ({ rows }) => rows.every(({ seq }) => seq !== null);

describe('a tab on a transcript', () => {
  it('draws and follows rows while the count runs, numbers them in place, and pages back to line 0', async () => {
    const c = claudeChat();
    const files = memoryWith(large(c));
    const count = holdJobs(files, isCount);
    const tab = await (await transcriptHub(files)).openTab('chat');
    files.append(PATH, jsonl(c.reply('live')));
    expect((await showing(tab, 'live')).rows).toMatchObject([
      { text: 'last', seq: null },
      { seq: null },
    ]);
    count.release();
    await viewWhere(tab, isNumbered);
    while (tab.view.canLoadOlder) await tab.loadOlder();
    expect(tab.view.rows.map(({ seq, text }) => [seq, text])).toEqual([
      [0, 'first'],
      [769, 'last'],
      [770, 'live'],
    ]);
  });

  it('cancels a count that is under way when it is the last to close, and not before', async () => {
    const files = memoryWith(large(claudeChat()));
    const count = holdJobs(files, isCount);
    const { openTab, wire } = await transcriptHub(files);
    const tab = await openTab('chat');
    await wire.request('_acpmux/attach', { sessionId: 'chat' });
    const { signal } = await count.reached;
    await wire.request('_acpmux/detach', { sessionId: 'chat' });
    expect(signal.aborted).toBe(false);
    tab.close();
    await settle();
    expect(signal.aborted).toBe(true);
    expect(files.usage).toMatchObject({ open: 0, watches: 0 });
  });

  it.each(['tab', 'client'])(
    'cancels the first read when its %s closes, and nothing reads again',
    async (what) => {
      const files = memoryWith(jsonl(claudeChat().turn('a')));
      const read = holdJobs(files, ({ job }) => job === 'piece');
      const { page } = await transcriptHub(files);
      const tab = page.openTab('chat');
      const { signal } = await read.reached;
      await (what === 'tab' ? tab : page).close();
      await settle();
      expect(signal.aborted).toBe(true);
      expect(files.usage).toMatchObject({ open: 0, watches: 0 });
    },
  );

  it('decodes little more of an older page than fits in it', async () => {
    const files = memoryWith(jsonl(codex.meta(), Array(1000).fill(codex.output('x'.repeat(4000)))));
    const { wire } = await transcriptHub(files);
    await wire.request('_acpmux/attach', { sessionId: 'thread', limit: 0 });
    const before = files.usage.bytesRead;
    await wire.request('_acpmux/events', { sessionId: 'thread', afterSeq: 0, maxBytes: 20_000 });
    expect(files.usage.bytesRead - before).toBeLessThan(MIB / 2);
  });

  it('resets on a rotation, and never shows rows of both files', async () => {
    const files = memoryWith(jsonl(claudeChat().turn('old')));
    const tab = await (await transcriptHub(files)).openTab('chat');
    const seen = new Set();
    tab.subscribe(({ rows }) => seen.add(rows.map(({ text }) => text).join()));
    files.replace(PATH, filler(MIB) + jsonl(claudeChat().turn('new')));
    await showing(tab, 're: new');
    expect(['', 'old,re: old', 'new,re: new']).toEqual(expect.arrayContaining([...seen]));
  });

  it('outlasts its file being emptied, deleted and written again', async () => {
    const files = memoryWith(jsonl(claudeChat().turn('old')));
    const { openTab, wire } = await transcriptHub(files);
    const tab = await openTab('chat');
    files.rewrite(PATH, '');
    await viewWhere(tab, ({ status, rows }) => status === 'live' && rows.length === 0);
    files.remove(PATH);
    await settle();
    files.replace(PATH, jsonl(claudeChat().turn('new')));
    await showing(tab, 're: new');
    files.remove(PATH);
    tab.close();
    await settle();
    expect((await wire.request('_acpmux/sessions')).sessions).toEqual([]);
  });

  it('fetches a tool’s whole output', async () => {
    const c = claudeChat();
    const output = 'x'.repeat(2 * MIB);
    const files = memoryWith(jsonl(c.call('a'), c.result('a', output), c.reply('Done')));
    const tab = await (await transcriptHub(files)).openTab('chat');
    expect(tab.view.rows.map(({ text }) => text)).toEqual(['Bash ls', 'Done']);
    expect((await tab.toolOutput(tab.view.rows[0])) === output).toBe(true);
  });
});

describe('a transcript on the wire', () => {
  it('gives pages that fold to one whole read, in either direction and of any size', async () => {
    const files = memoryWith('');
    const { wire } = await transcriptHub(files);
    let chats = 0;
    await fc.assert(
      fc.asyncProperty(
        randomChat,
        fc.integer({ min: 1, max: 7 }),
        fc.boolean(),
        async (lines, limit, backwards) => {
          const sessionId = `chat${++chats}`;
          files.replace(
            `/chats/${sessionId}.jsonl`,
            jsonl(lines).replace('"thread"', `"${sessionId}"`),
          );
          const fold = new Fold();
          let cursor = backwards ? { beforeSeq: Number.MAX_SAFE_INTEGER } : { afterSeq: 0 };
          for (let hasMore = true; hasMore; ) {
            const page = await wire.request('_acpmux/events', { sessionId, limit, ...cursor });
            if (backwards) fold.prepend(page.events);
            else fold.add(page.events);
            cursor = backwards
              ? { beforeSeq: page.events[0]?.seq }
              : { afterSeq: page.events.at(-1)?.seq };
            hasMore = page.hasMore;
          }
          const placed = (rows) => [sketch(rows), rows.map(({ seq }) => seq)];
          expect(placed(fold.rows)).toEqual(placed(await rowsOf(lines)));
        },
      ),
      { numRuns: 40 },
    );
  });

  it('pages through lines that the tailer does not hold, splitting a line if it must', async () => {
    const c = claudeChat();
    const blocks = (at) => ['a', 'b', 'c'].map((it) => ({ type: 'text', text: `${at}${it}` }));
    const files = memoryWith(
      jsonl(Array.from({ length: 2600 }, (_, at) => c.assistant(blocks(at), null))),
    );
    const { wire } = await transcriptHub(files);
    await wire.request('_acpmux/attach', { sessionId: 'chat', limit: 0 });
    const [forwards, backwards] = [[], []];
    while (forwards.length < 7800) {
      forwards.push(
        ...(await wire.events('chat', { afterSeq: forwards.at(-1)?.seq ?? 0, limit: 701 })),
      );
    }
    while (backwards.length < 7800) {
      backwards.unshift(
        ...(await wire.events('chat', { beforeSeq: backwards[0]?.seq ?? 1e12, limit: 701 })),
      );
    }
    const texts = (records) => records.map(({ msg }) => msg.params.update.content.text);
    const written = Array.from({ length: 2600 }, (_, at) =>
      blocks(at).map(({ text }) => text),
    ).flat();
    expect([texts(forwards), texts(backwards)]).toEqual([written, written]);
  });

  it('gives the last 2,000 lines to an attach that has room for more', async () => {
    const { wire } = await transcriptHub(
      memoryWith(jsonl(codex.meta(), Array(3000).fill(codex.output('x')))),
    );
    const { events, hasMore } = await wire.request('_acpmux/attach', {
      sessionId: 'thread',
      limit: 5000,
    });
    expect([events.length, events[0]._meta.statechat.line, hasMore]).toEqual([2000, 1001, true]);
  });

  it('reads no more than a first read to attach, however little that shows', async () => {
    const files = memoryWith(
      jsonl(
        codex.meta(),
        Array(8).fill(codex.envelope('compacted', { message: 'x'.repeat(9 * MIB) })),
      ),
    );
    const { wire } = await transcriptHub(files);
    expect(await wire.request('_acpmux/attach', { sessionId: 'thread' })).toMatchObject({
      events: { length: 3 },
      hasMore: true,
    });
  });

  it('asks a new tailer for history if the one that it asked is stopped mid-read', async () => {
    const files = memoryWith(jsonl(claudeChat().turn('old')) + filler(3000, 1));
    const { wire, connect } = await transcriptHub(files);
    await wire.request('_acpmux/attach', { sessionId: 'chat', limit: 0 });
    const read = holdJobs(files, ({ job }) => job === 'piece');
    const history = connect().events('chat');
    const { signal } = await read.reached;
    await wire.request('_acpmux/detach', { sessionId: 'chat' });
    expect(signal.aborted).toBe(true);
    read.release();
    expect((await history).map(({ kind }) => kind)).toEqual([
      'user_message',
      'agent_message_chunk',
    ]);
  });

  it('serves the old history of a truncated file until the new one is read', async () => {
    const files = memoryWith(
      jsonl(claudeChat().turn('old'), claudeChat({ sessionId: 'b' }).reply('more')),
    );
    const { wire } = await transcriptHub(files);
    const before = await wire.request('_acpmux/attach', { sessionId: 'chat' });
    const read = holdJobs(files, ({ job }) => job === 'piece');
    files.rewrite(PATH, jsonl(claudeChat().user('new')));
    await read.reached;
    expect(await wire.request('_acpmux/events', { sessionId: 'chat' })).toMatchObject({
      events: before.events,
      _meta: before._meta,
    });
    read.release();
    await wire.notified('_acpmux/lagged');
    expect(await wire.events('chat')).toMatchObject([{ msg: { text: 'new' } }]);
    const stale = { sessionId: 'chat', epoch: before._meta.statechat.epoch, seqs: [1] };
    expect(await wire.request('_statechat/lines', stale)).toEqual({ lines: [null] });
  });

  it('refuses a prompt, and says how to go on', async () => {
    const { wire } = await transcriptHub(memoryWith(jsonl(claudeChat().turn('a'))));
    await expect(wire.prompt('chat', 'hi')).rejects.toMatchObject({
      reason: 'session.view_only',
      message: expect.stringContaining('statechat session adopt claude-chat'),
    });
  });
});
