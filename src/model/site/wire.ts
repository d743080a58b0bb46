import * as v from 'valibot';
import { MAX_ID_CHARS } from '../limits.js';

export const LINK_PARAMS = v.object({
  /** The chat to show first. */
  chat: v.optional(v.pipe(v.string(), v.nonEmpty(), v.maxLength(2 * MAX_ID_CHARS))),
  /** Whether to show the inspector first. */
  inspector: v.optional(v.boolean()),
});

/** Where in the page a link leads. */
export type LinkOptions = v.InferOutput<typeof LINK_PARAMS>;

/** A link that signs one browser in to the page. It holds a code that works once, never the token. */
export interface PageLink {
  url: string;
  expiresAt: number;
}

declare module '../wire.js' {
  interface WireMethods {
    '_statechat/link': { params: LinkOptions; result: PageLink };
  }
}
