import { appendFileSync, existsSync, truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, startProgram, testCli } from '../support/cli.js';
import { claudeChat, jsonl, MIB } from './support/lines.js';
import { fileWith } from './support/tails.js';

const rowsIn = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A file that would take minutes to count. */
function endless() {
  const c = claudeChat();
  const path = fileWith(jsonl(c.user('first')));
  truncateSync(path, 512 * 1024 * MIB);
  appendFileSync(path, `\n${jsonl(c.user('last'))}`);
  return path;
}

describe('statechat tail FILE', () => {
  it('prints the end of a file with no daemon and no count, and no control characters', async () => {
    const cli = testCli();
    const path = endless();
    appendFileSync(path, jsonl(claudeChat({ sessionId: 'b' }).reply('\x1b]0;title\x07done')));
    const { code, stdout } = await cli.run('tail', path);
    expect([
      code,
      stdout.startsWith('> last\n'),
      stdout.endsWith('done\n'),
      stdout.includes('\x1b'),
    ]).toEqual([0, true, true, false]);
    expect(existsSync(join(cli.home, 'statechat.db'))).toBe(false);
  });

  it('prints as many lines as are asked for, numbered under --json', async () => {
    const cli = testCli();
    const c = claudeChat();
    const path = fileWith(jsonl(Array.from({ length: 2500 }, (_, at) => c.reply(`${at}`))));
    const rows = rowsIn(await cli.run('tail', path, '--json', '-n', '2300'));
    expect([rows.length, rows[0], rows.at(-1)]).toMatchObject([
      2300,
      { seq: 200, text: '200' },
      { seq: 2499 },
    ]);
    expect(await cli.run('tail', path, '-n', '0')).toMatchObject({ code: 0, stdout: '' });
  });

  it('follows appends, and says when rows are undone or the file is replaced', async () => {
    const c = claudeChat();
    const kept = c.turn('kept');
    const path = fileWith(jsonl(kept));
    const tail = testCli().start('tail', '-f', path);
    await tail.shows('re: kept');
    appendFileSync(path, jsonl(c.turn('undone')));
    await tail.shows('re: undone');
    appendFileSync(path, jsonl(c.user('instead', { parentUuid: kept[1].uuid })));
    await tail.shows('2 of the rows above were undone.\n> instead');
    writeFileSync(path, jsonl(c.turn('new')));
    await tail.shows('The file was replaced.');
    await tail.shows('> new');
    tail.child.kill('SIGINT');
    expect((await tail.ended).code).toBe(130);
  });

  it('shows a long count’s progress on a terminal, and Ctrl-C ends it', async () => {
    const argv = [
      process.execPath,
      '-r',
      resolve('test/transcripts/support/stderr-terminal.cjs'),
      CLI,
    ];
    const tail = startProgram([...argv, 'tail', '--json', endless()], { env: testCli().env });
    await tail.shows('Counting lines: ', 'stderr');
    tail.child.kill('SIGINT');
    expect(await tail.ended).toMatchObject({ code: 130, stdout: '' });
  });

  it('names what is wrong with a path', async () => {
    const cli = testCli();
    expect(await cli.run('tail', 'none.jsonl')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('does not exist'),
    });
    expect(await cli.run('artifacts', cli.cwd)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is a folder'),
    });
  });
});

it('the daemon lists a transcript, which can be tailed, searched for files and adopted by name', async () => {
  const cli = testCli();
  cli.configure({ harnesses: { claude: { argv: cli.agentArgv, mode: 'ask' } } });
  const c = claudeChat({ cwd: cli.cwd });
  const lines = [c.user('Write it'), ...c.used('Write', { file_path: 'a.txt' })];
  const path = fileWith(jsonl(lines), join(cli.dir, '.claude/projects/-work/chat.jsonl'));
  expect((await cli.run('ls')).stdout).toMatch(/claude-chat.*Write it/);
  expect((await cli.run('tail', 'claude-chat')).stdout).toBe('> Write it\n✓ Write a.txt\n');
  for (const subject of [path, 'claude-chat']) {
    expect((await cli.run('artifacts', subject)).stdout).toBe(
      `created  ${join(cli.cwd, 'a.txt')}\n`,
    );
  }
  expect(await cli.run('session', 'adopt', 'claude-chat')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });
  await cli.json('session', 'adopt', 'claude-chat', '--force');
  await cli.json('send', 'claude-chat', 'again');
  const rows = rowsIn(await cli.run('tail', 'claude-chat', '--json'));
  expect(rows.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual([
    'Write it',
    'again',
  ]);
  expect(rowsIn(await cli.run('tail', 'claude-chat', '--json', '-n', '1'))).toEqual(rows.slice(-1));
});
