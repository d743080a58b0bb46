import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { Rpc } from '../../../src/io/rpc.js';
import { wsChannel } from '../../../src/io/ws-channel.js';

/**
 * A daemon that lists chats over the acpmux wire and knows none of statechat's additions. With no
 * `pageRows` it is an older one, which answers in one reply whatever it is asked.
 */
export function plainDaemon(rows, { pageRows = Number.POSITIVE_INFINITY, methods = {} } = {}) {
  const links = new Set();
  const requests = [];
  function list({ cursor, withTools }) {
    const start = Number(cursor ?? 0);
    const end = start + pageRows;
    const page = daemon.rows.slice(start, end);
    return {
      sessions: withTools ? page : page.map(({ tools, ...rest }) => rest),
      nextCursor: end < daemon.rows.length ? String(end) : undefined,
    };
  }
  const served = { '_acpmux/sessions': list, '_acpmux/watch': list, ...methods };
  const daemon = {
    rows,
    list,
    asked: (method) => requests.filter((it) => it.method === method).map((it) => it.params),
    accept(channel) {
      const rpc = new Rpc(channel, {
        request(method, params) {
          requests.push({ method, params });
          return served[method]?.(params) ?? {};
        },
        closed: () => links.delete(link),
      });
      const link = { rpc, channel };
      links.add(link);
    },
    notify(method, params) {
      for (const { rpc } of links) rpc.notify(method, params);
    },
    changed: (session, kind = 'status') =>
      daemon.notify('_acpmux/session_changed', { sessionId: session.sessionId, kind, session }),
    sendFrame(frame) {
      for (const { channel } of links) channel.send(frame);
    },
  };
  return daemon;
}

/** Serves each daemon on loopback under its name, and gives the `peers` of a config for them. */
export async function serveDaemons(daemons) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket, { url }) => daemons[url.slice(1)].accept(wsChannel(socket)));
  await once(server, 'listening');
  const urlOf = (name) => `ws://127.0.0.1:${server.address().port}/${name}`;
  return {
    peers: Object.fromEntries(Object.keys(daemons).map((name) => [name, { url: urlOf(name) }])),
    close() {
      for (const socket of server.clients) socket.terminate();
      server.close();
    },
  };
}
