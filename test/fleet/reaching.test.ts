import { describe, expect, test } from 'vitest';
import { summary } from '../list/support/rows.js';
import { textIn } from '../support/wire-client.js';
import { mesh } from './support/mesh.js';
import { plainDaemon } from './support/plain-daemon.js';

const attach = (client, sessionId, params = {}) =>
  client.request('_acpmux/attach', { sessionId, eventStream: true, ...params });

describe.each([
  ['statechat', false],
  ['a daemon without our additions', true],
])('a chat on %s', (_, plain) => {
  async function pair() {
    const world = mesh();
    const lab = await world.host('lab', [], { plain });
    const id = await lab.client.newChat({ name: 'work' });
    await lab.client.request('_acpmux/detach', { sessionId: id });
    const desk = await world.host('desk', ['lab']);
    await desk.list();
    return { ...world, lab, desk, id, link: world.route('desk', 'lab') };
  }

  test('takes a prompt, and its records come with their own seqs before the reply', async () => {
    const { lab, desk, id } = await pair();
    const { session } = await attach(desk.client, 'lab/work');
    expect(session).toMatchObject({ sessionId: id, peer: 'lab', name: 'lab/work', pending: [] });
    const result = await desk.client.prompt('lab/work', 'chunks 3', 'p1');

    expect(result).toMatchObject({ stopReason: 'end_turn', peer: 'lab' });
    expect(desk.client.all('_acpmux/prompt_accepted')).toMatchObject([
      { sessionId: id, peer: 'lab', promptId: 'p1' },
    ]);
    const live = desk.client.all('_acpmux/event');
    const stored = await lab.client.events(id, { afterSeq: session.lastSeq });
    expect(live).toEqual(stored.map((record) => ({ ...record, peer: 'lab' })));
  });

  test('is found by id, name or prefix, and pages its history as it does at home', async () => {
    const { lab, desk, id } = await pair();
    await lab.client.prompt(id, 'chunks 50');
    for (const key of [id, id.slice(0, 8), `lab/${id}`, 'lab/work', 'lab/wo']) {
      expect((await desk.client.info(key)).sessionId).toBe(id);
    }
    for (const query of [{ limit: 7 }, { beforeSeq: 30, limit: 5 }, { kinds: ['user_message'] }]) {
      expect(await desk.client.events('lab/work', query)).toEqual(
        await lab.client.events(id, query),
      );
    }
    for (const key of ['work', id.slice(0, 3), 'lab/none', 'lab/', 'lab/desk/x']) {
      await expect(desk.client.info(key)).rejects.toMatchObject({ reason: 'session.not_found' });
    }
  });

  test('asks its watchers for permission, takes the answer, and can be cancelled', async () => {
    const { desk, id } = await pair();
    const watcher = desk.connect();
    await watcher.request('_acpmux/watch');
    const asking = desk.client.prompt('lab/work', 'ask edit');
    const { permissionId, request, ...rest } = await watcher.notified('_acpmux/permission_pending');
    expect(rest).toMatchObject({ sessionId: id, peer: 'lab', via: 'peer' });
    const answer = { sessionId: 'lab/work', permissionId, optionId: request.options[0].optionId };
    await watcher.request('_acpmux/permission_respond', answer);
    expect((await asking).stopReason).toBe('end_turn');

    const waiting = desk.client.prompt('lab/work', 'wait', 'p2');
    await desk.client.accepted('p2');
    await desk.client.request('session/cancel', { sessionId: 'lab/work' });
    expect((await waiting).stopReason).toBe('cancelled');
  });

  test('has one attach for many tabs, visible while any is, and none after the last', async () => {
    const { lab, desk, id, clock } = await pair();
    const tabs = Array.from({ length: 5 }, () => desk.connect());
    await Promise.all(tabs.map((tab) => attach(tab, 'lab/work', { visible: false })));
    await attach(tabs[0], 'lab/work');
    expect(lab.seen('_acpmux/attach').map(({ visible }) => visible)).toEqual([false, true]);

    await lab.client.prompt(id, 'hello');
    await lab.client.request('_acpmux/detach', { sessionId: id });
    await clock.advance();
    for (const tab of tabs) expect(textIn(tab.all('_acpmux/event'))).toBe('hello');
    expect((await lab.client.info(id)).attached).toBe(1);

    for (const tab of tabs) tab.rpc.close();
    await clock.advance();
    expect((await lab.client.info(id)).attached).toBe(0);
  });

  test('says whether a failed call may have run, and runs a retry at most once', async () => {
    const { lab, desk, clock, link } = await pair();
    await attach(desk.client, 'lab/work');
    link.hold('down');
    const lost = desk.client.prompt('lab/work', 'once', 'p1').catch((error) => error);
    await clock.advance();
    link.stallDials();
    link.cut();
    expect(await lost).toMatchObject({ reason: 'peer_disconnected', data: { mayHaveRun: true } });

    await clock.advance(1000);
    for (const key of ['lab/work', 'lab/never-listed']) {
      await expect(desk.client.prompt(key, 'unsent')).rejects.toMatchObject({
        reason: 'peer_unreachable',
        data: { peer: 'lab', mayHaveRun: false },
      });
    }

    link.heal();
    await clock.advance(20_000);
    const again = await desk.client.prompt('lab/work', 'once', 'p1');
    expect(again._meta.acpmux.duplicate).toBe(true);
    expect(lab.ran).toEqual(['once']);
    expect(lab.seen('session/prompt').map(({ _meta }) => _meta.acpmux.resend)).toEqual([
      true,
      true,
    ]);
  });

  test('shows in a tab that outlasts a cut link, with nothing lost or doubled', async () => {
    const { lab, id, clock, link, client } = await pair();
    const tab = client('desk').openTab('lab/work');
    const idle = client('desk').openTab('lab/work');
    await tab.prompt('one').result;
    link.hold();
    await lab.client.prompt(id, 'two');
    const third = tab.prompt('three');
    await clock.advance();
    link.refuseDials();
    link.cut();
    await clock.advance(3000);
    expect(idle.view.status).toBe('reconnecting');
    link.heal();
    await clock.advance(5000);
    await third.result;
    const said = tab.view.rows.filter((row) => row.role === 'agent').map((row) => row.text);
    expect(said).toEqual(['one', 'two', 'three']);
    expect(idle.view).toMatchObject({ status: 'live', rows: tab.view.rows });
    expect(lab.ran).toEqual(['one', 'two', 'three']);
  });

  test('can be made from here, once for each key, and is listed at once', async () => {
    const { lab, desk, clock } = await pair();
    const params = { _meta: { acpmux: { peer: 'lab', name: 'new' }, statechat: { key: 'k' } } };
    const made = await desk.client.request('session/new', params);
    expect(made).toMatchObject({ _meta: { acpmux: { peer: 'lab', name: 'lab/new' } } });
    expect((await desk.client.request('session/new', params)).sessionId).toBe(made.sessionId);
    expect([(await lab.list()).length, (await desk.list()).length]).toEqual([2, 2]);

    await desk.client.prompt(made.sessionId, 'hi');
    expect(desk.client.all('session/update').at(-1).sessionId).toBe(made.sessionId);
    desk.client.rpc.close();
    await clock.advance();
    expect((await lab.client.info('new')).attached).toBe(0);
    await expect(desk.connect().newChat({ peer: 'moon' })).rejects.toMatchObject({
      reason: 'peer.not_found',
    });
  });

  test('is renamed, waited for and deleted from here', async () => {
    const { desk, id } = await pair();
    const renamed = await desk.client.request('_acpmux/rename', { sessionId: id, newName: 'w' });
    expect(renamed).toMatchObject({ peer: 'lab', name: 'lab/w' });

    const turn = desk.client.prompt('lab/w', 'wait', 'p');
    await desk.client.accepted('p');
    const waiting = desk.client.request('_acpmux/wait', { sessions: ['lab/w'] });
    await desk.client.request('session/cancel', { sessionId: 'lab/w' });
    expect((await waiting).resolved).toMatchObject([{ lastTurn: { status: 'cancelled' } }]);
    await turn;

    await desk.client.request('_acpmux/kill', { sessionId: 'lab/w', purge: true });
    await desk.client.notified('_acpmux/session_changed', ({ kind }) => kind === 'purged');
    expect(await desk.list()).toEqual([]);
  });
});

