import { describe, expect, it } from 'vitest';
import { testCli } from '../support/cli.js';

describe('session', () => {
  it("info says what a chat waits for and since when, with its agent's stray output", async () => {
    const cli = testCli();
    await cli.run('run', '-n', 'a', 'noise');
    await cli.run('send', 'a', 'ask edit', '--no-wait');
    await cli.run('wait', 'a');
    const { stdout } = await cli.run('session', 'info', 'a');
    expect(stdout).toMatch(/^waiting for +an answer to the permission request "A tool"$/m);
    expect(stdout).toMatch(/^since +\d{4}-.* \(\d+s\)$/m);
    expect(stdout).toContain('Welcome to the agent!');
  });

  it('lists and sets the mode, model, options and policy, and they outlast the agent', async () => {
    const cli = testCli();
    await cli.run('new', '-n', 'a');
    expect((await cli.run('session', 'model', 'a')).stdout).toBe(
      '*  small  small\n-  large  large\n',
    );
    await cli.json('session', 'mode', 'a', 'plan');
    await cli.json('session', 'model', 'a', 'large');
    await cli.json('session', 'option', 'a', 'verbose', 'true');
    await cli.json('session', 'policy', 'a', 'approve-all');
    await cli.json('session', 'stop', 'a');
    const { reply } = await cli.json('send', 'a', 'settings');
    expect(JSON.parse(reply)).toEqual({ mode: 'plan', model: 'large', verbose: true });
    expect((await cli.json('send', 'a', 'ask execute')).reply).toBe('allowed');
    for (const bad of [
      ['mode', 'a', 'x'],
      ['option', 'a', 'x'],
      ['option', 'a', 'verbose', 'x'],
      ['policy', 'a', 'x'],
    ]) {
      expect((await cli.run('session', ...bad)).code).toBe(2);
    }
  });

  it('renames, and deletes only a chat that is named in full', async () => {
    const cli = testCli();
    await cli.run('new', '-n', 'old');
    await cli.run('new', '-n', 'work');
    await cli.json('session', 'rename', 'old', 'work-2');
    await cli.json('session', 'rm', 'work');
    expect((await cli.run('session', 'rm', 'work')).code).toBe(4);
    expect((await cli.json('ls')).sessions.map(({ name }) => name)).toEqual(['work-2']);
    expect((await cli.json('ls', '--status', 'running')).sessions).toEqual([]);
  });
});

describe('history and last', () => {
  it('read back across pages', async () => {
    const cli = testCli();
    await cli.run('run', '-n', 'a', 'first');
    const { stdout } = await cli.run('send', 'a', 'chunks 3000 1000');
    expect((await cli.run('last', 'a')).stdout === stdout).toBe(true);
    const lines = (await cli.run('history', 'a', '-n', '3', '--json')).stdout.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line).text.length)).toEqual([5, 16, 3_000_000]);
  });
});

describe('help', () => {
  it('is there for every command', async () => {
    const cli = testCli();
    const { stdout } = await cli.run('--help');
    const verbs = [...stdout.split('Commands:')[1].matchAll(/^ {2}(\w+)/gm)].map(
      ([, verb]) => verb,
    );
    expect(verbs).toContain('send');
    for (const verb of verbs) {
      expect(await cli.run('help', verb)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(`Usage: statechat ${verb}`),
      });
    }
    expect((await cli.run('help', 'send')).stdout).toContain('--prompt-id');
  });
});
