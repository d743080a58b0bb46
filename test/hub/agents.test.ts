import { describe, expect, test } from 'vitest';
import { StatechatError } from '../../src/model/errors.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import { testHub } from '../support/test-hub.js';
import { testScript } from '../support/test-script.js';

const IDLE_MS = 30 * 60_000;

async function settingsOf(client, chat) {
  await client.prompt(chat, 'settings');
  return JSON.parse((await client.info(chat)).preview);
}

const failing = (method, error) => ({
  before(called) {
    if (called === method) throw error;
  },
});

describe('an idle agent', () => {
  test('is stopped, and comes back with its session, mode, model and options', async () => {
    const { client, clock, requests } = await testHub();
    const sessionId = await client.newChat({ model: 'large' });
    await client.request('session/set_mode', { sessionId, modeId: 'plan' });
    await client.request('session/set_config_option', {
      sessionId,
      configId: 'verbose',
      value: true,
    });
    await client.prompt(sessionId, 'hello');
    await clock.advance(IDLE_MS - 1);
    expect((await client.request('_acpmux/status')).liveAgents).toBe(1);
    await clock.advance(1);
    await client.record('status', (msg) => msg.status === 'idle');
    expect((await client.request('_acpmux/status')).liveAgents).toBe(0);

    expect(await settingsOf(client, sessionId)).toEqual({
      mode: 'plan',
      model: 'large',
      verbose: true,
    });
    expect(requests.filter((it) => it === 'session/new')).toHaveLength(1);
    expect(await client.info(sessionId)).toMatchObject({ currentModeId: 'plan', model: 'large' });
  });

  test('is kept for a prompt that comes at its last moment', async () => {
    let beforeCommit = async () => {};
    const defer = (commit) => void beforeCommit().then(() => setImmediate(commit));
    const { client, clock } = await testHub({ defer });
    const sessionId = await client.newChat();
    await clock.advance(IDLE_MS - 1);
    beforeCommit = () => clock.advance(1);
    expect((await client.prompt(sessionId, 'hello')).stopReason).toBe('end_turn');
  });

  test('is not started for a change of settings, which is checked and kept for the next', async () => {
    const first = await testHub();
    const sessionId = await first.client.newChat();
    const { client, requests } = await first.crash();
    await client.request('session/set_model', { sessionId, modelId: 'large' });
    await expect(client.request('session/set_mode', { sessionId, modeId: 'wild' })).rejects.toThrow(
      'It offers: auto, ask, plan',
    );
    expect(requests).toEqual([]);
    expect((await settingsOf(client, sessionId)).model).toBe('large');
  });
});

test('a change of settings on a running chat leaves it with one log', async () => {
  const { client } = await testHub();
  const sessionId = await client.newChat();
  await client.request('session/set_mode', { sessionId, modeId: 'plan' });
  await client.request('_acpmux/set_policy', { sessionId, policy: 'approve-all' });
  await client.prompt(sessionId, 'ask edit');
  expect(await client.info(sessionId)).toMatchObject({ preview: 'allowed', currentModeId: 'plan' });
});

describe('a harness with an asking mode', () => {
  const config = { harnesses: { bot: { mode: 'ask' } } };

  test('is put in it before every first prompt', async () => {
    const first = await testHub({ config });
    const chat = await first.client.newChat();
    expect((await settingsOf(first.client, chat)).mode).toBe('ask');
    const { client } = await first.crash();
    expect((await settingsOf(client, chat)).mode).toBe('ask');
  });

  test('gets no prompt if it refuses that mode', async () => {
    const first = await testHub({ config });
    const chat = await first.client.newChat();
    const { client, ran } = await first.crash({
      agent: failing('session/set_mode', new Error('no')),
    });
    await expect(client.prompt(chat, 'hello')).rejects.toThrow('failed session/set_mode');
    expect(ran).toEqual([]);
  });

  test('falls back to it, and says so, when the chosen mode cannot be restored', async () => {
    const first = await testHub({ config });
    const sessionId = await first.client.newChat();
    await first.client.request('session/set_mode', { sessionId, modeId: 'plan' });
    const before = (_method, params) => {
      if (params.modeId === 'plan') throw new Error('plans are over');
    };
    const { client } = await first.crash({ agent: { before } });
    expect((await settingsOf(client, sessionId)).mode).toBe('ask');
    expect((await client.record('hub_notice')).msg.text).toContain(
      'mode plan could not be restored',
    );
  });
});