describe('equal ids on several hosts', () => {
  async function clones() {
    const world = mesh();
    const first = await world.host('first');
    const id = await first.client.newChat({ name: 'work' });
    const snapshot = first.hub.snapshot();
    const far = await world.host('far', [], { snapshot });
    const lab = await world.host('lab', ['far'], { snapshot });
    const desk = await world.host('desk', ['lab', 'far'], { snapshot });
    await desk.list();
    return { ...world, id, far, lab, desk };
  }

  test('never mix', async () => {
    const { id, far, lab, desk } = await clones();
    for (const key of [id, `lab/${id}`, `far/${id}`]) await attach(desk.client, key);
    await Promise.all([
      desk.client.prompt(id, 'desk', 'p'),
      desk.client.prompt(`lab/${id}`, 'lab', 'p'),
      desk.client.prompt(`far/${id}`, 'far', 'p'),
    ]);
    expect([desk.ran, lab.ran, far.ran]).toEqual([['desk'], ['lab'], ['far']]);
    for (const peer of [undefined, 'lab', 'far']) {
      const records = desk.client.all('_acpmux/event').filter((record) => record.peer === peer);
      expect(textIn(records)).toBe(peer ?? 'desk');
    }

    await desk.client.request('session/delete', { sessionId: id });
    await expect(desk.client.info(id)).rejects.toMatchObject({ reason: 'session.ambiguous' });
  });

  test('do not mix when a call crosses the deletion of its chat', async () => {
    const { id, far, lab, desk, route, clock } = await clones();
    route('desk', 'lab').hold('down');
    await lab.client.request('session/delete', { sessionId: id });
    const calls = [
      desk.client.request('_acpmux/rename', { sessionId: `lab/${id}`, newName: 'wrong' }),
      desk.client.events(`lab/${id}`),
    ].map((call) => call.catch((error) => error.reason));
    await clock.advance();
    route('desk', 'lab').release();
    expect(await Promise.all(calls)).toEqual(['session.not_found', 'session.not_found']);
    expect((await far.client.info(id)).name).toBe('work');
  });
});

