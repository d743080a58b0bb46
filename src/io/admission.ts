import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { TOKEN_SUBPROTOCOL } from '../model/subprotocols.js';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

export interface AdmissionRules {
  token: string;
  /** Also admitted: what the other hosts of a fleet on NATS dial with. */
  fleetToken?: string;
  /** The address that the listener is bound to. */
  host: string;
  port: number;
  allowedHosts: readonly string[];
  allowedOrigins: readonly string[];
}

export interface Refusal {
  status: 401 | 403;
  text: string;
}

const parseUrl = (text: string): URL | undefined =>
  URL.canParse(text) ? new URL(text) : undefined;

/** Refuses a page of another site, whether it comes under its own name (DNS rebinding) or ours. */
export function checkPlace(
  { headers }: IncomingMessage,
  rules: AdmissionRules,
): Refusal | undefined {
  const names = [...LOOPBACK_NAMES, ...rules.allowedHosts.map((name) => name.toLowerCase())];
  const host = parseUrl(`http://${headers.host ?? ''}`)?.hostname ?? '';
  const isWide = !LOOPBACK_NAMES.includes(rules.host) && rules.host !== '::1';
  if (!names.includes(host) && !(isWide && isIP(host.replace(/^\[|\]$/g, '')))) {
    return { status: 403, text: 'This host name is not served. Add it to websocket.allowedHosts.' };
  }
  const origin = headers.origin?.toLowerCase();
  const own = names.map((name) => parseUrl(`http://${name}:${rules.port}`)?.origin);
  if (origin === undefined || own.includes(origin) || rules.allowedOrigins.includes(origin))
    return undefined;
  return { status: 403, text: 'This origin is not allowed. Add it to websocket.allowedOrigins.' };
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function checkToken(
  { headers, url = '' }: IncomingMessage,
  { token, fleetToken = token }: AdmissionRules,
): Refusal | undefined {
  const protocols = headers['sec-websocket-protocol']?.split(',').map((it) => it.trim()) ?? [];
  const offered = [
    /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1],
    protocols.find((it) => it.startsWith(TOKEN_SUBPROTOCOL))?.slice(TOKEN_SUBPROTOCOL.length),
    parseUrl(`http://host${url}`)?.searchParams.get('token'),
  ];
  const isOurs = (it: string): boolean =>
    [token, fleetToken].some((ours) => timingSafeEqual(digest(it), digest(ours)));
  if (offered.some((it) => it && isOurs(it))) return undefined;
  return {
    status: 401,
    text: "The token is wrong or missing. Send websocket.token, or the home's token file, as a Bearer token.",
  };
}
