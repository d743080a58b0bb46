import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { testCli } from '../support/cli.js';

describe('daemon', () => {
  it('is started once by commands that race', async () => {
    const cli = testCli();
    const started = await Promise.all([1, 2, 3, 4].map(() => cli.json('daemon', 'start')));
    expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
    expect(statSync(join(cli.home, 'daemon.log')).mode & 0o777).toBe(0o600);
    expect((await cli.run('daemon', 'logs')).stdout).toContain(`pid ${started[0].pid}`);
  });

  it('is not started by status or stop', async () => {
    const cli = testCli();
    expect(await cli.json('daemon', 'stop')).toEqual({ stopped: false });
    expect(await cli.run('daemon', 'status')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No daemon'),
    });
  });

  it('has given up its home by the time that stop returns, and keeps its chats', async () => {
    const cli = testCli();
    await cli.run('run', '-n', 'a', 'stubborn');
    await cli.run('daemon', 'stop');
    const daemon = cli.start('daemon', 'run');
    await daemon.shows('is serving');
    expect((await cli.run('daemon', 'run')).stderr).toContain('Another statechat is running');
    expect((await cli.run('ls')).stdout).toMatch(/^NAME .*\na +idle +bot +\d+s +stubborn\n$/);
    daemon.child.kill('SIGTERM');
    expect((await daemon.ended).code).toBe(0);
  });

  it('passes on why it could not start', async () => {
    const cli = testCli();
    writeFileSync(join(cli.home, 'config.json'), '{\n  "permissionPolicy": ask\n}');
    expect(await cli.run('ls')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config\.json.*line 2/),
    });

    const squatter = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => squatter.close());
    await once(squatter, 'listening');
    const listen = `127.0.0.1:${squatter.address().port}`;
    cli.configure({ websocket: { listen } });
    expect(await cli.run('ls')).toMatchObject({ code: 1, stderr: expect.stringContaining(listen) });

    cli.env.STATECHAT_HOME = join(cli.ranFile, 'home');
    expect(await cli.run('ls')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('STATECHAT_HOME'),
    });
  });
});

describe('doctor', () => {
  it('says what to install, and fails only for a harness that is needed', async () => {
    const cli = testCli();
    const { code, stdout } = await cli.run('doctor');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^bot +ok/m);
    expect(stdout).toMatch(/^codex +missing .*npm install -g @agentclientprotocol\/codex-acp/m);
    expect((await cli.run('doctor', 'codex')).code).toBe(1);
  });

  it("shows a broken agent's last words", async () => {
    const argv = [process.execPath, '-e', 'console.error("no licence"); process.exit(9)'];
    const { code, stdout } = await testCli({ config: { harnesses: { broken: { argv } } } }).run(
      'doctor',
      'broken',
    );
    expect(code).toBe(1);
    expect(stdout).toMatch(/broken +failed .*code 9.*no licence/s);
  });

  it('says when the Node on the PATH is too old for an adapter', async () => {
    const cli = testCli();
    writeFileSync(join(cli.cwd, 'node'), '#!/bin/sh\necho v18.1.0\n', { mode: 0o755 });
    cli.configure({ harnesses: { claude: { argv: cli.agentArgv, env: { PATH: cli.cwd } } } });
    expect((await cli.run('doctor', 'claude')).stdout).toMatch(/needs Node 22 or later.*v18\.1\.0/);
  });
});
