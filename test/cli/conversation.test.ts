import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, startProgram, testCli } from '../support/cli.js';

const CTRL_C = '\x03';
const CTRL_D = '\x04';

function atTerminal({ env, cwd }, ...args) {
  const preload = ['--require', resolve('test/cli/pretend-terminal.cjs')];
  const program = startProgram([process.execPath, ...preload, CLI, ...args], { env, cwd });
  const answer = async (question, keys) => {
    await program.shows(question, 'stderr');
    program.child.stdin.write(keys);
  };
  return { ...program, answer, type: (keys) => program.child.stdin.write(keys) };
}

describe('a chat on piped lines', () => {
  it('is what `npm start` holds with the demo agent', async () => {
    const { code, stdout } = await testCli().pipe(
      'one two\ny\nthree\n',
      'new',
      '-m',
      'demo',
      '--attach',
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /> one two\n.*a script, not a model.*counted 2 words.*> three\n.*not allowed/s,
    );
  });

  it('takes a line that is no answer as the next prompt, and denies', async () => {
    const { stdout } = await testCli().pipe('ask edit\nnext\n', 'new', '--attach');
    expect(stdout).toMatch(/\ndenied\n> next\nnext\n$/);
  });

  it('stops at a turn that fails', async () => {
    const { code, stdout } = await testCli().pipe('fail\nnext\n', 'new', '--attach');
    expect(code).toBe(1);
    expect(stdout).not.toContain('next');
  });

  it("follows another's turn to its end, and leaves its request alone", async () => {
    const cli = testCli();
    await cli.run('new', '-n', 'a');
    await cli.run('send', 'a', 'ask edit', '--no-wait');
    const follower = cli.start('attach', 'a');
    follower.child.stdin.end();
    await follower.shows('waiting for permission', 'stderr');
    await cli.json('session', 'allow', 'a');
    expect(await follower.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/\nallowed\n$/),
    });
    expect((await cli.run('attach', 'nobody')).code).toBe(4);
  });
});

it('attach --json shows a request while it waits, and a message once it is whole', async () => {
  const cli = testCli();
  await cli.run('new', '-n', 'a');
  await cli.run('send', 'a', 'ask edit', '--no-wait');
  await cli.run('send', 'a', 'chunks 2000', '--no-wait');
  const follower = cli.start('attach', 'a', '--json');
  await follower.shows('"status":"pending"');
  await cli.json('session', 'allow', 'a');
  await follower.shows('1999 ');
  follower.child.stdin.end();
  const rows = (await follower.ended).stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows.filter(({ text }) => text.startsWith('0 1 2'))).toHaveLength(1);
});

describe('at a terminal', () => {
  it('new goes on into the chat, where Ctrl-C cancels a turn and Ctrl-D leaves', async () => {
    const cli = testCli();
    const chat = atTerminal(cli, 'new', '-n', 'a');
    await chat.answer('> ', 'wait\r');
    await chat.shows('waiting');
    chat.type(CTRL_C);
    await chat.answer('> ', 'two\rlines\r');
    await chat.shows('two\nlines');
    await chat.answer('> ', CTRL_D);
    expect((await chat.ended).code).toBe(0);
    expect((await cli.json('session', 'info', 'a')).turnCount).toBe(2);
  });

  it('what was typed before a question does not answer it', async () => {
    const cli = testCli();
    await cli.run('new', '-n', 'a');
    const chat = atTerminal(cli, 'attach', 'a');
    await chat.answer('> ', 'wait\r');
    await chat.shows('waiting');
    await cli.run('send', 'a', 'ask edit', '--no-wait');
    chat.type(`y\r${CTRL_C}`);
    await chat.answer('Allow? ', 'n\r');
    await chat.shows('\ndenied');
  });

  it('send asks inline until it gets an answer', async () => {
    const cli = testCli();
    const sender = atTerminal(cli, 'run', 'ask execute');
    await sender.answer('Allow? ', 'perhaps\r');
    await sender.answer('Allow? ', 'Yes\r');
    expect(await sender.ended).toMatchObject({ code: 0, stdout: 'allowed\n' });
  });

  it('a question comes after the tool call that it is about', async () => {
    const sender = atTerminal(testCli(), 'exec', '-m', 'demo', 'hello');
    await sender.answer('Allow? ', 'y\r');
    expect((await sender.ended).stderr).toMatch(/• Count the words.*\nThe agent asks/);
  });

  it('a question goes away when someone else answers it', async () => {
    const cli = testCli();
    const sender = atTerminal(cli, 'run', '-n', 'a', 'ask execute');
    await sender.shows('Allow? ', 'stderr');
    await cli.json('session', 'allow', 'a');
    expect(await sender.ended).toMatchObject({ code: 0, stdout: 'allowed\n' });
  });

  it('an open chat starts a stopped daemon again with its next prompt', async () => {
    const cli = testCli();
    const chat = atTerminal(cli, 'new');
    await chat.shows('> ', 'stderr');
    await cli.json('daemon', 'stop');
    expect((await cli.run('daemon', 'status')).code).toBe(1);
    chat.type('back again\r');
    await chat.shows('back again');
  });
});
