import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { connect, createClient, fileJournal, PageHost } from '../../src/client-node.js';
import { tempDir } from '../support/temp-dir.js';
import { ranIn, testDaemon, testHome } from '../support/test-daemon.js';
import { storm } from './storm.js';
import { world } from './world.js';

const BUILT_CLIENT = pathToFileURL(resolve('dist/client-node.js')).href;
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** Runs a script in a process of its own, with the built client's exports as `sc`. */
function script(body) {
  const source = `import * as sc from ${JSON.stringify(BUILT_CLIENT)};\n${body}`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', source]);
  const closed = once(child, 'close');
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  child.stderr.pipe(process.stderr);
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, output: closed.then(() => output) };
}

const entry = (id, daemon = 'd') => ({
  id,
  daemon,
  target: { chat: 'c' },
  promptId: id,
  prompt: [{ type: 'text', text: id }],
  replaces: [],
  at: 1,
  order: 0,
});

test('under cut sockets and SIGKILLs, no prompt runs twice and none is unaccounted for', async () => {
  const tally = await storm({ home: tempDir(), prompts: 200, cuts: 12, kills: 3, seed: 7 });

  expect(tally).toMatchObject({ ranTwice: 0, unaccounted: 0, wrongTabs: 0, chats: 4, errors: [] });
  expect(tally.cuts).toBeGreaterThan(5);
  expect(tally.kills).toBeGreaterThan(0);
});

describe('the journal in Node', () => {
  test('is owner-only files that outlive a killed sender, whose prompts the next client sends', async () => {
    const home = testHome();
    const folder = join(home, 'journal');
    const { child, output } = script(`
      const tab = sc.createClient({ home: ${JSON.stringify(home)} }).openTab();
      for (const text of ['one', 'two', 'three']) tab.prompt(text);`);
    await eventually(() =>
      expect(readdirSync(folder).filter((it) => /json$/.test(it))).toHaveLength(3),
    );
    const modeOf = (name) => statSync(join(folder, name)).mode & 0o777;
    expect(['.', ...readdirSync(folder)].map(modeOf)).toEqual([0o700, 0o600, 0o600, 0o600]);
    child.kill('SIGKILL');
    await output;

    await testDaemon(home);
    await using client = await connect({ home });
    await eventually(async () => {
      expect(ranIn(home)).toEqual(['one', 'two', 'three']);
      expect([readdirSync(folder), await client.list()]).toMatchObject([[], [{ turnCount: 3 }]]);
    });
  });

  test.each([
    ['moved', renameSync],
    ['reached through a symlink', symlinkSync],
  ])('is sent from a home that has been %s', async (_, relocate) => {
    const [before, home] = [testHome(), join(tempDir(), 'home')];
    const sender = createClient({ home: before });
    sender.openTab().prompt('stranded');
    await eventually(() => expect(readdirSync(join(before, 'journal'))).toHaveLength(1));
    await sender.close();
    relocate(before, home);
    mkdirSync(before, { recursive: true });

    await testDaemon(home);
    await using _client = await connect({ home });
    await eventually(() => expect(ranIn(before)).toEqual(['stranded']));
  });

  test('keeps two homes apart when their clients share its host', async () => {
    const [ours, theirs] = [testHome(), testHome()];
    const pageHost = new PageHost({ journal: fileJournal(join(ours, 'journal')) });
    for (const home of [ours, theirs]) {
      const sender = createClient({ home, pageHost });
      sender.openTab().prompt(home);
      await eventually(() => expect(readdirSync(join(ours, 'journal'))).not.toEqual([]));
      await sender.close();
    }

    for (const home of [theirs, ours]) {
      await testDaemon(home);
      await using client = await connect({ home, pageHost });
      await client.openTab().prompt('next').result;
      await eventually(() => expect(ranIn(home).sort()).toEqual([home, 'next']));
    }
  });

  test('gives each entry to one of the processes that race for it, and none while its owner lives', async () => {
    const folder = tempDir();
    const journal = fileJournal(folder);
    const ids = Array.from({ length: 60 }, (_, index) => `e${index}`);
    for (const id of ['held', ...ids]) journal.save(entry(id));
    for (const id of ids) journal.release(id);
    const racers = Array.from({ length: 3 }, () =>
      script(`
        console.log('ready');
        process.stdin.once('data', () => {
          const claimed = sc.fileJournal(${JSON.stringify(folder)}).claim('d');
          console.log(claimed.map(({ id }) => id).join(' '));
        });`),
    );
    // Each lives until all have claimed, or a later one would rightly take over from it.
    const allSpoke = () => Promise.all(racers.map(({ child }) => once(child.stdout, 'data')));
    await allSpoke();
    for (const { child } of racers) child.stdin.write('go');
    await allSpoke();
    for (const { child } of racers) child.stdin.end();
    const outputs = await Promise.all(racers.map(({ output }) => output));

    expect(
      outputs
        .join(' ')
        .match(/e\d+|held/g)
        .sort(),
    ).toEqual(ids.sort());
  });

  test('makes its folder again if that is removed', () => {
    const folder = join(tempDir(), 'journal');
    const journal = fileJournal(folder);
    journal.save(entry('first'));
    rmSync(folder, { recursive: true });
    journal.save(entry('second'));
    journal.erase('first');

    expect([readdirSync(folder).length, statSync(folder).mode & 0o777]).toEqual([1, 0o700]);
  });

  test('leaves other daemons’ entries and foreign files alone', () => {
    const folder = tempDir();
    const journal = fileJournal(folder);
    for (const saved of [entry('ours'), entry('theirs', 'another')]) {
      journal.save(saved);
      journal.release(saved.id);
    }
    writeFileSync(join(folder, 'broken.free.json'), '{"id":');
    writeFileSync(join(folder, 'notes.txt'), 'mine');

    expect(journal.claim('d')).toEqual([entry('ours')]);
    expect(readdirSync(folder)).toHaveLength(4);
  });
});

