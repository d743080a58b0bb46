import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import sirv from 'sirv';
import { type AdmissionRules, checkToken } from '../../io/admission.js';
import { programPath } from '../../io/program-path.js';
import type { LinkCodes } from './link-codes.js';

/** The page's own files and its own daemon. Images come only from bytes that the page holds. */
const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  'trusted-types page-host',
].join('; ');

const HEADERS = new Map([
  ['content-security-policy', CONTENT_POLICY],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
]);

function reply(response: ServerResponse, status: number, text: string): void {
  const headers = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' };
  response.writeHead(status, headers).end(text);
}

function bearerOf({ headers }: IncomingMessage): string {
  return headers.authorization?.replace(/^Bearer +/i, '') ?? '';
}

/**
 * Serves the page's files, which hold no data, and `/token`. A POST there trades a link's code for
 * the token; a GET says whether a token is right, which a browser's WebSocket does not.
 */
export function servePage(rules: AdmissionRules, codes: LinkCodes): RequestListener {
  let serveFile: ReturnType<typeof sirv> | undefined;

  return (request, response) => {
    response.setHeaders(HEADERS);
    const { method, url } = request;
    if (url === '/token' && method === 'POST') {
      if (codes.redeem(bearerOf(request))) reply(response, 200, rules.token);
      else reply(response, 401, 'This link has been used or has expired. Run `statechat web`.');
    } else if (method !== 'GET' && method !== 'HEAD') {
      reply(response.setHeader('allow', 'GET, HEAD'), 405, 'This address serves a page.');
    } else if (url === '/token') {
      const refusal = checkToken(request, rules);
      reply(response, refusal?.status ?? 200, refusal?.text ?? 'The token is right.');
    } else {
      // `dev` looks at the disk each time, so a daemon that outlives an upgrade serves whole files.
      serveFile ??= sirv(join(dirname(programPath('cli.cjs')), 'web'), { dev: true, etag: true });
      // No file needs ranges, and sirv throws on one that runs backwards.
      delete request.headers.range;
      serveFile(request, response, () => reply(response, 404, 'There is no such file.'));
    }
  };
}
