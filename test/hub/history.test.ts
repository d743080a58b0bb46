import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { firstSeqOf } from '../../src/model/record.js';
import { testHub } from '../support/test-hub.js';
import { textIn } from '../support/wire-client.js';

const JOINED = { _meta: { statechat: { joined: true } } };
const MIB = 1024 * 1024;

async function walk(client, sessionId, query, backwards) {
  const pages = [];
  let bound = backwards ? { beforeSeq: Number.MAX_SAFE_INTEGER } : { afterSeq: 0 };
  for (;;) {
    const { events, hasMore } = await client.request('_acpmux/events', {
      sessionId,
      ...query,
      ...bound,
    });
    pages.push(events);
    if (!hasMore) return backwards ? pages.reverse() : pages;
    bound = backwards ? { beforeSeq: firstSeqOf(events[0]) } : { afterSeq: events.at(-1).seq };
  }
}

describe('history', () => {
  test('holds what was streamed, whatever the chunks, the commits and the page edges', async () => {
    const chunk = fc.record({
      text: fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.constantFrom('\ud83d', '\ude00', '"\n', 'x'.repeat(900)),
      ),
      sessionUpdate: fc.constantFrom(
        'agent_message_chunk',
        'agent_message_chunk',
        'agent_thought_chunk',
      ),
      messageId: fc.constantFrom('a', 'a', 'a', 'b'),
      commits: fc.boolean(),
    });
    let chunks;
    const { client } = await testHub({
      async script(turn) {
        for (const { text, commits, ...rest } of chunks) {
          turn.update({ ...rest, content: { type: 'text', text } });
          if (commits) await new Promise(setImmediate);
        }
      },
    });
    const query = fc.record({
      limit: fc.integer({ min: 1, max: 9 }),
      maxBytes: fc.integer({ min: 1, max: 4000 }),
    });
    const property = fc.asyncProperty(
      fc.array(chunk, { maxLength: 40, size: 'max' }),
      query,
      fc.boolean(),
      fc.nat(),
      async (given, bounds, backwards, pick) => {
        chunks = given;
        const chat = await client.newChat();
        await client.prompt(chat, 'go');
        const whole = await client.events(chat);
        expect(whole.map((it) => it.seq)).toEqual(whole.map((_, index) => index + 1));
        expect(whole.filter((it) => it.dir === 'in').map((it) => it.msg.params.update)).toEqual(
          given.map(({ text, commits: _, ...rest }) => ({
            ...rest,
            content: { type: 'text', text },
          })),
        );
        expect((await walk(client, chat, bounds, backwards)).flat()).toEqual(whole);

        const joined = (await walk(client, chat, { ...bounds, ...JOINED }, backwards)).flat();
        expect(textIn(joined)).toBe(textIn(whole));
        expect(joined.map(firstSeqOf)).toEqual(
          [0, ...joined.slice(0, -1).map((it) => it.seq)].map((seq) => seq + 1),
        );
        const seq = pick % whole.length;
        expect(textIn(await client.events(chat, { afterSeq: seq, ...JOINED }))).toBe(
          textIn(whole.slice(seq)),
        );
        expect(textIn(await client.events(chat, { beforeSeq: seq + 1, ...JOINED }))).toBe(
          textIn(whole.slice(0, seq)),
        );
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test('gives our own client whole replies, where others get chunks', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    await client.request('_acpmux/attach', { sessionId, ...JOINED });
    await client.prompt(sessionId, 'chunks 30000');
    const kinds = ['agent_message_chunk'];
    const ours = await client.request('_acpmux/attach', { sessionId, kinds, limit: 1, ...JOINED });
    expect(ours.events).toHaveLength(1);
    expect(ours.hasMore).toBe(false);
    expect(textIn(ours.events)).toMatch(/^0 1 2 .* 29999 $/);
    expect(textIn(client.all('_statechat/events').flatMap((it) => it.events))).toBe(
      textIn(ours.events),
    );
    expect(await client.request('_acpmux/attach', { sessionId, kinds, limit: 2 })).toMatchObject({
      hasMore: true,
    });
  });

  test('pages are bounded in bytes, and hold at least one record', async () => {
    const { client } = await testHub();
    const chat = await client.newChat();
    await client.prompt(chat, 'chunks 600 10000');
    await client.prompt(chat, `output ${5 * MIB}`);
    for (const page of await walk(client, chat, { maxBytes: 100 * MIB }, false)) {
      if (page.length > 1) expect(JSON.stringify(page).length).toBeLessThanOrEqual(4 * MIB + 2);
      expect(page.length).toBeGreaterThan(0);
    }
  });

  test('one huge record is a stub, and its chat still opens', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    await client.prompt(sessionId, `output ${14.5 * MIB}`);
    const { events } = await connect().request('_acpmux/attach', { sessionId });
    expect(events.find((it) => it.kind === 'tool_call').msg._meta.acpmux.omitted).toMatchObject({
      reason: 'too_large',
    });
    expect(events[0].kind).toBe('created');
  });

  test('finds a rare kind far back in a long chat', async () => {
    const { client } = await testHub({
      script(turn) {
        for (let used = 0; used < 5000; used++)
          turn.update({ sessionUpdate: 'usage_update', used, size: 1 });
      },
    });
    const sessionId = await client.newChat();
    await client.prompt(sessionId, 'go');
    const page = await client.request('_acpmux/attach', {
      sessionId,
      kinds: ['user_message'],
      limit: 1,
    });
    expect(page).toMatchObject({ events: [{ msg: { text: 'go' } }], hasMore: false });
  });

  test('refuses a cursor from the future, and leaves no attachment behind', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    await expect(
      connect().request('_acpmux/attach', { sessionId, afterSeq: 99 }),
    ).rejects.toMatchObject({
      code: -32602,
      message: expect.stringMatching(/^cursor_future/),
    });
    expect((await client.info(sessionId)).attached).toBe(1);
  });

  test('an attach that fails does not undo another that came with it', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    const other = connect();
    await Promise.allSettled(
      [99, 0].map((afterSeq) => other.request('_acpmux/attach', { sessionId, afterSeq })),
    );
    expect((await client.info(sessionId)).attached).toBe(2);
  });

  test('session/load replays prompts and replies once, also in the middle of a turn', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    const turn = client.prompt(sessionId, 'chunks 3000 1000');
    await client.notified('session/update');
    const late = connect();
    await Promise.all([late.request('session/load', { sessionId }), turn]);
    await late.request('_statechat/ping');
    const texts = (of) =>
      of
        .all('session/update')
        .map((it) => it.update.content.text)
        .join('');
    expect(texts(late)).toBe(`chunks 3000 1000${texts(client)}`);
    expect(late.all('session/update')[0]).toMatchObject({
      update: { sessionUpdate: 'user_message_chunk' },
      _meta: { acpmux: { replay: true } },
    });
  });
});

