import { SUBPROTOCOL, TOKEN_SUBPROTOCOL } from '../../model/subprotocols.js';
import { Backlog, type Channel } from '../channel.js';
import { addressOf, checkSendable, type Dial, unreachable, webSocketUrl } from './dial.js';

/** A daemon says nothing until it is greeted, so no frame can come before `listen`. */
function channelOver(socket: WebSocket): Channel {
  return {
    backlog: new Backlog(),
    listen(listener) {
      socket.onmessage = ({ data }) => listener.frame(String(data));
      socket.onclose = () => listener.closed();
    },
    send(frame) {
      if (socket.readyState === socket.OPEN) socket.send(frame);
    },
    close: () => socket.close(),
  };
}

/** Dials with the platform's own WebSocket, which can carry a token only as a subprotocol. */
export function dialBrowserWebSocket(given: string, token?: string): Dial {
  return (signal) =>
    new Promise((resolve, reject) => {
      const url = webSocketUrl(given);
      checkSendable(token, /^[\w!#$%&'*+.^`|~-]+$/);
      const socket = new WebSocket(url, [
        SUBPROTOCOL,
        ...(token ? [TOKEN_SUBPROTOCOL + token] : []),
      ]);
      signal.addEventListener('abort', () => socket.close());
      socket.onopen = () => resolve(channelOver(socket));
      // Browsers hide the HTTP status, so a refusal looks the same as an absent daemon.
      const remedy = 'Check that it is running, and that it takes this token and this origin.';
      socket.onclose = () => reject(unreachable(addressOf(url), remedy));
    });
}
