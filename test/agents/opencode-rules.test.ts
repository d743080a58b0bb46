import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { testCli } from '../support/cli.js';
import { agentEnv } from './agent-homes.js';
import { startMockModel } from './mock-model.js';

let model;
beforeAll(async () => {
  model = await startMockModel();
});
afterAll(() => model.stop());

function person() {
  const cli = testCli({
    config: { defaultHarness: 'opencode' },
    envIn: (home) => agentEnv(home, model.url),
  });
  const configure = (config) =>
    writeFileSync(join(cli.cwd, 'opencode.json'), JSON.stringify(config));
  /** Has the agent try to make a file, under a policy. */
  async function attempt(verb, name, policy) {
    const file = join(cli.cwd, name);
    const { code } = await cli.run('exec', '--policy', policy, `[[${verb} ${file}]]`);
    return { code, made: existsSync(file) };
  }
  return { ...cli, configure, attempt };
}

const RULES = { bash: { 'touch *forbidden': 'deny' } };

const PLACES = {
  'its config file': (cli) => cli.configure({ permission: RULES }),
  OPENCODE_PERMISSION: ({ env }) => {
    env.OPENCODE_PERMISSION = JSON.stringify(RULES);
  },
  OPENCODE_CONFIG_CONTENT: ({ env }) => {
    env.OPENCODE_CONFIG_CONTENT = `{ /* mine */ "permission": ${JSON.stringify(RULES)}, }`;
  },
};

describe('OpenCode', () => {
  it.each(Object.keys(PLACES))('keeps a denial made in %s, and asks for the rest', async (at) => {
    const cli = person();
    PLACES[at](cli);
    expect(await cli.attempt('touch', 'forbidden', 'approve-all')).toEqual({
      code: 0,
      made: false,
    });
    expect(await cli.attempt('touch', 'other', 'ask')).toEqual({ code: 5, made: false });
  });

  it('is not started on inline config that cannot take the rules, which is named', async () => {
    const cli = person();
    cli.env.OPENCODE_CONFIG_CONTENT = '{"permission":["bash"]}';
    expect(await cli.run('exec', '[[say hello]]')).toMatchObject({
      stdout: '',
      stderr: expect.stringMatching(/OPENCODE_CONFIG_CONTENT.*"permission" must be objects/),
    });
  });

  it('asks before it calls an MCP tool', async () => {
    const cli = person();
    const command = [process.execPath, resolve('test/agents/mcp-server.mjs')];
    cli.configure({ mcp: { desk: { type: 'local', command } } });
    expect(await cli.attempt('stamp', 'a', 'ask')).toEqual({ code: 5, made: false });
    expect(await cli.attempt('stamp', 'b', 'approve-all')).toEqual({ code: 0, made: true });
  });
});
