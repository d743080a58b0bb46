import { spawn } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/io/store/store.js';
import { SimulatedClock } from '../../src/testing/index.js';
import { tempDir } from '../support/temp-dir.js';
import { daemonProcess, isAlive, ranIn, testDaemon, testHome } from '../support/test-daemon.js';

/** The agent and four children: plain, detached, with no environment, and both of those. */
async function family(client, chat) {
  await client.prompt(chat, 'spawn');
  const pids = JSON.parse((await client.info(chat)).preview);
  expect(pids.filter(isAlive)).toHaveLength(5);
  onTestFinished(() => {
    for (const pid of pids.filter(isAlive)) process.kill(pid, 'SIGKILL');
  });
  return pids;
}

describe('no agent or grandchild outlives', () => {
  test.each([
    ['a stop', (client, sessionId) => client.request('_acpmux/kill', { sessionId })],
    ['its chat', (client, sessionId) => client.request('_acpmux/kill', { sessionId, purge: true })],
    ['the daemon', (_client, _sessionId, daemon) => daemon.close()],
  ])('%s', async (_, end) => {
    const { client, daemon } = await testDaemon();
    const chat = await client.newChat();
    const pids = await family(client, chat);
    await end(client, chat, daemon);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('its own crash', async () => {
    const { client } = await testDaemon();
    const chat = await client.newChat();
    const [agent, ...children] = await family(client, chat);
    process.kill(agent, 'SIGKILL');
    await client.record('status', (msg) => msg.status === 'disconnected');
    // The last left the agent's group and dropped its marker, so nothing ties it to a dead agent.
    expect(children.slice(0, 3).filter(isAlive)).toEqual([]);
  });

  test('a stop that it ignores', async () => {
    const clock = new SimulatedClock();
    const { client } = await testDaemon(testHome(), { clock });
    const sessionId = await client.newChat();
    await client.prompt(sessionId, 'stubborn');
    const { agentPid } = await client.request('_statechat/diagnose', { sessionId });
    const stopped = client.request('_acpmux/kill', { sessionId });
    await client.record('status', (msg) => msg.status === 'closed');
    await clock.advance(3000);
    await stopped;
    expect(isAlive(agentPid)).toBe(false);
  });

  test('a SIGKILL of the daemon past its next start, where the chat goes on', async () => {
    const home = testHome();
    const first = await daemonProcess(home);
    const [chat, other] = [await first.client.newChat(), await first.client.newChat()];
    const pids = await family(first.client, chat);
    await first.client.prompt(chat, 'stubborn');
    for (const text of ['hang', 'next']) first.client.prompt(other, text, text).catch(() => {});
    await first.client.accepted('next');
    await first.client.notified('session/update', (it) => it.update.content.text === 'hanging');
    await first.stop('SIGKILL');
    expect(pids.filter(isAlive)).toHaveLength(5);

    const { client } = await daemonProcess(home);
    expect(pids.filter(isAlive)).toEqual([]);
    await expect(client.prompt(other, 'hang', 'hang')).rejects.toMatchObject({
      reason: 'outcome_unknown',
    });
    await client.prompt(other, 'next', 'next');
    expect(ranIn(home)).toEqual(['spawn', 'stubborn', 'hang', 'next']);
  });
});

test("a process that has only been given an old agent's pid is left alone", async () => {
  const home = testHome();
  const stranger = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { detached: true });
  onTestFinished(() => stranger.kill());
  const store = new Store(join(home, 'statechat.db'));
  store.noteAgent({ marker: crypto.randomUUID(), birth: `another-boot/${stranger.pid}/1` });
  store.close();
  await testDaemon(home);
  expect(isAlive(stranger.pid)).toBe(true);
});

describe('an agent that', () => {
  test('dies is reported with its exit code and last words', async () => {
    const { client } = await testDaemon();
    const sessionId = await client.newChat();
    await expect(client.prompt(sessionId, 'exit')).rejects.toThrow(
      /exited with code 3[\s\S]*out of memory/,
    );
    expect((await client.request('_statechat/diagnose', { sessionId })).stderr).toEqual([
      'out of memory',
    ]);
  });

  test('prints noise goes on, and the noise is kept for diagnosis', async () => {
    const { client } = await testDaemon();
    const sessionId = await client.newChat();
    await client.prompt(sessionId, 'noise');
    expect((await client.info(sessionId)).preview).toBe('after the noise');
    expect((await client.request('_statechat/diagnose', { sessionId })).stderr[0]).toContain(
      'Welcome to the agent!',
    );
  });

  test.each([
    ['endless', 'message.too_large', 'after the line'],
    ['deep', 'message.malformed', 'after the depths'],
  ])(
    'writes one %s line loses that line alone, visibly, under a memory cap',
    async (prompt, reason, reply) => {
      const { client } = await daemonProcess(testHome(), {
        nodeFlags: ['--max-old-space-size=96'],
      });
      const chat = await client.newChat();
      await client.prompt(chat, prompt);
      expect((await client.record('unsupported')).msg.reason).toBe(reason);
      expect((await client.info(chat)).preview).toBe(reply);
    },
  );

  test.each([
    ['claude', 'npm install -g @agentclientprotocol/claude-agent-acp'],
    ['codex', 'npm install -g @agentclientprotocol/codex-acp'],
    ['gemini', 'npm install -g @google/gemini-cli'],
    ['opencode', 'npm install -g opencode-ai'],
  ])('is not installed, %s, says how to install it', async (harness, command) => {
    const { client } = await testDaemon(
      testHome({ harnesses: { [harness]: { env: { PATH: tempDir() } } } }),
    );
    await expect(client.newChat({ harness })).rejects.toMatchObject({
      reason: 'harness.missing',
      message: expect.stringContaining(command),
    });
    expect((await client.request('_acpmux/status')).sessions).toBe(0);
  });

  test('is not an ACP agent at all is quoted', async () => {
    const { client } = await testDaemon(
      testHome({ harnesses: { tool: { argv: [process.execPath, '-p', '"usage: tool FILE"'] } } }),
    );
    await expect(client.newChat({ harness: 'tool' })).rejects.toThrow(
      /exited with code 0[\s\S]*usage: tool FILE/,
    );
  });
});

describe("a chat's folder", () => {
  test('must exist and be absolute', async () => {
    const { client, home } = await testDaemon();
    await expect(client.newChat({}, { cwd: join(home, 'gone') })).rejects.toMatchObject({
      reason: 'cwd.missing',
    });
    await expect(client.newChat({}, { cwd: join(home, 'config.json', 'x') })).rejects.toMatchObject(
      { reason: 'cwd.missing' },
    );
    await expect(client.newChat({}, { cwd: 'src' })).rejects.toMatchObject({
      reason: 'cwd.relative',
    });
  });

  test('that goes missing fails the prompt by name, and the chat goes on when it is back', async () => {
    const { client, home } = await testDaemon();
    const cwd = join(home, 'project');
    mkdirSync(cwd);
    const sessionId = await client.newChat({}, { cwd });
    await client.request('_acpmux/kill', { sessionId });
    rmSync(cwd, { recursive: true });
    await expect(client.prompt(sessionId, 'hello')).rejects.toThrow(cwd);
    mkdirSync(cwd);
    expect((await client.prompt(sessionId, 'hello')).stopReason).toBe('end_turn');
  });
});

test('a config that goes bad stops new chats by name, and no existing one', async () => {
  const { client, home } = await testDaemon();
  const sessionId = await client.newChat();
  await client.request('_acpmux/kill', { sessionId });
  writeFileSync(join(home, 'config.json'), '{\n  "harnesses": oops\n}');
  await expect(client.newChat()).rejects.toThrow(/config\.json.*line 2/);
  expect((await client.prompt(sessionId, 'hello')).stopReason).toBe('end_turn');
});

test('the demo agent says what it is, thinks, streams, and asks before its tool', async () => {
  const { client } = await testDaemon();
  const sessionId = await client.newChat({ harness: 'demo' });
  const result = client.prompt(sessionId, 'one two three');
  const { permissionId } = await client.notified('_acpmux/permission_pending');
  await client.request('_acpmux/permission_respond', {
    sessionId,
    permissionId,
    optionId: 'allow',
  });
  await result;
  const updates = client.all('session/update').map((it) => it.update);
  expect(new Set(updates.map((it) => it.sessionUpdate))).toEqual(
    new Set(['agent_thought_chunk', 'agent_message_chunk', 'tool_call', 'tool_call_update']),
  );
  expect(updates.map((it) => it.content?.text ?? '').join('')).toMatch(
    /a script, not a model[\s\S]*counted 3 words/,
  );
});
