import { readdirSync } from 'node:fs';
import { join } from 'shlex';
import { describe, expect, it } from 'vitest';
import { birthOf } from '../../src/io/process-tree.js';
import { testCli } from '../support/cli.js';

describe('exec', () => {
  it('runs a harness or a command with no daemon, and keeps no chat', async () => {
    const cli = testCli();
    expect(await cli.run('exec', 'hello')).toEqual({ code: 0, stdout: 'hello\n', stderr: '' });
    expect((await cli.run('exec', '--agent', join(cli.agentArgv), 'hi')).stdout).toBe('hi\n');
    expect(readdirSync(cli.home)).toEqual(['cache', 'config.json']);
  });

  it('takes a model after the harness', async () => {
    const { stdout } = await testCli().run('exec', '-m', 'bot/large', 'settings');
    expect(JSON.parse(stdout).model).toBe('large');
  });

  it('denies what nobody can be asked, and exits with 5', async () => {
    const cli = testCli();
    const { code, stdout, stderr } = await cli.run('exec', 'ask edit');
    expect([code, stdout]).toEqual([5, 'denied\n']);
    expect(stderr).toMatch(/denied: A tool.*--policy/);
    expect(await cli.run('exec', '--policy', 'approve-edits', 'ask edit')).toMatchObject({
      code: 0,
      stdout: 'allowed\n',
    });
    expect((await cli.run('exec', '--policy', 'deny-all', 'ask read')).code).toBe(5);
  });

  it('leaves no process of its agent behind', async () => {
    const pids = JSON.parse((await testCli().run('exec', 'spawn')).stdout);
    expect(pids.map(birthOf)).toEqual([null, null, null, null, null]);
  });

  it('gives up on an agent that never answers', async () => {
    const silent = join([process.execPath, '-e', 'setInterval(() => {}, 1000)']);
    expect((await testCli().run('exec', '--agent', silent, '--timeout', '0.3', 'hi')).code).toBe(3);
  });

  it('says what is wrong with the command that it was given', async () => {
    const cli = testCli();
    expect(await cli.run('exec', '--agent', 'no-such-bot', 'hi')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/"no-such-bot".*not found.*--agent/),
    });
    expect((await cli.run('exec', '--agent', '"open', 'hi')).code).toBe(2);
  });
});

describe('run', () => {
  it('keeps the chat that it starts', async () => {
    const cli = testCli();
    expect(await cli.run('run', '-n', 'kept', 'hello')).toMatchObject({
      code: 0,
      stdout: 'hello\n',
    });
    expect((await cli.run('history', 'kept')).stdout).toBe('> hello\nhello\n');
  });
});