describe('a restarted chat', () => {
  async function restarted(agent) {
    const first = await testHub();
    const chat = await first.client.newChat();
    await first.client.prompt(chat, 'remember this');
    return { chat, ...(await first.crash({ agent })) };
  }
  const notices = async (client, chat) =>
    (await client.events(chat, { kinds: ['hub_notice'] })).map((it) => it.msg);

  test('loads its session if the agent cannot resume', async () => {
    const { client, chat, requests } = await restarted({ restores: 'load' });
    await client.prompt(chat, 'hello');
    expect(requests).toEqual(['initialize', 'session/load', 'session/prompt']);
    expect(await notices(client, chat)).toEqual([]);
  });

  test.each([
    ['cannot restore sessions', { restores: false }],
    [
      'no longer has the session',
      failing('session/resume', new StatechatError('x', 'Not found', { code: -32002 })),
    ],
  ])('says that its context was lost if the agent %s', async (_, agent) => {
    const { client, chat } = await restarted(agent);
    await client.prompt(chat, 'hello');
    expect(await notices(client, chat)).toMatchObject([{ reason: 'context_lost' }]);
  });

  test('keeps its session for later if the agent only wants a login', async () => {
    const { client, chat, requests } = await restarted(
      failing('session/resume', new StatechatError('x', 'Authentication required')),
    );
    await expect(client.prompt(chat, 'hello')).rejects.toMatchObject({
      reason: 'agent.login_required',
    });
    expect(requests).not.toContain('session/new');
  });
});

