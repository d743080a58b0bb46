import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/client-node.js';
import { listen } from '../../src/host/listen.js';
import { testHub } from '../support/test-hub.js';

async function served(options = {}) {
  const { hub, clock, client } = await testHub();
  const listening = await listen(hub, { listen: '127.0.0.1:0', ...options });
  onTestFinished(() => listening.close());
  const origin = new URL(listening.link().url).origin;
  const token = (method, bearer, headers = {}) =>
    fetch(`${origin}/token`, {
      method,
      headers: { authorization: `Bearer ${bearer}`, ...headers },
    });
  const newCode = () => fragmentOf(listening.link().url).code;
  return { listening, clock, client, origin, token, newCode };
}

const fragmentOf = (url) => Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1)));

test('a link holds a code in its fragment, and not the token', async () => {
  const { client, listening } = await served();
  const { url } = await client.request('_statechat/link', { chat: 'box/a&b', inspector: true });
  expect(url.split('#')[0]).toBe(`http://${listening.address}/`);
  expect(fragmentOf(url)).toEqual({ code: expect.any(String), chat: 'box/a&b', view: 'inspector' });
  expect(url).not.toContain(listening.token);
});

test('a link is not made over a WebSocket, whose token may be only a fleet’s', async () => {
  const { listening } = await served();
  await using remote = await connect({ url: listening.url, token: listening.token });
  await expect(remote.request('_statechat/link', {})).rejects.toMatchObject({
    reason: 'link.local_only',
  });
});

test('a code is traded for the token once', async () => {
  const { listening, token, newCode } = await served();
  const code = newCode();
  const first = await token('POST', code);
  expect(await first.text()).toBe(listening.token);
  expect(first.headers.get('cache-control')).toBe('no-store');
  expect((await token('POST', code)).status).toBe(401);
});

test('a code lasts two minutes', async () => {
  const { clock, token, newCode } = await served();
  const [early, late] = [newCode(), newCode()];
  await clock.advance(119_999);
  expect((await token('POST', early)).status).toBe(200);
  await clock.advance(1);
  expect((await token('POST', late)).status).toBe(401);
});

test('only the newest 64 codes are kept', async () => {
  const { token, newCode } = await served();
  const codes = Array.from({ length: 65 }, newCode);
  expect((await token('POST', codes[0])).status).toBe(401);
  expect((await token('POST', codes[1])).status).toBe(200);
});

test('a code is not a token, and another origin cannot spend it', async () => {
  const { listening, token, newCode } = await served();
  const code = newCode();
  expect((await token('GET', code)).status).toBe(401);
  expect((await token('GET', listening.token)).status).toBe(200);
  expect((await token('POST', code, { origin: 'http://localhost:1' })).status).toBe(403);
  expect((await token('POST', code)).status).toBe(200);
});

test('the page comes with a policy that allows only its own files', async () => {
  const { origin } = await served();
  const response = await fetch(origin);
  expect(await response.text()).toContain('<title>statechat</title>');
  const policy = response.headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
});

test('nothing outside the page’s folder is served, and a bad range does no harm', async () => {
  const { origin } = await served();
  const status = (path, headers = {}) =>
    new Promise((resolve) =>
      request(origin, { path, headers }, (it) => resolve(it.resume().statusCode)).end(),
    );
  for (const path of ['/../cli.cjs', '/%2e%2e/cli.cjs', '/..%2fcli.cjs', '/%00', '/%', '//']) {
    expect([path, await status(path)]).toEqual([path, path === '//' ? 200 : 404]);
  }
  expect(await status('/', { range: 'bytes=50-10' })).toBe(200);
});

test('the licences of bundled packages ship with them', () => {
  const notices = readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
  expect(notices).toMatch(/^commander \d.*Permission is hereby granted/ms);
});
