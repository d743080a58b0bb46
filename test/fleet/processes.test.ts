import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/client-node.js';
import { heavyChats, keysOf, pagesOf, rowsOf, summary } from '../list/support/rows.js';
import { ranIn, testHome } from '../support/test-daemon.js';
import { plainDaemon, serveDaemons } from './support/plain-daemon.js';
import { cli, eventually, hostProcess, relay } from './support/processes.js';

const token = 'lab-token';

/** `desk` mirrors `lab`, which has one chat, through a relay. */
async function pair() {
  const lab = await hostProcess({ websocket: { token } });
  await lab.client.newChat({ name: 'work' }, { cwd: lab.home });
  const wire = await relay(lab.port);
  const desk = await hostProcess({ peers: { lab: { url: `ws://${wire.address}`, token } } });
  await eventually(async () => expect(await desk.statuses()).toEqual({ 'lab/work': 'ready' }));
  return { lab, desk, wire };
}

test('a peer that is killed in mid-turn is unreachable, and its prompt never runs again', async () => {
  const { lab, desk, wire } = await pair();
  const turn = desk.client.prompt('lab/work', 'wait', 'p').catch((error) => error.reason);
  await desk.client.notified('session/update');
  await lab.stop('SIGKILL');

  expect(await turn).toBe('peer_disconnected');
  expect(await desk.statuses()).toEqual({ 'lab/work': 'unreachable' });
  await expect(desk.client.prompt('lab/work', 'unsent')).rejects.toMatchObject({
    reason: 'peer_unreachable',
  });

  wire.port = (await lab.startAgain()).port;
  await eventually(async () => expect(await desk.statuses()).toEqual({ 'lab/work': 'idle' }));
  await expect(desk.client.prompt('lab/work', 'wait', 'p')).rejects.toMatchObject({
    data: { duplicate: true },
  });
  await desk.client.prompt('lab/work', 'next');
  expect(ranIn(lab.home)).toEqual(['wait', 'next']);
});

test('across a partition, a watch and a tab catch up, and a prompt lands once', async () => {
  const { lab, desk, wire } = await pair();
  const client = await connect({ home: desk.home });
  onTestFinished(() => client.close());
  const list = client.watch();
  const tab = client.openTab('lab/work');
  await tab.ready();

  wire.partitioned = true;
  const sent = tab.prompt('from the desk');
  await lab.client.prompt('work', 'from the lab');
  await lab.client.newChat({ name: 'more' }, { cwd: lab.home });
  await eventually(() =>
    expect(list.getSnapshot().rows).toMatchObject([{ status: 'unreachable' }]),
  );

  wire.heal();
  await sent.result;
  await eventually(() => {
    const said = tab.view.rows.filter((row) => row.role === 'agent').map((row) => row.text);
    expect(said).toEqual(['from the lab', 'from the desk']);
    expect(list.getSnapshot().rows.map((row) => row.name)).toEqual(['lab/work', 'lab/more']);
  });
  expect(ranIn(lab.home)).toEqual(['from the lab', 'from the desk']);
});

test('a long reply crosses one link whole while another peer floods its own', async () => {
  const { desk } = await pair();
  const loud = plainDaemon([summary('noise')]);
  const { peers, close } = await serveDaemons({ loud });
  onTestFinished(close);
  await desk.client.request('_acpmux/peer_add', { name: 'loud', ...peers.loud, wait: true });
  const client = await connect({ home: desk.home });
  onTestFinished(() => client.close());

  const reply = client.openTab('lab/work').prompt('chunks 5000').text();
  for (let turnCount = 1; turnCount <= 20_000; turnCount++) {
    loud.changed(summary('noise', { turnCount }));
  }
  expect(await reply).toBe(Array.from({ length: 5000 }, (_, n) => `${n} `).join(''));
  await eventually(async () =>
    expect(await desk.list({ peer: 'loud' })).toMatchObject([{ turnCount: 20_000 }]),
  );
});

test('25 peers with 210 heavy chats each are listed whole, with tools exactly when asked', async () => {
  const names = Array.from({ length: 25 }, (_, n) => `host${n}`);
  const chats = heavyChats(210);
  const fleet = await serveDaemons(Object.fromEntries(names.map((it) => [it, plainDaemon(chats)])));
  onTestFinished(fleet.close);
  const desk = await hostProcess({ peers: fleet.peers });
  await eventually(async () =>
    expect((await desk.peers()).every(({ state }) => state === 'connected')).toBe(true),
  );

  const expected = names.flatMap((peer) => chats.map((it) => `${peer}/${it.sessionId}`)).sort();
  for (const [method, params] of [
    ['_acpmux/sessions', {}],
    ['_acpmux/sessions', { withTools: true }],
    ['_acpmux/sessions', { excludeStatus: ['closed'] }],
    ['_acpmux/watch', {}],
  ]) {
    // This client refuses a message over 15 MiB.
    const pages = await pagesOf(desk.client.request, method, params);
    expect(pages).toHaveLength(params.withTools ? 3 : 2);
    expect(keysOf(rowsOf(pages)).sort()).toEqual(expected);
    expect(rowsOf(pages).every((row) => 'tools' in row === 'withTools' in params)).toBe(true);
  }
  const client = await connect({ home: desk.home });
  onTestFinished(() => client.close());
  expect(keysOf(await client.list()).sort()).toEqual(expected);
  for (const flags of [[], ['--tools']]) {
    const { sessions } = JSON.parse((await cli(desk.home, ['--json', 'ls', ...flags])).stdout);
    expect(keysOf(sessions).sort()).toEqual(expected);
    expect(sessions.every((row) => 'tools' in row === flags.length > 0)).toBe(true);
  }
});

test('host add, ls and rm keep the config as it was written, and print no token', async () => {
  const lab = await hostProcess({ websocket: { token } });
  await lab.client.newChat({ name: 'work' }, { cwd: lab.home });
  const home = testHome();
  const config = join(home, 'config.json');
  writeFileSync(config, `// my notes\n${readFileSync(config, 'utf8')}`);
  let desk = await hostProcess({}, home);
  const url = `ws://127.0.0.1:${lab.port}`;
  const run = (...args) => cli(home, args);

  expect((await run('host', 'ls')).stderr).toMatch('No hosts');
  expect((await run('host', 'add', 'lab', url, '--token', 'wrong')).stdout).toMatch(
    /lab +unreachable .*refused the token/,
  );
  const added = await cli(home, ['host', 'add', 'lab', url, '--token', '-'], `${token}\r\n`);
  expect(added.stdout).toMatch(/lab +connected +1 +config/);
  expect((await run('send', 'lab/work', 'hello')).stdout).toMatch('hello');

  await desk.stop('SIGTERM');
  desk = await desk.startAgain();
  await eventually(async () => expect((await run('ls')).stdout).toMatch('lab/work'));
  const listed = await run('host', 'ls', '--json');
  expect(JSON.parse(listed.stdout).peers).toMatchObject([{ name: 'lab', url, connected: true }]);
  expect(listed.stdout + added.stdout).not.toMatch(token);

  expect((await run('host', 'rm', 'lab')).code).toBe(0);
  expect(readFileSync(config, 'utf8')).toMatch(/^\/\/ my notes/);
  expect(readFileSync(config, 'utf8')).not.toMatch(token);
  expect(await desk.list()).toEqual([]);
  expect(await run('host', 'rm', 'lab')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching('No host is called'),
  });
});
