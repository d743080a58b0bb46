import { randomBytes } from 'node:crypto';
import type { Clock } from '../../actors/runtime.js';
import { LINK_CODE_MS, LINK_CODES } from '../../model/site/limits.js';
import type { LinkOptions, PageLink } from '../../model/site/wire.js';

/** A listener on every address is reached at the loopback one. */
const reachable = (address: string): string =>
  address.replace(/^0\.0\.0\.0:/, '127.0.0.1:').replace(/^\[::\]:/, '[::1]:');

/** The codes in links to the page, each of which can be traded for the token once. */
export class LinkCodes {
  readonly #clock: Clock;
  /** When each unused code expires, oldest first. */
  readonly #expiries = new Map<string, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The code is in the fragment, which a browser sends to no server and puts in no Referer. */
  link(address: string, { chat, inspector }: LinkOptions = {}): PageLink {
    const code = randomBytes(18).toString('base64url');
    const expiresAt = this.#clock.now() + LINK_CODE_MS;
    this.#expiries.set(code, expiresAt);
    const [oldest = code] = this.#expiries.keys();
    if (this.#expiries.size > LINK_CODES) this.#expiries.delete(oldest);

    const fragment = new URLSearchParams({ code });
    if (chat) fragment.set('chat', chat);
    if (inspector) fragment.set('view', 'inspector');
    return { url: `http://${reachable(address)}/#${fragment}`, expiresAt };
  }

  /** Whether the code was good. It is not any more. */
  redeem(code: string): boolean {
    const expiresAt = this.#expiries.get(code) ?? 0;
    return this.#expiries.delete(code) && this.#clock.now() < expiresAt;
  }
}
