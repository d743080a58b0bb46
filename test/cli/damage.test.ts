import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI, startProgram, testCli } from '../support/cli.js';

const FILES = ['statechat.db', 'statechat.db-wal', 'statechat.db-shm'];
const databaseOf = ({ home }) => join(home, FILES[0]);
const errorOf = ({ stderr }) => JSON.parse(stderr).error;
const namesIn = async (cli) => (await cli.json('ls')).sessions.map(({ name }) => name).sort();

/** A home with the chat `a`, and no daemon. */
async function stoppedHome() {
  const cli = testCli();
  await cli.run('run', '-n', 'a', 'hello');
  await cli.run('session', 'stop', 'a');
  await cli.run('daemon', 'stop');
  return cli;
}

/** A home whose daemon stopped in the middle of a turn, which the next one has to settle. */
async function unsettledHome() {
  const cli = testCli();
  await cli.run('new', '-n', 'a');
  await cli.run('send', 'a', '--no-wait', 'hang');
  await cli.run('daemon', 'stop');
  return cli;
}

const edit = (sql) => (cli) => new Sqlite(databaseOf(cli)).exec(sql).close();

const spoilRootOf = (name) => (cli) => {
  const db = new Sqlite(databaseOf(cli));
  const page = db.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(name);
  const size = db.pragma('page_size', { simple: true });
  db.close();
  writeFileSync(
    databaseOf(cli),
    readFileSync(databaseOf(cli)).fill(0xff, (page - 1) * size, page * size),
  );
};

describe('a database', () => {
  it.each([
    [
      'that is not one',
      (cli) => writeFileSync(databaseOf(cli), 'notes '.repeat(1000)),
      'store.damaged',
    ],
    [
      'with its pages overwritten',
      (cli) => writeFileSync(databaseOf(cli), readFileSync(databaseOf(cli)).fill(0xff, 4096)),
      'store.damaged',
    ],
    ['with one bad page that settling needs', spoilRootOf('records'), 'store.damaged'],
    ['that lists a chat which it cannot load', edit('DELETE FROM chat_details'), 'store.damaged'],
    ['with a value overwritten', edit("UPDATE chats SET summary = 'junk'"), 'store.damaged'],
    ['from a newer version', edit('PRAGMA user_version = 99'), 'store.too_new'],
    ["of another program's", edit('PRAGMA application_id = 1'), 'store.foreign'],
  ])('%s is refused with a way forward, and left as it is', async (_, spoil, detail) => {
    const cli = await unsettledHome();
    spoil(cli);
    const before = readFileSync(databaseOf(cli));
    const refused = await cli.run('--json', 'daemon', 'start');
    expect(refused.code).toBe(1);
    expect(errorOf(refused)).toMatchObject({
      detail,
      message: expect.stringMatching(/move .* away|upgrade/i),
    });
    expect((await cli.run('daemon', 'status')).code).toBe(1);
    expect(readFileSync(databaseOf(cli)).equals(before)).toBe(true);
  });

  it('with one bad page that is met later takes no more writes, and lists no half-made chat', async () => {
    const cli = await stoppedHome();
    spoilRootOf('records')(cli);
    const before = readFileSync(databaseOf(cli));
    const damaged = {
      detail: 'store.damaged',
      message: expect.stringContaining('`statechat daemon stop`'),
    };
    expect(errorOf(await cli.run('--json', 'new', '-n', 'b'))).toMatchObject(damaged);
    // This one would not touch the bad page.
    expect(errorOf(await cli.run('--json', 'session', 'rename', 'a', 'c'))).toMatchObject(damaged);
    expect(await namesIn(cli)).toEqual(['a']);
    expect(await cli.json('daemon', 'stop')).toMatchObject({ stopped: true });
    expect(readFileSync(databaseOf(cli)).equals(before)).toBe(true);
  });

  it('whose chats cannot even be counted still lets its daemon be stopped', async () => {
    const cli = await stoppedHome();
    for (const index of [1, 2, 3, 4]) spoilRootOf(`sqlite_autoindex_chats_${index}`)(cli);
    const daemon = cli.start('daemon', 'run');
    await daemon.shows('is serving');
    expect(await cli.json('daemon', 'stop')).toMatchObject({ stopped: true });
  });

  it('is restored after a SIGKILL by moving the files that the refusal names', async () => {
    const cli = await stoppedHome();
    const backup = join(cli.dir, 'backup.db');
    copyFileSync(databaseOf(cli), backup);
    await cli.run('run', '-n', 'b', 'hello');
    await cli.killDaemon();
    writeFileSync(databaseOf(cli), readFileSync(backup).fill(0xff, 4096));
    const spoiled = readFileSync(databaseOf(cli));
    const { message } = errorOf(await cli.run('--json', 'daemon', 'start'));
    await cli.run('daemon', 'stop');
    // Had the WAL been copied in, the same would happen to a backup that was put beside it.
    expect(readFileSync(databaseOf(cli)).equals(spoiled)).toBe(true);

    mkdirSync(join(cli.dir, 'away'));
    for (const name of FILES.filter((it) => message.includes(it)))
      renameSync(join(cli.home, name), join(cli.dir, 'away', name));
    copyFileSync(backup, databaseOf(cli));
    expect(await namesIn(cli)).toEqual(['a']);
    expect((await cli.run('send', 'a', 'again')).stdout).toBe('again\n');
  });
});