describe('a chat', () => {
  test('is found by id, name or unique prefix', async () => {
    const { client } = await testHub();
    const id = await client.newChat({ name: 'parser' });
    await client.newChat({ name: 'parser-two' });
    for (const key of [id, 'parser', id.slice(0, 12)])
      expect((await client.info(key)).sessionId).toBe(id);
    await expect(client.info('pars')).rejects.toMatchObject({
      code: -32602,
      reason: 'session.ambiguous',
    });
    await expect(client.info(id.slice(0, 3))).rejects.toMatchObject({
      reason: 'session.not_found',
    });
    await expect(client.info('%')).rejects.toMatchObject({
      code: -32002,
      reason: 'session.not_found',
    });
  });

  test('that is numbered is not taken for one whose number begins the same', async () => {
    const { client } = await testHub();
    await client.newChat({ name: 'bot-12' });
    await expect(client.request('session/delete', { sessionId: 'bot-1' })).rejects.toMatchObject({
      reason: 'session.not_found',
    });
  });

  test.each([
    { sessionUpdate: 'available_commands_update', availableCommands: 'LIST' },
    { sessionUpdate: 'config_option_update', configOptions: 'LIST' },
    { sessionUpdate: 'usage_update', _meta: 'LIST' },
  ])('still opens after a huge $sessionUpdate', async (shape) => {
    const list = JSON.stringify([{ name: 'x'.repeat(14_900_000) }]);
    const update = JSON.parse(JSON.stringify(shape).replace('"LIST"', list));
    const script = (turn) => {
      turn.update(update);
      turn.say('y'.repeat(900_000));
    };
    const { client } = await testHub({ script });
    const sessionId = await client.newChat();
    await client.prompt(sessionId, 'go');
    const { events } = await client.request('_acpmux/attach', { sessionId, kinds: ['transcript'] });
    expect(textIn(events)).toHaveLength(900_000);
  });

  test('cannot take the name of another, even at the same moment', async () => {
    const { client } = await testHub();
    const chats = [await client.newChat(), await client.newChat()];
    const renames = await Promise.allSettled(
      chats.map((sessionId) => client.request('_acpmux/rename', { sessionId, newName: 'one' })),
    );
    expect(renames).toMatchObject([
      { value: { name: 'one' } },
      { reason: { reason: 'name.taken' } },
    ]);
    await expect(client.newChat({ name: 'one' })).rejects.toMatchObject({ reason: 'name.taken' });
  });

  test('that is deleted in mid-turn tells its sender and its followers', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    const results = ['hang', 'next'].map((text) => client.prompt(sessionId, text, text));
    await client.accepted('next');
    await client.request('_acpmux/kill', { sessionId, purge: true });
    expect((await Promise.all(results)).map((it) => it._meta.acpmux.status)).toEqual([
      'cancelled',
      'withdrawn',
    ]);
    expect(await client.notified('_acpmux/session_changed')).toMatchObject({
      kind: 'purged',
      sessionId,
    });
    await expect(client.info(sessionId)).rejects.toMatchObject({ code: -32002 });
  });
});
