import { describe, expect, test, vi } from 'vitest';
import { SimulatedNats } from '../../src/testing/world/simulated-nats.js';
import { mesh, namesOf } from './support/mesh.js';

const secret = 'a secret that only this fleet knows';

/** Hubs around one bucket in memory, with a record of what each has written to it. */
function fleet() {
  const world = mesh();
  const nats = new SimulatedNats(world.clock);
  const written = [];
  async function member(name, settings = {}, options = {}) {
    async function openBucket(_urls, _bucket, signal) {
      const bucket = await nats.open(name, signal);
      const put = (key, value, revision) => {
        written.push({ key, value });
        return bucket.put(key, value, revision);
      };
      return { ...bucket, put };
    }
    const config = { fleet: { nats: 'nats://127.0.0.1', secret, name, ...settings } };
    const host = await world.host(name, [], { config, openBucket, ...options });
    host.hub.joinFleet(`${name}:1`);
    await world.clock.advance();
    return host;
  }
  async function playBack(entries) {
    const bucket = await nats.open('outsider', new AbortController().signal);
    for (const { key, value } of entries) await bucket.put(key, value);
  }
  return { ...world, nats, member, written, playBack };
}

describe.each(['disconnect', 'restartEmpty'])('entries played back after a %s', (upset) => {
  test('bring back no deleted chat, old name, old address or heartbeat', async () => {
    const { nats, member, written, playBack, clock } = fleet();
    const [lab, desk] = [await member('lab'), await member('desk')];
    await lab.client.newChat({ name: 'old' });
    await lab.client.newChat({ name: 'deleted' });
    await clock.advance(5000);
    const recorded = written.filter(({ key }) => key.includes('lab'));
    await lab.client.request('_acpmux/rename', { sessionId: 'old', newName: 'work' });
    await lab.client.request('session/delete', { sessionId: 'deleted' });
    lab.hub.joinFleet('moved:1');
    await clock.advance(5000);
    await lab.hub.close();

    nats[upset]();
    await playBack(recorded);
    await clock.advance(1000);
    expect(await desk.list()).toMatchObject([{ name: 'lab/work', status: 'unreachable' }]);
    expect(await desk.peers()).toMatchObject([{ url: 'ws://moved:1', state: 'unreachable' }]);
  });

  test('do not remove a host that has returned since it was removed', async () => {
    const { nats, member, written, playBack, clock } = fleet();
    const desk = await member('desk');
    await (await member('lab')).hub.close();
    await clock.advance();
    await desk.client.request('_acpmux/peer_remove', { name: 'lab' });
    const removal = written.findLast(({ key }) => key === 'host.lab');
    const lab = await member('lab');
    await lab.client.newChat({ name: 'work' });
    await clock.advance();
    await lab.hub.close();

    nats[upset]();
    await playBack([removal]);
    await clock.advance(1000);
    expect(namesOf(await desk.list())).toEqual(['lab/work']);
  });
});

test('a host on NATS is listed again once a peer that had its name is removed', async () => {
  const { member, clock } = fleet();
  const [lab, desk] = [await member('lab'), await member('desk')];
  await lab.client.newChat({ name: 'work' });
  await desk.client.request('_acpmux/peer_add', { name: 'lab', url: 'ws://nobody' });
  await clock.advance(5000);
  expect(await desk.list()).toEqual([]);
  await desk.client.request('_acpmux/peer_remove', { name: 'lab' });
  await clock.advance();
  expect(await desk.list()).toMatchObject([{ name: 'lab/work', status: 'ready' }]);
  expect(await desk.peers()).toMatchObject([{ via: 'nats', url: 'ws://lab:1' }]);
});

test('a host whose clock was set back is still heard after the bucket is lost', async () => {
  const { nats, member, clock } = fleet();
  let aheadMs = 3_600_000;
  const wrong = {
    now: () => clock.now() + aheadMs,
    setTimeout: (...args) => clock.setTimeout(...args),
    clearTimeout: (timer) => clock.clearTimeout(timer),
  };
  const [lab, desk] = [await member('lab', {}, { clock: wrong }), await member('desk')];
  aheadMs = 0;
  nats.restartEmpty();
  await lab.client.newChat({ name: 'work' });
  await clock.advance(60_000);
  expect(await desk.list()).toMatchObject([{ name: 'lab/work', status: 'ready' }]);
});

test('one server’s credentials are not sent in the clear to another of the cluster', async () => {
  const openBucket = vi.fn(() => Promise.reject(new Error('refused')));
  const nats = ['nats://fleet:hunter2@127.0.0.1', 'nats://far.invalid'];
  const desk = await fleet().member('desk', { nats }, { openBucket });
  const { _meta } = await desk.client.request('_acpmux/peers');
  expect(_meta.statechat.fleet.error).toMatch('far.invalid unencrypted');
  expect(openBucket).not.toHaveBeenCalled();
});
