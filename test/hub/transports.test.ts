import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { startDaemon } from '../../src/host/daemon.js';
import { listen } from '../../src/host/listen.js';
import { memoryChannels } from '../../src/io/memory-channel.js';
import { portChannel } from '../../src/io/port-channel.js';
import { streamChannel } from '../../src/io/stream-channel.js';
import { wsChannel } from '../../src/io/ws-channel.js';
import { tempDir } from '../support/temp-dir.js';
import { testDaemon, testHome } from '../support/test-daemon.js';
import { testHub } from '../support/test-hub.js';
import { textIn, wireClient } from '../support/wire-client.js';

const MIB = 1024 * 1024;

async function listening(websocket = {}) {
  const made = await testHub({ home: tempDir() });
  const listener = await listen(made.hub, { listen: '127.0.0.1:0', ...websocket });
  onTestFinished(() => listener.close());
  return { ...made, ...listener };
}

const TRANSPORTS = {
  memory({ hub }) {
    const [ours, theirs] = memoryChannels();
    hub.accept(theirs);
    return ours;
  },
  'a MessagePort'({ hub }) {
    const { port1, port2 } = new MessageChannel();
    hub.accept(portChannel(port1, 'hub'));
    return portChannel(port2, 'client');
  },
  'the unix socket'({ socket }) {
    const stream = createConnection(socket);
    return streamChannel(stream, stream);
  },
  async 'a WebSocket'({ url, token }) {
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } });
    await once(socket, 'open');
    return wsChannel(socket);
  },
};

describe.each(Object.entries(TRANSPORTS))('over %s', (_, dial) => {
  test('a chat carries text of any script and size whole', async () => {
    const client = wireClient(await dial(await listening()));
    const chat = await client.newChat();
    const text = '😀語\u2028"\n'.repeat(200_000);
    await client.prompt(chat, text);
    expect(textIn(await client.events(chat, { kinds: ['agent_message_chunk'] })) === text).toBe(
      true,
    );
  });

  test('closing the hub closes the client', async () => {
    const made = await listening();
    const client = wireClient(await dial(made));
    await client.request('initialize');
    await made.hub.close();
    await client.closed;
    await expect(client.request('initialize')).rejects.toMatchObject({ reason: 'connection.lost' });
  });
});

describe.each(['the unix socket', 'a WebSocket'])(
  'a reader on %s that stops reading',
  (transport) => {
    test('holds up nobody, is told that it lagged, and catches up by seq', async () => {
      const made = await listening();
      const sessionId = await made.client.newChat();
      const channel = await TRANSPORTS[transport](made);
      const slow = wireClient(channel);
      const { lastSeq } = await slow.request('_acpmux/attach', { sessionId, eventStream: true });
      channel.pause();
      await made.client.prompt(sessionId, 'chunks 4000 10000');
      channel.resume();

      expect(await slow.notified('_acpmux/lagged')).toMatchObject({ sessionIds: [sessionId] });
      const records = slow.all('_acpmux/event');
      expect(records.length).toBeLessThan(2000);
      for (let page = records; page.length > 0; records.push(...page)) {
        page = await slow.events(sessionId, { afterSeq: records.at(-1).seq });
      }
      expect(records.map((it) => it.seq)).toEqual(records.map((_, index) => lastSeq + 1 + index));
      expect(textIn(records)).toHaveLength(40_000_000);
    });
  },
);

test('a MessagePort client that takes nothing is sent a bounded amount', async () => {
  const { hub, client } = await testHub();
  const sessionId = await client.newChat();
  const { port1, port2 } = new MessageChannel();
  hub.accept(portChannel(port1, 'hub'));
  const frames = [];
  port2.on('message', (frame) => frames.push(frame));
  port2.postMessage(0);
  port2.postMessage(JSON.stringify({ id: 1, method: '_acpmux/attach', params: { sessionId } }));
  await once(port2, 'message');
  await client.prompt(sessionId, 'chunks 4000 10000');
  await hub.close();
  await once(port2, 'close');
  expect(frames.join('').length).toBeLessThan(8 * MIB);
});

