import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { join as commandLine } from 'shlex';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { acpClient } from '../support/acp-client.js';
import { CLI, testCli } from '../support/cli.js';
import { agentEnv, CODEX_OFFLINE } from './agent-homes.js';
import { startMockModel } from './mock-model.js';

let model;
beforeAll(async () => {
  model = await startMockModel();
});
afterAll(() => model.stop());

const personWith = (harness) =>
  testCli({ config: { defaultHarness: harness }, envIn: (home) => agentEnv(home, model.url) });

describe.each([
  ['claude', 'sonnet'],
  ['codex', 'gpt-6.2-sol'],
  ['gemini', 'gemini-3.8-flash'],
  ['opencode', 'mock/large'],
])('%s', (harness, otherModel) => {
  const person = () => personWith(harness);

  async function withChat(...flags) {
    const cli = person();
    await cli.json('new', '-n', 'a', ...flags);
    /** Has the agent try to make a file, and answers its request. */
    const touch = async (verdict, name) => {
      const file = join(cli.cwd, name);
      const sender = cli.start('send', 'a', `[[touch ${file}]]`);
      await sender.shows(`touch ${file}\nAnswer with`, 'stderr');
      expect(existsSync(file)).toBe(false);
      await cli.json('session', verdict, 'a');
      return { code: (await sender.ended).code, made: existsSync(file) };
    };
    return { ...cli, touch };
  }

  it('streams a reply, which Ctrl-C cancels, and then takes another prompt', async () => {
    const cli = await withChat();
    const sender = cli.start('send', 'a', '[[ramble]]');
    await sender.shows('Step 0. Step 1. Step 2. Step 3.');
    expect((await cli.json('session', 'info', 'a')).status).toBe('running');
    const { agentPid } = (await cli.json('session', 'info', 'a')).diagnosis;
    sender.child.kill('SIGINT');
    expect((await sender.ended).code).toBe(130);
    expect(await cli.json('session', 'info', 'a')).toMatchObject({
      lastTurn: { status: 'cancelled' },
      diagnosis: { agentPid },
    });
    expect(await cli.run('send', 'a', '[[say Hello there.]]')).toMatchObject({
      code: 0,
      stdout: 'Hello there.\n',
    });
  });

  it('runs a command that is allowed, and not one that is denied, also after a restart', async () => {
    const cli = await withChat();
    expect(await cli.touch('allow', 'allowed')).toEqual({ code: 0, made: true });
    expect(await cli.touch('deny', 'denied')).toEqual({ code: 5, made: false });
    await cli.json('daemon', 'stop');
    expect(await cli.touch('deny', 'denied-again')).toEqual({ code: 5, made: false });
  });

  it('edits unasked under approve-edits, but still asks to run a command', async () => {
    const cli = await withChat('--policy', 'approve-edits');
    const file = join(cli.cwd, 'notes.txt');
    expect(await cli.json('send', 'a', `[[edit ${file}]]`)).toMatchObject({
      permissions: { asked: 1, denied: 0 },
    });
    expect(readFileSync(file, 'utf8')).toBe('edited\n');
    expect(await cli.touch('deny', 'denied')).toEqual({ code: 5, made: false });
  });

  it('goes on with its context and its model after the daemon is killed in mid-turn', async () => {
    const cli = await withChat();
    await cli.json('session', 'model', 'a', otherModel);
    await cli.json('send', 'a', '[[say marmalade]]');
    const cut = cli.start('--json', 'send', 'a', '[[ramble]]');
    await cli.json('wait', 'a', '--until', 'running');
    const { agentPid } = (await cli.json('session', 'info', 'a')).diagnosis;
    await cli.killDaemon();
    expect(JSON.parse((await cut.ended).stderr).error.detail).toBe('outcome_unknown');
    expect((await cli.json('send', 'a', '[[recall]]')).reply).toBe('I was told: marmalade');
    expect((await cli.json('session', 'model', 'a')).current).toBe(otherModel);
    expect(() => process.kill(agentPid, 0)).toThrow('ESRCH');
  });

  it('under exec is denied an edit and a command, since nobody can be asked', async () => {
    const cli = person();
    for (const verb of ['touch', 'edit']) {
      const file = join(cli.cwd, verb);
      expect((await cli.run('exec', `[[${verb} ${file}]]`)).code).toBe(5);
      expect(existsSync(file)).toBe(false);
    }
  });

  it("holds a chat with the ACP SDK's client through `statechat acp`, all of it valid ACP", async () => {
    const cli = person();
    const acp = await acpClient(cli);
    const sessionId = await acp.open();
    await acp.prompt(sessionId, '[[say Hello there.]]');
    expect(await acp.said()).toBe('Hello there.');
    await acp.prompt(sessionId, `[[edit ${join(cli.cwd, 'a')}]]`);
    expect(await acp.said()).toBe('Finished.');
    expect(existsSync(join(cli.cwd, 'a'))).toBe(true);
    await acp.agent.request('session/load', { sessionId, cwd: cli.cwd, mcpServers: [] });
    expect(await acp.said()).toBe('Hello there.Finished.');
  });

  it('holds a chat with acpx through `statechat acp`', async () => {
    const { env, cwd } = person();
    const agent = commandLine([process.execPath, CLI, 'acp']);
    const argv = ['--agent', agent, '--format', 'quiet', '--approve-all'];
    const acpx = async (...args) => {
      const running = promisify(execFile)('acpx', [...argv, ...args], { env, cwd });
      running.child.stdin.end();
      return (await running).stdout;
    };
    await acpx('sessions', 'new');
    onTestFinished(() => acpx('sessions', 'close'));
    expect(await acpx('prompt', '[[say marmalade]]')).toBe('marmalade\n');
    await acpx('prompt', `[[touch ${join(cwd, 'a')}]]`);
    expect(existsSync(join(cwd, 'a'))).toBe(true);
    expect(await acpx('prompt', '[[recall]]')).toBe('I was told: marmalade\n');
  });
});

describe('logins', () => {
  const KEYS = { claude: 'ANTHROPIC_API_KEY', codex: 'MOCK_API_KEY', gemini: 'GEMINI_API_KEY' };

  it.each(['claude', 'codex'])('doctor finds %s ready, or lacking a login', async (harness) => {
    const cli = personWith(harness);
    expect(await cli.run('doctor', harness)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('; logged in'),
    });
    delete cli.env[KEYS[harness]];
    expect(await cli.run('doctor', harness)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/not logged in\. Run/),
    });
  });

  it.each(['gemini', 'opencode'])('doctor says that %s does not report one', async (harness) => {
    expect(await personWith(harness).run('doctor', harness)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('does not report its login'),
    });
  });

  it.each(Object.keys(KEYS))('%s fails a prompt without one, and says so', async (harness) => {
    const cli = personWith(harness);
    delete cli.env[KEYS[harness]];
    // With a provider of its own, Codex gives the error as a reply and calls the turn complete.
    expect((await cli.run('exec', '[[say hello]]')).code).toBe(1);
    writeFileSync(join(cli.env.CODEX_HOME, 'config.toml'), CODEX_OFFLINE);
    const { code, stderr } = await cli.run('--json', 'exec', '[[say hello]]');
    expect([code, JSON.parse(stderr || '{}').error?.detail]).toEqual([1, 'agent.login_required']);
  });
});
