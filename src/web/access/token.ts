/** Not a cookie, which a browser would also send to every other port of this host. */
const TOKEN_KEY = 'statechat.token';

export type Access =
  { token: string } | { token?: undefined; why: 'none' | 'link' | 'offline' | 'origin' };

const askDaemon = (method: 'GET' | 'POST', bearer: string): Promise<Response> =>
  fetch('token', { method, headers: { authorization: `Bearer ${bearer}` } });

/** Trades a link's code for the token. A spent link does no harm to a browser that is signed in. */
export async function gainAccess(code: string | null): Promise<Access> {
  const reply = code ? await askDaemon('POST', encodeURIComponent(code)).catch(() => null) : null;
  if (reply?.ok) localStorage.setItem(TOKEN_KEY, await reply.text());
  const token = localStorage.getItem(TOKEN_KEY);
  if (token) return { token };
  if (!reply) return { why: code ? 'offline' : 'none' };
  return { why: reply.status === 403 ? 'origin' : 'link' };
}

/** A refused WebSocket looks to a page like an absent daemon. This tells them apart. */
export async function refusalOf(token: string): Promise<'token' | 'origin' | undefined> {
  // A POST, which carries the origin as the WebSocket did; and no code is empty, so it spends none.
  const asked = Promise.all([askDaemon('GET', token), askDaemon('POST', '')]);
  const [asHolder, asOrigin] = await asked.catch(() => []);
  if (asOrigin?.status === 403) return 'origin';
  return asHolder?.status === 401 ? 'token' : undefined;
}

export function forgetToken(): void {
  localStorage.removeItem(TOKEN_KEY);
}

/** Calls back when another page of this browser signs in or, with null, out. */
export function onTokenChange(changed: (token: string | null) => void): void {
  addEventListener('storage', ({ key, newValue }) => {
    if (key === TOKEN_KEY || key === null) changed(newValue);
  });
}
