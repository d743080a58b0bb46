import { jetstreamManager } from '@nats-io/jetstream';
import { type KvEntry, Kvm } from '@nats-io/kv';
import { type ConnectionOptions, connect } from '@nats-io/transport-node';
import { publicUrl } from '../model/fleet/address.js';
import { NATS_TIMEOUT_MS } from '../model/fleet/limits.js';

export interface BucketEntry {
  key: string;
  /** Empty if the key was deleted. */
  value: Uint8Array;
  /** Rises with each write to the bucket. */
  revision: number;
  /** By the server's clock. */
  writtenAt: number;
}

/** A key-value bucket over one connection, which never reconnects. */
export interface Bucket {
  readonly maxValueBytes: number;
  get(key: string): Promise<BucketEntry | undefined>;
  /** With `lastRevision`, fails if the key has been written or lost since. 0 means never written. */
  put(key: string, value: Uint8Array, lastRevision?: number): Promise<number>;
  /** Erases the keys that match, without a word to watchers. */
  purge(pattern: string, beforeRevision?: number): Promise<void>;
  /** The latest entry of each key, then each write. It ends with the connection. */
  watch(): Promise<AsyncIterable<BucketEntry>>;
}

const entryOf = ({ key, value, revision, created }: KvEntry): BucketEntry => ({
  key,
  value,
  revision,
  writtenAt: created.getTime(),
});

/** The client takes credentials and the wish for TLS as options, and ignores them in a URL. */
function accessOf(urls: readonly string[]): ConnectionOptions {
  const parsed = urls.map((url) => new URL(url));
  const { username = '', password = '' } = parsed.find((url) => url.username) ?? {};
  const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)];
  return {
    servers: urls.map(publicUrl),
    ...(pass ? { user, pass } : user && { token: user }),
    ...(parsed.some(({ protocol }) => protocol === 'tls:') && { tls: {} }),
  };
}

/** Connects, and creates the bucket if it is not there. The connection closes with the signal. */
export async function openBucket(
  urls: readonly string[],
  name: string,
  signal: AbortSignal,
): Promise<Bucket> {
  const timeout = NATS_TIMEOUT_MS;
  const nats = await connect({ ...accessOf(urls), name: 'statechat', reconnect: false, timeout });
  if (signal.aborted) await nats.close();
  signal.throwIfAborted();
  signal.addEventListener('abort', () => void nats.close());
  const manager = await jetstreamManager(nats, { timeout });
  const kv = await new Kvm(manager.jetstream()).create(name, { history: 1 });
  return {
    maxValueBytes: nats.info?.max_payload ?? Number.POSITIVE_INFINITY,
    async get(key) {
      const entry = await kv.get(key);
      return entry ? entryOf(entry) : undefined;
    },
    put: (key, value, previousSeq) => kv.put(key, value, { previousSeq }),
    async purge(pattern, seq) {
      // The server takes "before revision 1" to mean everything.
      if (seq === 1) return;
      const filter = `$KV.${name}.${pattern}`;
      await manager.streams.purge(`KV_${name}`, seq ? { filter, seq } : { filter });
    },
    async watch() {
      const entries = await kv.watch();
      void nats.closed().then(() => entries.stop());
      return (async function* () {
        for await (const entry of entries) yield entryOf(entry);
      })();
    },
  };
}
