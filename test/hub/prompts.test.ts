import { describe, expect, test } from 'vitest';
import { Store } from '../../src/io/store/store.js';
import { testHub } from '../support/test-hub.js';
import { textIn } from '../support/wire-client.js';

const ignore = () => {};
const said = (client, text) =>
  client.notified('session/update', (it) => it.update.content?.text === text);

describe('a turn', () => {
  test('is logged in the order that the wire promises', async () => {
    const { client } = await testHub();
    const chat = await client.newChat();
    const { lastSeq } = await client.info(chat);
    const result = await client.prompt(chat, 'hello', 'p');
    const events = await client.events(chat, { afterSeq: lastSeq });
    expect(events.map((it) => it.kind)).toEqual([
      'user_message',
      'turn_started',
      'status',
      'agent_message_chunk',
      'turn_end',
      'turn_result',
      'status',
    ]);
    expect(result).toMatchObject({
      stopReason: 'end_turn',
      _meta: { acpmux: { promptId: 'p', turnSeq: events[1].seq } },
    });
    expect(await client.info(chat)).toMatchObject({
      status: 'ready',
      title: 'hello',
      preview: 'hello',
      turnCount: 1,
      turn: null,
      unread: false,
      lastTurn: { status: 'completed' },
    });
  });

  test('is told to watchers at each step but its chunks', async () => {
    const { client } = await testHub();
    const chat = await client.newChat();
    await client.request('_acpmux/watch');
    await client.prompt(chat, 'chunks 5');
    await client.notified('_acpmux/session_changed', (it) => it.session.status === 'ready');
    expect(client.all('_acpmux/session_changed').map((it) => it.kind)).toEqual([
      'user_message',
      'turn_started',
      'status',
      'turn_result',
      'status',
    ]);
  });

  test('is on disk before it is acknowledged, and marked as sent before the agent has it', async () => {
    let atAgent;
    const { client, hub } = await testHub({
      script: () => {
        atAgent = hub.snapshot();
      },
    });
    const chat = await client.newChat();
    const atAcknowledgement = client.accepted('p').then(() => hub.snapshot());
    await client.prompt(chat, 'hello', 'p');
    expect(new Store(await atAcknowledgement).prompts.entry(1, 'p')).toBeDefined();
    expect(new Store(atAgent).prompts.entry(1, 'p').state).toBe('sent');
  });

  test('passes image and resource blocks to the agent, and logs them without their data', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    const prompt = [
      { type: 'text', text: 'blocks' },
      { type: 'image', data: 'aGVsbG8=', mimeType: 'image/png' },
      { type: 'resource', resource: { uri: 'file:///a.txt', text: 'A' } },
    ];
    await client.request('session/prompt', { sessionId, prompt });
    expect(JSON.parse(textIn(await client.events(sessionId)))).toEqual(prompt);
    expect((await client.record('user_message')).msg.attachments).toEqual([
      { type: 'image', mimeType: 'image/png' },
      { type: 'resource', uri: 'file:///a.txt' },
    ]);
  });

  test('that ends with nobody looking is unread until somebody does', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    await client.request('_acpmux/attach', { sessionId, visible: false });
    await client.prompt(sessionId, 'hello');
    expect((await client.info(sessionId)).unread).toBe(true);
    await connect().request('_acpmux/attach', { sessionId });
    await client.request('session/cancel', { sessionId });
    expect(await client.info(sessionId)).toMatchObject({ unread: false, attached: 2 });
  });
});

describe('a promptId', () => {
  test('runs once however many ask at the same moment, and all get its outcome', async () => {
    const { client, connect, ran } = await testHub();
    const chat = await client.newChat();
    const results = await Promise.all(
      [client, client, connect()].map((it) => it.prompt(chat, 'hello', 'p')),
    );
    expect(ran).toEqual(['hello']);
    expect(results.filter((it) => it._meta.acpmux.duplicate)).toHaveLength(2);
    expect(new Set(results.map((it) => it._meta.acpmux.turnId)).size).toBe(1);
  });

  test('does not run again after a hundred others and a restart, even without resend', async () => {
    const first = await testHub();
    const chat = await first.client.newChat();
    for (let index = 0; index <= 100; index++)
      await first.client.prompt(chat, `say ${index}`, `p${index}`);
    const { client, ran } = await first.crash();
    expect(await client.prompt(chat, 'say 0', 'p0')).toMatchObject({
      stopReason: 'end_turn',
      _meta: { acpmux: { duplicate: true } },
    });
    expect(ran).toHaveLength(101);
  });

  test('whose turn failed repeats the failure', async () => {
    const { client, ran } = await testHub();
    const chat = await client.newChat();
    const failure = {
      reason: 'agent.error',
      message: expect.stringContaining('the model is overloaded'),
    };
    await expect(client.prompt(chat, 'fail', 'p')).rejects.toMatchObject(failure);
    await expect(client.prompt(chat, 'fail', 'p')).rejects.toMatchObject({
      ...failure,
      data: { duplicate: true },
    });
    expect(ran).toEqual(['fail']);
  });

  test('is refused with other content, but not for the order of its keys', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    const send = (annotations) =>
      client.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text: 'a', annotations }],
        _meta: { acpmux: { promptId: 'p' } },
      });
    await send({ priority: 1, audience: ['user'] });
    await expect(send({ audience: ['user'], priority: 1 })).resolves.toBeDefined();
    await expect(client.prompt(sessionId, 'b', 'p')).rejects.toMatchObject({
      reason: 'prompt.conflict',
    });
  });

  test('that an edited copy replaced never runs, and one that landed refuses its copy', async () => {
    const first = await testHub();
    const chat = await first.client.newChat();
    await first.client.prompt(chat, 'edited', 'copy', { replaces: ['original'] });
    const { client, ran } = await first.crash();
    await expect(client.prompt(chat, 'as typed', 'original')).rejects.toMatchObject({
      reason: 'prompt.replaced',
    });
    await expect(
      client.prompt(chat, 'again', 'third', { replaces: ['original', 'copy'] }),
    ).rejects.toMatchObject({ reason: 'prompt.original_landed' });
    expect(ran).toEqual(['edited']);
  });
});