test('kept tails are never written to disk, though their host’s journal is', async () => {
  const { page, openPage, chatWith, clock } = await world();
  const folder = tempDir();
  const pageHost = new PageHost({ journal: fileJournal(folder), clock });
  const chat = await chatWith('private');
  const { client } = await page({ pageHost });
  await client.openTab(chat).ready();
  await client.close();
  const next = openPage({ pageHost });
  next.route.hold();
  const { rows } = await next.client.openTab(chat).until((view) => view.rows.length > 0);

  expect([rows[0].text, readdirSync(folder)]).toEqual(['private', []]);
});

describe('connect', () => {
  const holdsChat = async (client) => (await client.newChat()).prompt('hello').text();

  test('reaches a daemon by its home, and by its url and token', async () => {
    const { home, daemon } = await testDaemon();
    const token = `${readFileSync(join(home, 'token'), 'utf8')}\n`;
    for (const address of [{}, { url: `ws://${daemon.listen}`, token }]) {
      await using client = await connect({ home, ...address });
      expect(await holdsChat(client)).toBe('hello');
    }
  });

  test('makes a chat in this process’s folder, not in the daemon’s', async () => {
    const { home } = await testDaemon(testHome(), { cwd: tempDir() });
    await using client = await connect({ home });
    const [here, below] = [
      await client.newChat(),
      client.openTab(null, { newChat: { cwd: 'src' } }),
    ];
    await below.prompt('hello').result;

    expect([here.view.heading.cwd, below.view.heading.cwd]).toEqual([resolve('.'), resolve('src')]);
  });

  test('reads the messages of up to 31 MiB that a newer acpmux sends', async () => {
    const home = tempDir();
    const size = 31 * 1024 * 1024 - 100;
    const answer = (frame) => {
      const { id, method } = JSON.parse(frame);
      const result = method === 'initialize' ? {} : 'x'.repeat(size);
      return JSON.stringify({ jsonrpc: '2.0', id, result });
    };
    const unix = createServer((socket) => {
      socket.on('error', () => {});
      createInterface(socket)
        .on('line', (line) => socket.write(`${answer(line)}\n`))
        .on('error', () => {});
    }).listen(join(home, 'statechat.sock'));
    const web = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    web.on('connection', (socket) => socket.on('message', (data) => socket.send(answer(data))));
    for (const server of [unix, web]) onTestFinished(() => void server.close());
    await Promise.all([once(unix, 'listening'), once(web, 'listening')]);

    for (const address of [{}, { url: `ws://127.0.0.1:${web.address().port}` }]) {
      await using client = await connect({ home, ...address });
      expect((await client.request('_acpmux/status', {})).length).toBe(size);
    }
  });

  test('says why it cannot, and never repeats the token', async () => {
    const { home, daemon } = await testDaemon();
    const failures = [
      [{ home: tempDir() }, 'connection.unreachable'],
      [{ home, url: `ws://${daemon.listen}/?token=s3cret`, token: 's3cret' }, 'unauthenticated'],
      [{ home, url: `ws://${daemon.listen}`, token: 's3cret\u2026' }, 'unauthenticated'],
      [{ url: `${daemon.listen}?token=s3cret` }, 'address.invalid'],
      [{ url: `ws://${daemon.listen}`, port: () => {} }, 'address.invalid'],
    ];
    for (const [options, reason] of failures) {
      const error = await connect(options).catch((it) => it);
      expect([error.reason, error.message.includes('s3cret')]).toEqual([reason, false]);
    }
  });

  test('leaves nothing that keeps a process alive once the client is closed', async () => {
    const { home } = await testDaemon();
    const { output } = script(`
      const client = await sc.connect({ home: ${JSON.stringify(home)} });
      console.log(await client.openTab().prompt('hello').text());
      await client.close();
      await new Promise((resolve) => setImmediate(resolve));
      console.log(process.getActiveResourcesInfo().includes('Timeout'));`);
    expect(await output).toBe('hello\nfalse\n');
  });
});
