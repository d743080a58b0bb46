import { once } from 'node:events';
import { createServer, type RequestListener, STATUS_CODES } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { WebSocketServer } from 'ws';
import { messageOf, StatechatError } from '../model/errors.js';
import { MAX_CONNECTIONS, REFUSED_CONNECTIONS } from '../model/limits.js';
import { SUBPROTOCOL } from '../model/subprotocols.js';
import { type AdmissionRules, checkPlace, checkToken } from './admission.js';
import type { Channel } from './channel.js';
import { withinConnectionLimit } from './connection-limit.js';
import { WS_OPTIONS, wsChannel } from './ws-channel.js';

/** Short, because a connection that has shown no token yet still takes one of the places. */
const HANDSHAKE_MS = 10_000;

export interface WebListenerOptions extends AdmissionRules {
  accept(channel: Channel): void;
  /** Serves plain HTTP requests, once their Host and Origin have passed. */
  serve: RequestListener;
}

export interface WebListener {
  /** As `host:port`. */
  address: string;
  close(): void;
}

export async function listenOnWeb(options: WebListenerOptions): Promise<WebListener> {
  const rules = { ...options };
  const sockets = new WebSocketServer({
    ...WS_OPTIONS,
    noServer: true,
    clientTracking: false,
    // Echoing the other subprotocol would put the token in the reply.
    handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
  });
  const server = createServer({ headersTimeout: HANDSHAKE_MS }, (request, response) => {
    const refusal = checkPlace(request, rules);
    if (refusal)
      response.writeHead(refusal.status, { 'content-type': 'text/plain' }).end(refusal.text);
    else options.serve(request, response);
  });
  server.maxConnections = MAX_CONNECTIONS + REFUSED_CONNECTIONS;
  const admit = withinConnectionLimit(options.accept);
  server.on('upgrade', (request, socket, head) => {
    const refusal = checkPlace(request, rules) ?? checkToken(request, rules);
    if (!refusal)
      return sockets.handleUpgrade(request, socket, head, (it) => admit(wsChannel(it), it));
    const { status, text } = refusal;
    const headers = `Connection: close\r\nContent-Type: text/plain\r\nContent-Length: ${text.length}`;
    socket.on('error', () => {});
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () =>
      socket.destroy(),
    );
  });
  try {
    await once(server.listen(options.port, options.host), 'listening');
  } catch (error) {
    throw new StatechatError(
      'listen.failed',
      `Cannot listen on ${options.host}:${options.port} (${messageOf(error)}). Set websocket.listen in config.json to another address; port 0 takes any free one.`,
      { cause: error },
    );
  }
  // Running out of descriptors costs the connection being accepted, not the daemon.
  server.on('error', () => {});
  const { address, port } = server.address() as AddressInfo;
  rules.port = port;
  return {
    address: `${isIPv6(address) ? `[${address}]` : address}:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}
