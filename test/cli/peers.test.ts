import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { acpClient } from '../support/acp-client.js';
import { testCli } from '../support/cli.js';
import { claudeChat, jsonl } from '../transcripts/support/lines.js';
import { fileWith } from '../transcripts/support/tails.js';

/** A home that has another's daemon as its host `lab`. */
async function besides(lab) {
  const token = 'a-token-for-this-test';
  lab.configure({ websocket: { listen: '127.0.0.1:0', token } });
  const { listen } = await lab.json('daemon', 'start');
  return testCli({ config: { peers: { lab: { url: `ws://${listen}`, token } } } });
}

it("acp replays the history of a peer's chat", async () => {
  const lab = testCli();
  const cli = await besides(lab);
  await lab.run('run', '-n', 'a', 'hello');
  const acp = await acpClient(cli);
  await acp.agent.request('session/load', { sessionId: 'lab/a', cwd: cli.cwd, mcpServers: [] });
  expect(await acp.said()).toBe('hello');
});

it("tail -f starts afresh when a peer's transcript is replaced", async () => {
  const lab = testCli();
  const sessionId = crypto.randomUUID();
  const turns = (...texts) => {
    const c = claudeChat({ sessionId });
    return jsonl(...texts.map((text) => c.turn(text)));
  };
  const path = fileWith(
    turns('one', 'two'),
    join(lab.dir, '.claude/projects/-work', `${sessionId}.jsonl`),
  );
  const tail = (await besides(lab)).start('tail', '-f', '-n', '2', `lab/${sessionId}`);
  await tail.shows('re: two');
  writeFileSync(path, turns('uno'));
  await tail.shows('re: uno');
  tail.child.kill('SIGINT');
  expect((await tail.ended).stdout).toBe(
    '> two\nre: two\n! The file was replaced. Its rows start again here.\n> uno\nre: uno\n',
  );
});

it('ls says which filter nothing passed, and refuses a host that there is not', async () => {
  const cli = await besides(testCli());
  expect((await cli.run('ls')).stderr).toBe('No chats. `statechat new` starts one.\n');
  await cli.run('new');
  expect(await cli.run('ls', '--status', 'running')).toMatchObject({
    code: 0,
    stderr: 'No chat is running.\n',
  });
  expect(await cli.run('ls', '--host', 'lab')).toMatchObject({
    code: 0,
    stderr: 'No chats on lab.\n',
  });
  const refused = await cli.run('ls', '--host', 'typo');
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No host is called "typo"'),
  });
});
