import { getEventListeners } from 'node:events';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startDetached } from '../../src/cli/daemon/start.js';
import { createEngine } from '../../src/index.js';
import { homeAt } from '../../src/io/home.js';
import { CLI, startProgram, testCli } from '../support/cli.js';
import { testHome } from '../support/test-daemon.js';

describe('a daemon whose socket is deleted', () => {
  it('puts it back, and its turns go on', async () => {
    const cli = testCli();
    const turn = cli.start('run', '-n', 'a', 'ask edit');
    await turn.shows('session allow', 'stderr');
    const { pid } = await cli.json('daemon', 'status');
    for (const _ of ['once', 'twice']) {
      rmSync(join(cli.home, 'statechat.sock'));
      expect(await cli.run('ls')).toMatchObject({ code: 0, stderr: '' });
    }
    await cli.run('session', 'allow', 'a');
    expect((await turn.ended).stdout).toBe('allowed\n');
    rmSync(join(cli.home, 'statechat.sock'));
    expect(await cli.json('daemon', 'stop')).toEqual({ stopped: true, pid });
  });

  it('leaves no listener on the signal of a command that tried to start another', async () => {
    const cli = testCli();
    await cli.run('daemon', 'start');
    const { signal } = new AbortController();
    await expect(startDetached(homeAt(cli.home), signal)).rejects.toMatchObject({
      reason: 'home.locked',
    });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

it.each([
  ['home is deleted', (home) => rmSync(home, { recursive: true })],
  ['home is moved', (home) => renameSync(home, `${home}.old`)],
  ['lock is deleted', (home) => rmSync(join(home, 'statechat.lock'))],
  ['database is deleted', (home) => rmSync(join(home, 'statechat.db'))],
])('a daemon whose %s says so and ends', async (_, take) => {
  const cli = testCli();
  const daemon = cli.start('daemon', 'run');
  await daemon.shows('is serving');
  await cli.run('run', 'hello');
  take(cli.home);
  expect((await daemon.ended).stderr).toContain('was removed or replaced');
});

it('an engine that could not listen on its socket does not claim to listen', async () => {
  const home = testHome();
  mkdirSync(join(home, 'statechat.sock'));
  const engine = await createEngine({ home });
  onTestFinished(() => engine.close());
  await expect(engine.listen()).rejects.toThrow();
  expect((await engine.client.request('_acpmux/status', {})).listen).toBe(null);
  await expect(engine.client.request('_statechat/link', {})).rejects.toMatchObject({
    reason: 'method.unknown',
  });
});

describe('a command that only watches', () => {
  /** The daemon of a home, with a busy chat that `wait` is known to be waiting on. */
  async function waiting(...flags) {
    const cli = testCli();
    await cli.run('new', '-n', 'a');
    await cli.run('send', 'a', '--no-wait', 'hang');
    const { pid } = await cli.json('daemon', 'status');
    const sockets = () => readdirSync(`/proc/${pid}/fd`).length;
    const before = sockets();
    const wait = cli.start('wait', 'a', ...flags);
    await vi.waitFor(() => expect(sockets()).toBeGreaterThan(before), { timeout: 30_000 });
    return { cli, wait };
  }

  it('does not undo `daemon stop`', async () => {
    const { cli, wait } = await waiting('--timeout', '4');
    const tail = cli.start('tail', '-f', 'a');
    await tail.shows('hanging');
    await cli.run('daemon', 'stop');
    // Both have redialled several times when this runs out.
    expect((await wait.ended).code).toBe(3);
    expect(existsSync(join(cli.home, 'statechat.sock'))).toBe(false);
    await cli.run('send', 'a', 'back again');
    await tail.shows('back again');
  });

  it('still starts a daemon that was killed, if it waits for a turn', async () => {
    const { cli, wait } = await waiting();
    await cli.killDaemon();
    expect(await wait.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('ready') });
  });

  it('counts connecting towards its --timeout', async () => {
    const cli = testCli();
    const { pid } = await cli.json('daemon', 'start');
    process.kill(pid, 'SIGSTOP');
    onTestFinished(() => void process.kill(pid, 'SIGCONT'));
    expect((await cli.run('wait', '--timeout', '0.2')).code).toBe(3);
  });
});

it.each([['new'], ['exec', 'hello'], ['tail', 'chat.jsonl'], ['tail', resolve('package.json')]])(
  '%s says when its folder has been deleted',
  async (...args) => {
    const { env, cwd } = testCli();
    const script = '/bin/rmdir "$PWD"; exec "$@"';
    const { ended } = startProgram(
      ['/bin/sh', '-c', script, 'sh', process.execPath, CLI, ...args],
      { env, cwd },
    );
    expect(await ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('folder has been deleted'),
    });
  },
);