test('a read that a live peer never answers fails after 30 s', async () => {
  const { host, serve, clock } = mesh();
  const methods = { '_acpmux/events': () => new Promise(() => {}) };
  serve('slow', plainDaemon([summary('a')], { methods }));
  const desk = await host('desk', ['slow']);
  await desk.list();
  const read = desk.client.events('slow/a').catch((error) => error.reason);
  await clock.advance(30_000);
  expect(await read).toBe('peer_disconnected');
});

test.each([
  [{ dropped: 1, reason: 'message_too_large' }, 1],
  [{ sessionIds: [] }, 1],
  [{ sessionIds: ['a'], watch: true }, 1],
  [{ sessionIds: ['b'] }, 0],
  [{ watch: true }, 0],
])('when a peer says that %j lagged, followers read again %i times', async (lagged, times) => {
  const { host, serve, clock } = mesh();
  const methods = {
    '_acpmux/attach': () => ({ session: summary('a'), events: [] }),
    '_acpmux/events': () => ({ events: [], hasMore: false, lastSeq: 1 }),
  };
  const old = plainDaemon([summary('a')], { methods });
  serve('old', old);
  const desk = await host('desk', ['old']);
  await desk.list();
  await attach(desk.client, 'old/a');
  old.notify('_acpmux/lagged', lagged);
  await clock.advance();
  expect(desk.client.all('_acpmux/lagged')).toEqual(Array(times).fill({ sessionIds: ['old/a'] }));
});