describe('the queue', () => {
  test('runs prompts in the order sent, less those removed', async () => {
    const { client, ran } = await testHub();
    const sessionId = await client.newChat();
    const results = ['wait', 'b', 'c', 'd'].map((text) => client.prompt(sessionId, text, text));
    expect(await client.accepted('d')).toMatchObject({ queued: true, position: 3 });
    expect(
      await client.request('_acpmux/queue_remove', { sessionId, promptId: 'c' }),
    ).toMatchObject({ removed: true });
    expect(
      await client.request('_acpmux/queue_remove', { sessionId, promptId: 'wait' }),
    ).toMatchObject({ removed: false });
    await said(client, 'waiting');
    await client.request('session/cancel', { sessionId });
    const statuses = (await Promise.all(results)).map((it) => it._meta.acpmux.status);
    expect(statuses).toEqual(['cancelled', 'completed', 'withdrawn', 'completed']);
    expect(ran).toEqual(['wait', 'b', 'd']);
  });

  test('refuses a prompt past its bound, and the id stays usable', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    for (let index = 0; index <= 1000; index++)
      client.prompt(sessionId, 'hang', `p${index}`).catch(ignore);
    await expect(client.prompt(sessionId, 'late', 'late')).rejects.toMatchObject({
      reason: 'queue.full',
    });
    await client.request('_acpmux/kill', { sessionId });
    expect((await client.prompt(sessionId, 'late', 'late')).stopReason).toBe('end_turn');
  });
});

describe('after a crash', () => {
  test('the cut turn ends as outcome_unknown, and the queue goes on', async () => {
    const first = await testHub();
    const chat = await first.client.newChat();
    for (const text of ['ask edit', 'next']) first.client.prompt(chat, text, text).catch(ignore);
    await Promise.all([first.client.accepted('next'), first.client.record('permission_request')]);
    const { client, ran } = await first.crash();
    await expect(client.prompt(chat, 'ask edit', 'ask edit')).rejects.toMatchObject({
      reason: 'outcome_unknown',
    });
    await client.prompt(chat, 'next', 'next');
    expect(ran).toEqual(['ask edit', 'next']);
    const results = await client.events(chat, { kinds: ['turn_result', 'permission_decision'] });
    expect(results.map((it) => it.msg)).toMatchObject([
      { outcome: { outcome: 'cancelled' } },
      { status: 'failed', detail: 'outcome_unknown' },
      { status: 'completed' },
    ]);
  });

  test('a prompt that was still waiting for its agent runs', async () => {
    const first = await testHub();
    const chat = await first.client.newChat();
    const slow = await first.crash({ agent: { before: () => new Promise(ignore) } });
    slow.client.prompt(chat, 'hello', 'p').catch(ignore);
    await slow.client.accepted('p');
    const { client, ran } = await slow.crash({ agent: {} });
    expect((await client.prompt(chat, 'hello', 'p')).stopReason).toBe('end_turn');
    expect(ran).toEqual(['hello']);
  });

  test('a resting chat is idle, with no agent', async () => {
    const first = await testHub();
    const chat = await first.client.newChat();
    const { client, requests } = await first.crash();
    expect((await client.info(chat)).status).toBe('idle');
    expect(requests).toEqual([]);
  });

  test('a session/new with the same key still makes one chat', async () => {
    const first = await testHub();
    const create = (client) =>
      client.request('session/new', {
        _meta: { acpmux: { name: 'one' }, statechat: { key: 'k' } },
      });
    const made = await Promise.all([create(first.client), create(first.connect())]);
    const { client } = await first.crash();
    made.push(await create(client));
    expect(new Set(made.map((it) => it.sessionId)).size).toBe(1);
    expect((await client.request('_acpmux/status')).sessions).toBe(1);
  });
});

describe('cancel', () => {
  test('is forced after 10 s, and the next prompt gets a new agent', async () => {
    const { client, clock, requests } = await testHub();
    const sessionId = await client.newChat();
    const result = client.prompt(sessionId, 'hang');
    const next = client.prompt(sessionId, 'next');
    await said(client, 'hanging');
    await client.request('session/cancel', { sessionId });
    await clock.advance(9_999);
    await client.request('session/cancel', { sessionId });
    expect((await client.request('_statechat/diagnose', { sessionId })).waitingFor).toBe(
      'the agent to stop its cancelled turn',
    );
    await clock.advance(1);
    expect((await result).stopReason).toBe('cancelled');
    expect((await next).stopReason).toBe('end_turn');
    expect(requests).toContain('session/resume');
  });

  test('sent right behind its prompt keeps the prompt from the agent', async () => {
    const { client, ran } = await testHub();
    const sessionId = await client.newChat();
    const result = client.prompt(sessionId, 'hang');
    client.rpc.notify('session/cancel', { sessionId });
    expect((await result).stopReason).toBe('cancelled');
    expect(ran).toEqual([]);
  });

  test('ends a turn whose agent is still starting', async () => {
    const first = await testHub();
    const sessionId = await first.client.newChat();
    const { client } = await first.crash({ agent: { before: () => new Promise(ignore) } });
    const result = client.prompt(sessionId, 'hello', 'p');
    await client.accepted('p');
    await client.request('session/cancel', { sessionId });
    expect((await result).stopReason).toBe('cancelled');
  });
});
