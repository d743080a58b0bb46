import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { connect, createClient, StatechatError } from '../../src/client.js';
import { createEngine } from '../../src/index.js';
import { dialNodeWebSocket } from '../../src/io/dial/node-web-socket.js';
import { dialSocket } from '../../src/io/dial/socket.js';
import { SimulatedClock } from '../../src/testing/index.js';
import { tempDir } from '../support/temp-dir.js';
import { PLAIN_DAEMON, settle, watch, world } from './world.js';

/** A client whose every dial fails, and the times of those dials. */
function unreachable(reason = 'connection.unreachable') {
  const clock = new SimulatedClock(0);
  const dialledAt = [];
  const dial = () => {
    dialledAt.push(clock.now());
    throw new StatechatError(reason, 'No.');
  };
  const client = createClient({ dial, clock });
  onTestFinished(() => client.close());
  const gaps = () => dialledAt.slice(1).map((at, index) => at - dialledAt[index]);
  return { clock, client, gaps };
}

test('retries back off from 125 ms to 30 s', async () => {
  const { clock, gaps } = unreachable();
  await clock.advance(100_000);
  expect(gaps()).toEqual([125, 250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
});

test('while a prompt waits, a retry comes at least every 2 s', async () => {
  const { clock, client, gaps } = unreachable();
  await clock.advance(40_000);
  const before = gaps().length;
  client.openTab().prompt('hello');
  await clock.advance(10_000);

  expect(gaps().slice(before + 1)).toEqual([250, 500, 1000, 2000, 2000, 2000, 2000]);
});

test('a prompt that brings down every link does not make the client dial in a loop', async () => {
  const { page, clock } = await world();
  const up = (message) => (message.method === 'session/prompt' ? opened.route.cut() : message);
  const opened = await page({ intercept: { up } });
  (await opened.client.newChat()).prompt('poison');
  await clock.advance(1000);

  expect(opened.requests('initialize')).toHaveLength(9);
});

test('a refused token is not tried again, and fails tabs, prompts and requests at once', async () => {
  const { clock, client, gaps } = unreachable('unauthenticated');
  const early = client.openTab('chat');
  const seen = [early.ready(), early.prompt('early').result].map(watch);
  await settle();
  const late = client.openTab('chat');
  seen.push(...[late.ready(), late.prompt('late').result, client.list()].map(watch));
  await clock.advance(60_000);

  expect(new Set(seen.map(({ state }) => state))).toEqual(new Set(['unauthenticated']));
  expect([gaps(), early.view.draft]).toEqual([[], 'early']);
});

test('a request waits 30 s for a link, and then says why there is none', async () => {
  const { clock, client } = unreachable();
  const status = watch(client.request('_acpmux/status', {}));
  await clock.advance(29_999);
  expect(status.state).toBe('pending');
  await clock.advance(1);
  expect([status.state, status.value.message]).toEqual([
    'connection.unavailable',
    'There was no connection for 30 s. No.',
  ]);
});

test('a request that is lost with its link is not sent again', async () => {
  const { page, clock } = await world();
  const { client, route, requests } = await page();
  route.hold();
  const status = watch(client.request('_acpmux/status', {}));
  route.cut();
  route.release();
  await clock.advance(1000);

  expect([status.state, requests('_acpmux/status').length]).toEqual(['connection.lost', 1]);
});

test.each([
  ['_statechat/ping', {}],
  ['_acpmux/status', PLAIN_DAEMON],
])(
  'an idle link is kept alive by %s, and given up 15 s after its last sign',
  async (probe, intercept) => {
    const { page, clock } = await world();
    const { client, route, requests } = await page({ intercept });
    await clock.advance(60_000);
    expect([requests('initialize').length, requests(probe).length]).toEqual([1, 12]);
    route.hold();
    await clock.advance(14_999);
    expect(client.connection.state.status).toBe('open');
    await clock.advance(1);
    expect(client.connection.state.error.reason).toBe('connection.silent');
  },
);

/** Servers of one client, to which the test writes frames in pieces. */
const PIECEMEAL = {
  async 'a WebSocket'() {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    const dial = dialNodeWebSocket(`ws://127.0.0.1:${server.address().port}`);
    return {
      server,
      dial,
      asked: 'message',
      write: (socket, text, fin) => socket.send(text, { fin }),
    };
  },
  async 'the unix socket'() {
    const path = join(tempDir(), 'socket');
    const server = createServer().listen(path);
    await once(server, 'listening');
    const write = (socket, text, fin) => socket.write(fin ? `${text}\n` : text);
    return { server, dial: dialSocket(path), asked: 'data', write };
  },
};

test.each(Object.keys(PIECEMEAL))(
  'on %s, a frame that takes a minute to arrive keeps its link',
  async (name) => {
    const { server, dial, asked, write } = await PIECEMEAL[name]();
    const clock = new SimulatedClock();
    const client = createClient({ dial, clock });
    onTestFinished(() => client.close().then(() => server.close()));
    const [socket] = await once(server, 'connection');
    socket.on('error', () => {});
    await once(socket, asked);
    write(socket, '{"id":1,"result":{}}', true);
    const link = await client.connection.opened();
    const status = link.request('_acpmux/status', {});
    write(socket, '{"id":2,"result":"', false);
    for (let piece = 0; piece < 6; piece++) {
      await clock.advance(10_000);
      write(socket, 'slow', false);
      await firstValueFrom(link.heard);
      await settle();
    }
    write(socket, '"}', true);

    expect(await status).toBe('slow'.repeat(6));
    expect(client.connection.link).toBe(link);
  },
);

test('a dial that hangs is given up after 15 s', async () => {
  const { page, clock } = await world();
  const { client, route } = await page();
  route.stallDials();
  route.cut();
  await clock.advance(1000);
  route.admitDials();
  await clock.advance(15_000);
  expect(client.connection.state.status).toBe('open');
});

test('a notification that makes no sense harms no tab', async () => {
  const { page, clock } = await world();
  let inject;
  const down = (message, _, deliver) => {
    inject = deliver;
    return message;
  };
  const { client } = await page({ intercept: { down } });
  const tab = await client.newChat();
  const sessionId = tab.view.chat;
  for (const params of [
    null,
    {},
    { sessionId },
    { sessionId, events: [null, {}], sessionIds: 7 },
  ]) {
    for (const method of ['_statechat/events', '_acpmux/event', '_acpmux/lagged', 'unknown']) {
      inject({ method, params });
      await settle();
    }
  }
  await clock.advance(1000);

  expect(await tab.prompt('hello').text()).toBe('hello');
  expect(tab.view.rows).toHaveLength(2);
});

test('a client over a port ends when the port closes, unless it can make another', async () => {
  await using engine = await createEngine();
  const served = [];
  const port = () => {
    const { port1, port2 } = new MessageChannel();
    engine.serve(port1);
    served.push(port1);
    return port2;
  };
  await using once = await connect({ port: port() });
  await using again = await connect({ port });
  for (const it of served.splice(0)) it.close();
  await vi.waitFor(() => expect(served).toHaveLength(1), { timeout: 30_000 });

  expect(await again.list()).toEqual([]);
  await expect(once.list()).rejects.toMatchObject({ reason: 'connection.ended' });
});

test('the browser’s client offers its token as a subprotocol', async () => {
  vi.stubGlobal(
    'WebSocket',
    class extends WebSocket {
      // Browsers report a failed handshake by `close`, and do not throw if `error` goes unheard.
      constructor(...args) {
        super(...args);
        this.on('error', () => {});
      }
    },
  );
  onTestFinished(() => vi.unstubAllGlobals());
  await using engine = await createEngine();
  const { url, token } = await engine.listen();
  await using client = await connect({ url, token });

  expect(await client.list()).toEqual([]);
  await expect(connect({ url, token: 'wrong' })).rejects.toThrow(/takes this token/);
});
