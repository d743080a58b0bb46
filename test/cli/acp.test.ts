import { describe, expect, it } from 'vitest';
import { acpClient } from '../support/acp-client.js';
import { testCli } from '../support/cli.js';

describe('acp', () => {
  it('holds a chat that the daemon keeps, and ends when its client hangs up', async () => {
    const cli = testCli();
    const acp = await acpClient(cli);
    const sessionId = await acp.open();
    expect(await acp.prompt(sessionId, 'hello')).toEqual({ stopReason: 'end_turn' });
    expect(await acp.said()).toBe('hello');
    acp.child.stdin.end();
    expect(await acp.ended).toMatchObject({ code: 0, stderr: '' });
    expect((await cli.run('last', sessionId)).stdout).toBe('hello\n');
  });

  it('asks its client for permission, and takes a failure to answer as a denial', async () => {
    const answers = ['allow_once', 'reject_once', 'no such option'];
    const acp = await acpClient(testCli(), [], () => answers.shift());
    const sessionId = await acp.open();
    for (const outcome of ['allowed', 'denied', 'denied']) {
      await acp.prompt(sessionId, 'ask edit');
      expect(await acp.said()).toBe(outcome);
    }
  });

  it('asks only after it has sent the tool call that the request is about', async () => {
    const acp = await acpClient(testCli(), ['-m', 'demo']);
    const turn = acp.prompt(await acp.open(), 'hello');
    await acp.shows('"sessionUpdate":"tool_call"');
    await acp.shows('session/request_permission');
    expect(await turn).toEqual({ stopReason: 'end_turn' });
  });

  it('takes its question back when someone else answers first', async () => {
    const cli = testCli();
    const acp = await acpClient(cli, [], () => new Promise(() => {}));
    const sessionId = await acp.open();
    const turn = acp.prompt(sessionId, 'ask edit');
    await acp.shows('session/request_permission');
    await cli.run('session', 'allow', sessionId);
    await acp.shows('$/cancel_request');
    await turn;
    expect(await acp.said()).toBe('allowed');
  });

  it('cancels the running prompt and the queued one', async () => {
    const acp = await acpClient(testCli());
    const sessionId = await acp.open();
    const turns = [acp.prompt(sessionId, 'wait'), acp.prompt(sessionId, 'wait')];
    await acp.shows('waiting');
    await acp.agent.notify('session/cancel', { sessionId });
    expect((await Promise.all(turns)).map((it) => it.stopReason)).toEqual([
      'cancelled',
      'cancelled',
    ]);
  });

  it('lists, loads and configures a chat that began elsewhere', async () => {
    const cli = testCli();
    await cli.run('run', '-n', 'a', 'earlier');
    const acp = await acpClient(cli);
    const [{ sessionId }] = (await acp.agent.request('session/list', {})).sessions;
    await acp.agent.request('session/load', { sessionId, cwd: cli.cwd, mcpServers: [] });
    expect(await acp.said('user_message_chunk')).toBe('earlier');
    await acp.agent.request('session/set_mode', { sessionId, modeId: 'plan' });
    await acp.agent.request('session/set_config_option', {
      sessionId,
      configId: 'model',
      value: 'large',
    });
    await acp.prompt(sessionId, 'settings');
    expect(JSON.parse(await acp.said())).toMatchObject({ mode: 'plan', model: 'large' });
    await acp.agent.request('session/delete', { sessionId });
    await expect(acp.prompt(sessionId, 'gone')).rejects.toMatchObject({ code: -32002 });
  });

  it('loses no text of a long reply, and goes on after the daemon is killed', async () => {
    const cli = testCli();
    const acp = await acpClient(cli);
    const sessionId = await acp.open();
    await acp.prompt(sessionId, 'chunks 10000 1000');
    expect((await acp.said()).length).toBe(10_000_000);
    await cli.killDaemon();
    await acp.prompt(sessionId, 'again');
    expect(await acp.said()).toBe('again');
  });
});
