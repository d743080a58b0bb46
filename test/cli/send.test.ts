import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { testCli } from '../support/cli.js';

async function withChat(...flags) {
  const cli = testCli();
  expect(await cli.run('new', '-n', 'a', ...flags)).toEqual({ code: 0, stdout: 'a\n', stderr: '' });
  const ran = () => readFileSync(cli.ranFile, 'utf8').split('\n').filter(Boolean);
  const busy = async () => {
    const sender = cli.start('send', 'a', 'wait');
    await sender.shows('waiting');
    return sender;
  };
  return { ...cli, ran, busy };
}

describe('send', () => {
  it('prints the reply alone, from words or from standard input', async () => {
    const cli = await withChat();
    expect(await cli.run('send', 'a', 'two', 'words')).toEqual({
      code: 0,
      stdout: 'two words\n',
      stderr: '',
    });
    expect((await cli.pipe('\ufeffnaïve\r\n😀\n', 'send', 'a', '-')).stdout).toBe('naïve\n😀\n');
  });

  it('delivers a long reply whole and in order', async () => {
    const cli = await withChat();
    const expected = Array.from({ length: 20_000 }, (_, index) => `${index} `.padEnd(400, '.'));
    const { stdout } = await cli.run('send', 'a', 'chunks 20000 400');
    expect(stdout === `${expected.join('')}\n`).toBe(true);
  });

  it('keeps control sequences from the terminal, and gives them exactly as JSON', async () => {
    const cli = await withChat();
    const text = '\x1b[31mred\x1b]52;c;aGk=\x07\x9b2J\u202eend';
    expect((await cli.run('send', 'a', text)).stdout).toBe('red␛]52;c;aGk=␇\ufffd2J\ufffdend\n');
    const { stdout } = await cli.run('send', 'a', text, '--json');
    expect(stdout).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(stdout)).toMatchObject({ name: 'a', status: 'completed', reply: text });
  });

  it('runs a prompt id once, and repeats its reply', async () => {
    const cli = await withChat();
    for (const _ of [1, 2]) {
      expect((await cli.run('send', 'a', 'once', '--prompt-id', 'p')).stdout).toBe('once\n');
    }
    expect((await cli.run('send', 'a', 'other', '--prompt-id', 'p')).code).not.toBe(0);
    expect(cli.ran()).toEqual(['once']);
  });

  it('with --no-wait returns once the prompt is stored, and wait and last give its reply', async () => {
    const cli = await withChat();
    const sender = await cli.busy();
    expect(await cli.json('send', 'a', 'later', '--no-wait')).toMatchObject({ queued: true });
    expect((await cli.run('wait', 'a', '--timeout', '0.1')).code).toBe(3);
    await cli.run('session', 'cancel', 'a');
    expect(await sender.ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cancelled'),
    });
    expect((await cli.run('wait', 'a')).stdout).toBe('a  ready\n');
    expect((await cli.run('last', 'a')).stdout).toBe('later\n');
  });

  it('cancels its turn on Ctrl-C', async () => {
    const cli = await withChat();
    const sender = await cli.busy();
    sender.child.kill('SIGINT');
    expect((await sender.ended).code).toBe(130);
    expect((await cli.json('session', 'info', 'a')).lastTurn.status).toBe('cancelled');
  });

  it("withdraws a queued prompt on Ctrl-C or a timeout, and leaves another's turn running", async () => {
    const cli = await withChat();
    await cli.busy();
    const second = cli.start('send', 'a', 'never');
    await second.shows('Queued', 'stderr');
    second.child.kill('SIGINT');
    expect((await second.ended).code).toBe(130);
    expect((await cli.run('send', 'a', 'nor this', '--timeout', '0.5')).code).toBe(3);
    expect(await cli.json('session', 'info', 'a')).toMatchObject({ status: 'running', queue: [] });
  });

  it('is quiet when its reader goes away, and lets the turn finish', async () => {
    const cli = await withChat();
    const sender = cli.start('send', 'a', 'chunks 50000 100');
    await sender.shows('0 ');
    sender.child.stdout.destroy();
    expect(await sender.ended).toMatchObject({ code: 0, stderr: '' });
    expect((await cli.json('wait', 'a')).resolved[0].lastTurn.status).toBe('completed');
  });

  it('rides out a killed daemon while queued, and says that a cut turn has no known outcome', async () => {
    const cli = await withChat();
    const cut = await cli.busy();
    const queued = cli.start('send', 'a', 'survivor');
    await queued.shows('Queued', 'stderr');
    await cli.killDaemon();
    expect(await queued.ended).toMatchObject({ code: 0, stdout: 'survivor\n' });
    expect(await cut.ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not run again'),
    });
    expect(cli.ran()).toEqual(['wait', 'survivor']);
  });

  it.each([
    ['allow', 0, 'allowed\n'],
    ['deny', 5, 'denied\n'],
  ])(
    'says how to answer a request, and goes on after `session %s`',
    async (verdict, code, stdout) => {
      const cli = await withChat();
      const sender = cli.start('send', 'a', 'ask execute');
      await sender.shows('statechat session allow a', 'stderr');
      expect((await cli.run('wait')).stdout).toBe('a  permission\n');
      const [{ permissionId }] = (await cli.json('pending')).pending;
      expect((await cli.run('session', verdict, 'a', '--id', 'stale')).code).toBe(1);
      expect((await cli.run('session', verdict, 'a', '--id', permissionId)).stdout).toContain(
        'A tool',
      );
      expect(await sender.ended).toMatchObject({ code, stdout });
    },
  );

  it('says once why a turn failed, and how to send text that begins with a dash', async () => {
    const cli = await withChat();
    expect((await cli.run('send', 'a', 'fail')).stderr.match(/overloaded/g)).toHaveLength(1);
    expect((await cli.run('send', 'a', '- a list')).stderr).toContain('put -- before it');
    expect((await cli.run('send', 'a', '--', '- a list')).stdout).toBe('- a list\n');
  });

  it('names the cause of each failure, and exits with its code', async () => {
    const cli = await withChat();
    const failure = async (input, ...args) => {
      const { code, stdout, stderr } = await cli.pipe(input, '--json', ...args);
      const { error } = JSON.parse(stderr);
      expect([stdout, error.code]).toEqual(['', code]);
      return `${code} ${error.detail}: ${error.message}`;
    };
    expect(await failure('', 'send', 'nobody', 'hi')).toMatch(/^4 session.not_found/);
    expect(await failure('', 'send', 'a')).toMatch(/^2 usage: missing required argument/);
    expect(await failure(' \n', 'send', 'a', '-')).toMatch(/^2 usage: The prompt is empty/);
    expect(await failure(Buffer.of(0xff, 0xfe), 'send', 'a', '-')).toMatch(/^2 .*not UTF-8/);
    expect(await failure('x'.repeat(16 << 20), 'send', 'a', '-')).toMatch(/^2 .*over the limit/);
    expect(await failure('', 'send', 'a', 'hi', '--timeout', 'soon')).toMatch(/^2 .*Give seconds/);
    expect(await failure('', 'send', 'a', 'fail')).toMatch(/^1 .*overloaded/);
    expect(await failure('', 'send', 'a', 'exit')).toMatch(/^1 agent.exited.*out of memory/s);
    expect(await failure('', 'new', '-n', 'a')).toMatch(/^2 name.taken/);
    expect(await failure('', 'new', '--cwd', 'nowhere')).toMatch(/^2 cwd.missing.*nowhere/);
    expect(await failure('', 'new', '-m', 'nobot')).toMatch(/^2 harness.unknown.*demo/);
    expect(await failure('', 'new', '-m', 'codex')).toMatch(/^1 harness.missing.*npm install/);
    expect((await cli.run('send', 'a', 'still here')).stdout).toBe('still here\n');
  });
});
