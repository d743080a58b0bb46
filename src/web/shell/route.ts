/** What the address's fragment says. */
export interface Route {
  chat: string | null;
  inspector: boolean;
}

export function readRoute(): Route & { code: string | null } {
  const fields = new URLSearchParams(location.hash.slice(1));
  const inspector = fields.get('view') === 'inspector';
  return { chat: fields.get('chat') || null, inspector, code: fields.get('code') };
}

export function hrefOf({ chat, inspector }: Partial<Route>): string {
  const fields = new URLSearchParams();
  if (chat) fields.set('chat', chat);
  if (inspector) fields.set('view', 'inspector');
  return `#${fields}`;
}

export function writeRoute(route: Route): void {
  const href = hrefOf(route);
  if (href !== (location.hash || '#')) history.replaceState(null, '', href);
}

/** Gives the link's code, and takes it out of the address. */
export function takeCode(): string | null {
  const { code, ...route } = readRoute();
  writeRoute(route);
  return code;
}