describe('a bad frame', () => {
  test.each(
    [
      ['not json', null, -32700, 'not JSON'],
      ['[1]', null, -32600, 'not a JSON-RPC message'],
      ['{"id":4}', 4, -32600, '"method"'],
      ['{"id":"a","method":"toString"}', 'a', -32601, 'Unknown method "toString"'],
      ['{"id":1,"method":"_acpmux/info"}', 1, -32602, 'sessionId is missing'],
      [
        '{"id":1,"method":"_acpmux/events","params":{"sessionId":"a","limit":-1}}',
        1,
        -32602,
        'limit is wrong',
      ],
      [
        '{"id":1,"method":"session/cancel","params":{"sessionId":"nope"}}',
        1,
        -32002,
        'no chat "nope"',
      ],
      ['['.repeat(100_000) + ']'.repeat(100_000), null, -32700, 'nested deeper'],
      ['x'.repeat(40 * MIB), null, -32000, 'the limit is 15728640'],
    ].map(([frame, ...rest]) => [frame.slice(0, 70), frame, ...rest]),
  )('%s is named, and the connection goes on', async (_, frame, id, code, words) => {
    const socket = createConnection((await listening()).socket);
    const replies = createInterface(socket)[Symbol.asyncIterator]();
    const reply = async () => JSON.parse((await replies.next()).value);
    socket.write(`${frame}\r\n\n`);
    expect(await reply()).toMatchObject({
      id,
      error: { code, message: expect.stringContaining(words) },
    });
    socket.write('{"id":9,"method":"_statechat/ping"}\n');
    expect(await reply()).toMatchObject({ id: 9, result: {} });
  });

  test('too large for a WebSocket costs only itself', async () => {
    const { url, token } = await listening();
    const socket = new WebSocket(`${url}?token=${token}`);
    await once(socket, 'open');
    const ask = async (frame) => {
      socket.send(frame);
      return JSON.parse((await once(socket, 'message'))[0]);
    };
    expect((await ask('x'.repeat(16 * MIB))).error.data.reason).toBe('message.too_large');
    expect(await ask('{"id":1,"method":"_statechat/ping"}')).toMatchObject({ result: {} });
  });
});

describe('the WebSocket listener', () => {
  async function statusOf(url, { protocols = [], ...headers } = {}) {
    const socket = new WebSocket(url, protocols, { headers });
    socket.on('error', () => {});
    const status = await new Promise((resolve) => {
      socket.on('upgrade', (response) => resolve(response.statusCode));
      socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
    });
    socket.terminate();
    return status;
  }

  test('takes its token in three ways, and nothing else', async () => {
    const { url, token } = await listening();
    expect(await statusOf(url, { authorization: `Bearer ${token}` })).toBe(101);
    expect(await statusOf(`${url}/?token=${token}`)).toBe(101);
    const browser = new WebSocket(url, [`acpmux.token.${token}`, 'acpmux.v1']);
    await once(browser, 'open');
    expect(browser.protocol).toBe('acpmux.v1');
    expect(await statusOf(url)).toBe(401);
    expect(await statusOf(`${url}/?token=`)).toBe(401);
    expect(await statusOf(url, { authorization: `Bearer ${token}x` })).toBe(401);
  });

  test('refuses other hosts and origins, token or no token', async () => {
    const { url, address, token } = await listening({
      allowedHosts: ['lab.test'],
      allowedOrigins: ['http://localhost:5173/'],
    });
    const port = address.split(':')[1];
    const status = (headers) => statusOf(url, { authorization: `Bearer ${token}`, ...headers });
    for (const host of [`localhost:${port}`, `[::1]:${port}`, 'LAB.test'])
      expect(await status({ host })).toBe(101);
    for (const host of ['other.test', 'localhost.other.test', '192.0.2.1'])
      expect(await status({ host })).toBe(403);
    for (const origin of [`http://localhost:${port}`, 'http://localhost:5173'])
      expect(await status({ origin })).toBe(101);
    for (const origin of ['null', 'http://localhost:1', `http://other.test:${port}`])
      expect(await status({ origin })).toBe(403);
  });
});

describe('a home', () => {
  test('holds only files that its owner alone can read, and keeps its token', async () => {
    const home = join(tempDir(), 'new');
    const options = { config: { websocket: { listen: '127.0.0.1:0' } } };
    const { client, daemon } = await testDaemon(home, options);
    expect((await client.request('_acpmux/status')).listen).toMatch(/^127\.0\.0\.1:[1-9]/);
    for (const name of ['.', ...readdirSync(home)])
      expect([name, statSync(join(home, name)).mode & 0o077]).toEqual([name, 0]);
    const token = readFileSync(join(home, 'token'), 'utf8');
    await daemon.close();
    await testDaemon(home, options);
    expect(readFileSync(join(home, 'token'), 'utf8')).toBe(token);
  });

  test('refuses a second daemon, which disturbs nothing', async () => {
    const { home, client } = await testDaemon();
    const chat = await client.newChat();
    await expect(startDaemon({ home })).rejects.toMatchObject({
      reason: 'home.locked',
      message: expect.stringContaining('connect'),
    });
    expect(statSync(join(home, 'statechat.sock')).isSocket()).toBe(true);
    expect((await client.prompt(chat, 'hello')).stopReason).toBe('end_turn');
  });

  test('is given up when its port is taken, with the way out', async () => {
    const { daemon } = await testDaemon();
    const home = testHome({ websocket: { listen: daemon.listen } });
    await expect(startDaemon({ home })).rejects.toThrow(/EADDRINUSE.*websocket\.listen/);
    await testDaemon(home, { config: { websocket: { listen: '127.0.0.1:0' } } });
  });
});
