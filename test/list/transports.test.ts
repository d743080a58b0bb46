import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { Rpc } from '../../src/io/rpc.js';
import { streamChannel } from '../../src/io/stream-channel.js';
import { wsChannel } from '../../src/io/ws-channel.js';
import { handSource, listHub } from './support/list-hub.js';
import { summary } from './support/rows.js';

const links = {
  async stream(accept) {
    const [up, down] = [new PassThrough(), new PassThrough()];
    accept(streamChannel(up, down));
    return streamChannel(down, up);
  },
  async WebSocket(accept) {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    onTestFinished(() => server.close());
    server.on('connection', (socket) => accept(wsChannel(socket)));
    await once(server, 'listening');
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
    socket.on('message', (_, isBinary) => expect(isBinary).toBe(false));
    await once(socket, 'open');
    return wsChannel(socket);
  },
};

test.each(Object.keys(links))('pages cross a %s intact, between other frames', async (kind) => {
  const chats = Array.from({ length: 300 }, (_, n) =>
    summary(`語${n}`, { updatedAt: 1000 - n, preview: '語😀"\n'.repeat(n === 7 ? 100_000 : 400) }),
  );
  const source = handSource(chats);
  const heard = [];
  const channel = await links[kind](listHub([source]).accept);
  const rpc = new Rpc(channel, { notification: (_, params) => heard.push(params.session) });
  onTestFinished(() => rpc.close());
  await rpc.request('_acpmux/watch', { limit: 1 });

  const replies = [{}, { limit: 1 }, {}].map((params) => rpc.request('_acpmux/sessions', params));
  await replies[0];
  source.put(chats[0]);
  const lists = (await Promise.all(replies)).map(({ sessions }) => sessions);
  await rpc.request('initialize', {});
  expect(lists).toEqual([chats, [chats[0]], chats]);
  expect(heard).toEqual([chats[0]]);
});
