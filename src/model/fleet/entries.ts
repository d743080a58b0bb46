import * as v from 'valibot';

const whole = v.pipe(v.number(), v.safeInteger());

/**
 * Orders one host's writes, so that an old entry played back changes nothing. Each time that a
 * host joins, it starts a higher generation and writes all its rows again.
 */
const version = { generation: whole, count: whole };

/** Under `host.<name>`: where a host is. Writing it again is the heartbeat. */
export const hostEntry = v.object({
  ...version,
  /** `left`: it stopped. `retired`: a person removed it, and its rows go too. */
  state: v.picklist(['up', 'left', 'retired']),
  daemonId: v.string(),
  url: v.pipe(v.string(), v.url()),
  heartbeatMs: v.number(),
  /** How many chats it has, once it has written them all in this generation. */
  chats: v.nullable(whole),
});

/** Under `chat.<name>.<hash>`. A deletion is an entry too, since NATS's own cannot be signed. */
export const chatEntry = v.object({
  ...version,
  sessionId: v.string(),
  kind: v.optional(v.string()),
  seq: v.optional(v.number()),
  /** Absent once the chat is deleted. */
  session: v.optional(v.unknown()),
});

export type HostEntry = v.InferOutput<typeof hostEntry>;
export type ChatEntry = v.InferOutput<typeof chatEntry>;
export type Version = Pick<HostEntry, 'generation' | 'count'>;

export function isNewer(version: Version, than: Version | undefined): boolean {
  return !than || (version.generation - than.generation || version.count - than.count) > 0;
}

/** A dot would split a name into two parts of a key. */
const inKey = (host: string): string => host.replaceAll('.', '=');

export const hostKey = (host: string): string => `host.${inKey(host)}`;
export const chatEntryKey = (host: string, hash: string): string => `chat.${inKey(host)}.${hash}`;
export const allChatsOf = (host: string): string => chatEntryKey(host, '*');

/** Whose entry a key holds; and, if it is a chat's, that chat's hash. */
export function ownerOf(key: string): { host: string; hash: string | undefined } {
  const [, host = '', hash] = key.split('.');
  return { host: host.replaceAll('=', '.'), hash };
}