describe('an agent that', () => {
  test('dies fails its own turn and no other chat, and is replaced', async () => {
    const { client } = await testHub();
    const [one, two] = [await client.newChat(), await client.newChat()];
    await expect(client.prompt(one, 'die')).rejects.toMatchObject({ reason: 'agent.exited' });
    expect((await client.info(one)).status).toBe('disconnected');
    expect((await client.info(two)).status).toBe('ready');
    expect((await client.prompt(one, 'hello')).stopReason).toBe('end_turn');
  });

  test('answers with an error that is bare text fails its turn', async () => {
    const bot = (channel) => {
      const send = (frame) => channel.send(frame.replace(/"error":\{.*/, '"error":"overloaded"}'));
      scriptedAgent(testScript)({ send, listen: (listener) => channel.listen(listener) });
    };
    const { client } = await testHub({ agents: { bot } });
    await expect(client.prompt(await client.newChat(), 'fail')).rejects.toThrow('overloaded');
  });

  test('never answers is given up on after a minute, and leaves no chat', async () => {
    let asked;
    const hung = new Promise((resolve) => {
      asked = resolve;
    });
    const { client, clock } = await testHub({
      agent: { before: () => new Promise(() => asked()) },
    });
    const created = expect(client.newChat()).rejects.toMatchObject({
      reason: 'agent.timeout',
      message: expect.stringContaining('initialize'),
    });
    await hung;
    await clock.advance(60_000);
    await created;
    expect(await client.request('_acpmux/status')).toMatchObject({ sessions: 0, liveAgents: 0 });
  });

  test('reports a failure only in its status, as Codex does, fails that turn alone', async () => {
    const script = (turn) => {
      if (turn.text === 'hello') return;
      const _meta = { codex: { threadStatus: { type: 'systemError' } } };
      turn.update({ sessionUpdate: 'session_info_update', _meta });
    };
    const { client } = await testHub({ script });
    const chat = await client.newChat();
    await expect(client.prompt(chat, 'break')).rejects.toMatchObject({ reason: 'agent.error' });
    expect((await client.prompt(chat, 'hello')).stopReason).toBe('end_turn');
  });

  test('does not know the model asked for makes no chat', async () => {
    const { client } = await testHub();
    await expect(client.newChat({ model: 'huge' })).rejects.toThrow('The models are small, large');
    expect((await client.request('_acpmux/status')).sessions).toBe(0);
  });
});

describe('permissions', () => {
  test.each([
    ['approve-reads', 'search', 'allowed'],
    ['approve-edits', 'edit', 'allowed'],
    ['approve-edits', 'read', 'allowed'],
    ['approve-all', 'execute', 'allowed'],
    ['deny-all', 'read', 'denied'],
  ])('%s answers a %s itself: %s', async (policy, kind, answer) => {
    const { client } = await testHub();
    const chat = await client.newChat({ policy });
    await client.prompt(chat, `ask ${kind}`);
    expect((await client.info(chat)).preview).toBe(answer);
    expect((await client.record('permission_auto')).msg.policy).toBe(policy);
    expect(client.all('_acpmux/event').map((it) => it.msg.status)).not.toContain('waiting');
  });

  test.each([
    [undefined, 'read'],
    ['approve-reads', 'edit'],
    ['approve-edits', 'execute'],
    ['approve-edits', 'delete'],
  ])('under the policy %s, a %s waits for a person', async (policy, kind) => {
    const { client } = await testHub();
    const sessionId = await client.newChat({ policy });
    const result = client.prompt(sessionId, `ask ${kind}`);
    await client.notified('_acpmux/permission_pending');
    expect(await client.info(sessionId)).toMatchObject({
      status: 'waiting',
      pendingPermissions: 1,
    });
    await client.request('session/cancel', { sessionId });
    await result;
    expect(await client.info(sessionId)).toMatchObject({ preview: 'cancelled', pending: [] });
  });

  test('a request outlives its client, the first answer wins, and a stale one is refused', async () => {
    const { client, connect } = await testHub();
    const sessionId = await client.newChat();
    client.prompt(sessionId, 'ask edit', 'p').catch(() => {});
    await client.notified('_acpmux/permission_pending');
    client.rpc.close();

    const reloaded = connect();
    const [{ permissionId }] = (await reloaded.request('_acpmux/attach', { sessionId })).session
      .pending;
    const answer = (optionId) =>
      reloaded.request('_acpmux/permission_respond', { sessionId, permissionId, optionId });
    await expect(answer('maybe')).rejects.toMatchObject({ code: -32602 });
    const answers = await Promise.allSettled([answer('deny'), answer('allow')]);
    expect(answers).toMatchObject([{ status: 'fulfilled' }, { reason: { code: -32002 } }]);
    await reloaded.prompt(sessionId, 'ask edit', 'p');
    expect((await reloaded.info(sessionId)).preview).toBe('denied');
  });

  test('a request that its agent takes back is no longer shown, and the others stay', async () => {
    let agent;
    const bot = (channel) => {
      agent = channel;
      scriptedAgent((turn) =>
        Promise.all(
          ['first', 'second'].map((toolCallId) => turn.ask({ toolCallId }).then(turn.say)),
        ),
      )(channel);
    };
    const { client } = await testHub({ agents: { bot } });
    const sessionId = await client.newChat();
    const turn = client.prompt(sessionId, 'go');
    const { msg: second } = await client.record(
      'permission_request',
      (it) => it.request.toolCall.toolCallId === 'second',
    );
    agent.send(JSON.stringify({ method: '$/cancel_request', params: { requestId: 1 } }));
    await client.notified('session/update', (it) => it.update.content?.text === 'cancelled');
    const { permissionId } = second;
    expect(await client.info(sessionId)).toMatchObject({
      status: 'waiting',
      pending: [{ permissionId }],
    });

    await client.request('_acpmux/permission_respond', {
      sessionId,
      permissionId,
      optionId: 'allow',
    });
    await turn;
    expect(await client.info(sessionId)).toMatchObject({
      status: 'ready',
      preview: 'cancelledallowed',
    });
  });

  test('a new policy answers the request that is waiting', async () => {
    const { client } = await testHub();
    const sessionId = await client.newChat();
    const result = client.prompt(sessionId, 'ask edit');
    await client.notified('_acpmux/permission_pending');
    await client.request('_acpmux/set_policy', { sessionId, policy: 'approve-edits' });
    await result;
    expect(await client.info(sessionId)).toMatchObject({ preview: 'allowed', status: 'ready' });
  });

  test('a request that names only its call is judged by the kind of that call', async () => {
    const script = async (turn) => {
      turn.update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Read it', kind: 'read' });
      turn.say(await turn.ask({ toolCallId: 't' }));
    };
    const { client } = await testHub({ script });
    const chat = await client.newChat({ policy: 'approve-reads' });
    await client.prompt(chat, 'go');
    expect((await client.info(chat)).preview).toBe('allowed');
  });
});
