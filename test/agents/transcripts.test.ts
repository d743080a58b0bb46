import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { testCli } from '../support/cli.js';
import { agentEnv } from './agent-homes.js';
import { startMockModel } from './mock-model.js';

let model;
beforeAll(async () => {
  model = await startMockModel();
});
afterAll(() => model.stop());

const rowsIn = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const said = (rows, role) =>
  rows.filter((row) => row.role === role && row.kind === 'message').map(({ text }) => text);

describe.each(['claude', 'codex'])('what %s writes', (harness) => {
  const person = () =>
    testCli({ config: { defaultHarness: harness }, envIn: (home) => agentEnv(home, model.url) });
  const chats = async (cli) => (await cli.json('ls')).sessions;

  /** Leaves a chat that the daemon did not host, as one run in the agent's own program is. */
  async function transcriptOf(cli, prompt, ...flags) {
    await cli.run('exec', ...flags, prompt);
    const [chat] = await chats(cli);
    expect(chat).toMatchObject({
      harness,
      cwd: cli.cwd,
      _meta: { statechat: { source: 'transcript' } },
    });
    return chat;
  }

  it('is listed and tailed, and once adopted the agent remembers it', async () => {
    const cli = person();
    const { name, _meta } = await transcriptOf(cli, '[[say Plum]]');
    const follower = cli.start('tail', '-f', _meta.statechat.path);
    await follower.shows('> [[say Plum]]\nPlum');
    await cli.json('session', 'adopt', name);
    expect((await cli.run('send', name, '[[recall]]')).stdout).toBe('I was told: Plum\n');
    await follower.shows('> [[recall]]\nI was told: Plum');
    for (const subject of [name, _meta.statechat.path]) {
      const rows = rowsIn(await cli.run('tail', '--json', subject));
      expect(said(rows, 'user')).toEqual(['[[say Plum]]', '[[recall]]']);
      expect(said(rows, 'agent')).toEqual(['Plum', 'I was told: Plum']);
      expect(rows.filter(({ kind }) => kind === 'unsupported')).toEqual([]);
    }
    expect(await chats(cli)).toMatchObject([{ name }]);
  });

  it.each([
    ['approve-all', 'completed'],
    ['deny-all', 'failed'],
  ])(
    'shows an edit under %s as %s, and vouches for its file only if it ran',
    async (policy, status) => {
      const cli = person();
      const file = join(cli.cwd, 'notes.txt');
      const { name } = await transcriptOf(cli, `[[edit ${file}]]`, '--policy', policy);
      const rows = rowsIn(await cli.run('tail', '--json', name));
      expect(rows.filter(({ kind }) => kind === 'tool')).toMatchObject([{ status }]);
      const { artifacts } = await cli.json('artifacts', name);
      expect(artifacts.find(({ path }) => path === file)).toMatchObject({
        readable: status === 'completed',
      });
    },
  );

  it('is one row with the chat that hosts it, and cannot be adopted mid-turn', async () => {
    const cli = person();
    await cli.json('new', '-n', 'hosted');
    const sender = cli.start('send', 'hosted', '[[ramble]]');
    await sender.shows('Step 1.');
    expect(await chats(cli)).toMatchObject([{ name: 'hosted' }]);
    // To a daemon with another home, the same file is somebody else's running chat.
    const { env } = cli;
    const other = testCli({ envIn: () => env });
    const [{ name }] = await vi.waitUntil(async () => {
      const found = await chats(other);
      return found[0]?.title && found;
    }, 30_000);
    expect(await other.run('session', 'adopt', name)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('still open'),
    });
    expect(await chats(cli)).toMatchObject([{ name: 'hosted' }]);
  });
});
