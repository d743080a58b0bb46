import { StatechatError } from '../errors.js';
import type { FleetConfig, PeerConfig } from './config.js';

function isLoopback(hostname: string): boolean {
  return /^(localhost|\[::1\]|127(\.\d{1,3}){3})$/i.test(hostname);
}

/** The URL without whatever in it could be a secret. */
export function publicUrl(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname.replace(/\/$/, '')}`;
}

/** Throws if a secret would cross a network unencrypted and the config has not allowed that. */
function checkEncrypted({ url, token, allowCleartext }: PeerConfig): void {
  const { protocol, hostname, username, password, search } = new URL(url);
  const hasSecret = Boolean(token || username || password || search);
  const isEncrypted = ['wss:', 'https:', 'tls:'].includes(protocol);
  if (!hasSecret || isEncrypted || isLoopback(hostname) || allowCleartext) return;
  throw new StatechatError(
    'peer.cleartext',
    `A token would go to ${publicUrl(url)} unencrypted. Use TLS or a tunnel to 127.0.0.1; or, on a network that you trust, set allowCleartext (--allow-cleartext).`,
  );
}

/** The same for NATS, where credentials in one server's URL go to whichever server answers. */
export function checkClusterEncrypted({ nats, allowCleartext }: FleetConfig): void {
  const token = nats.map((url) => new URL(url).username).find(Boolean);
  for (const url of nats) checkEncrypted({ url, token, allowCleartext });
}

/** Throws unless a peer at this address can be dialled, and safely. */
export function checkDialable(address: PeerConfig): void {
  if (!/^(ws|http)s?:/i.test(address.url)) {
    throw new StatechatError(
      'address.invalid',
      'A peer’s url must start with ws:// or wss://. Over ssh, forward its port (ssh -L) and use ws://127.0.0.1:PORT.',
    );
  }
  checkEncrypted(address);
}
