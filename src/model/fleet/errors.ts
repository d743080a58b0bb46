import { notFound, StatechatError } from '../errors.js';

export function peerUnreachable(peer: string, why: string): StatechatError {
  const message = `The host ${peer} cannot be reached, so the request was not sent. ${why}`;
  return new StatechatError('peer_unreachable', message, { data: { peer, mayHaveRun: false } });
}

export function peerDisconnected(peer: string): StatechatError {
  const message = `The host ${peer} did not answer, so the request may or may not have run. A prompt can be sent again under the same promptId, and runs at most once.`;
  return new StatechatError('peer_disconnected', message, { data: { peer, mayHaveRun: true } });
}

export function unknownPeer(name: string): StatechatError {
  const message = `No host is called ${JSON.stringify(name.slice(0, 100))}. "statechat host ls" lists them.`;
  return notFound('peer.not_found', message);
}

export function notOnPeer(peer: string, key: string): StatechatError {
  const message = `The host ${peer} has no chat ${JSON.stringify(key)}. "statechat ls" lists the chats.`;
  return notFound('session.not_found', message);
}

export function peerBabbles(peer: string, what: string): StatechatError {
  const message = `The host ${peer} sent ${what}. Check that its address is a daemon’s.`;
  return new StatechatError('peer.malformed', message, { data: { peer } });
}