describe('doctor', () => {
  it.each([
    [
      'junk for a database',
      (cli) => writeFileSync(databaseOf(cli), 'notes '.repeat(1000)),
      'not a database',
    ],
    ['one bad page', spoilRootOf('records'), 'statechat.db-wal'],
    [
      'junk in the lock',
      ({ home }) => writeFileSync(join(home, 'statechat.lock'), 'notes '.repeat(1000)),
      'Delete that file',
    ],
  ])('finds %s', async (_, spoil, finding) => {
    const cli = await stoppedHome();
    spoil(cli);
    const { code, stdout } = await cli.run('doctor', 'bot');
    expect(code).toBe(1);
    expect(stdout).toMatch(new RegExp(`^daemon +failed .*${finding}`, 'm'));
  });

  it('passes a sound database, in use or not', async () => {
    const cli = await stoppedHome();
    expect((await cli.run('doctor', 'bot')).stdout).toMatch(/^daemon +ok +Not running/m);
    await cli.run('send', 'a', 'hello');
    expect((await cli.run('doctor', 'bot')).stdout).toMatch(/^daemon +ok +Running/m);
  });
});

it('junk in the lock is mended by deleting the lock, as the error says', async () => {
  const cli = await stoppedHome();
  const lock = join(cli.home, 'statechat.lock');
  writeFileSync(lock, 'notes '.repeat(1000));
  expect((await cli.run('ls')).stderr).toContain(`${lock}. Delete that file`);
  rmSync(lock);
  expect(await namesIn(cli)).toEqual(['a']);
});

it('a read-only home is refused with a way forward', async () => {
  const cli = await stoppedHome();
  const paths = [...readdirSync(cli.home), '.'].map((name) => join(cli.home, name));
  for (const path of paths) chmodSync(path, 0o500);
  onTestFinished(() => {
    for (const path of paths) chmodSync(path, 0o700);
  });
  // Root may write anywhere, unless it gives up the capability to.
  const asUser =
    process.geteuid() === 0 ? ['/usr/bin/setpriv', '--bounding-set=-dac_override'] : [];
  const daemon = startProgram([...asUser, process.execPath, CLI, '--json', 'daemon', 'run'], {
    env: cli.env,
  });
  expect(errorOf(await daemon.ended)).toMatchObject({
    detail: 'store.read_only',
    message: expect.stringContaining('Make it writable'),
  });
});
