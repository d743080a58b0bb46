import * as v from 'valibot';
import { section } from '../config-section.js';
import { HEARTBEAT_MS, MIN_SECRET_CHARS } from './limits.js';

const HOST_NAME = /^[A-Za-z0-9][\w.-]{0,62}$/;

export const hostName = v.pipe(
  v.string(),
  v.regex(HOST_NAME, 'a host’s name is up to 63 letters, digits, dots, dashes or underscores'),
);

// These messages stand in for ones that would quote the value, which may hold a secret.
const text = v.pipe(v.string('it must be a string'), v.trim());

const urlOf = (schemes: RegExp, example: string) =>
  v.pipe(
    text,
    v.check((url) => schemes.test(url) && URL.canParse(url), `it must be a URL such as ${example}`),
  );

const natsUrl = urlOf(/^(nats|tls):\/\/./i, 'nats://10.0.0.5:4222 or tls://nats.example.com');

export const peerEntries = {
  url: urlOf(/^[a-z]+:\/\/./i, 'wss://lab.example.com or ws://127.0.0.1:47911'),
  token: v.optional(v.pipe(text, v.regex(/^[!-~]+$/, 'it must be one word of ASCII'))),
  /** Lets the token go unencrypted to another machine, as is safe inside a VPN. */
  allowCleartext: v.optional(v.boolean()),
};

const peer = section(peerEntries);

/** The `peers` key of config.json: the daemons to mirror, by name. */
export const peersSchema = v.record(hostName, peer);

/** The `fleet` key of config.json. */
export const fleetSchema = section({
  /** One server, or those of a cluster. */
  nats: v.pipe(
    v.union([text, v.array(text)], 'it must be a URL or a list of them'),
    v.transform((urls) => [urls].flat()),
    v.array(natsUrl),
    v.nonEmpty('it needs at least one server'),
  ),
  secret: v.pipe(
    text,
    v.check(
      (secret) => secret.length >= MIN_SECRET_CHARS,
      `it needs at least ${MIN_SECRET_CHARS} characters; make one with openssl rand -base64 32`,
    ),
  ),
  /** What the others call this host. By default its host name and a short id. */
  name: v.optional(hostName),
  /** Where the others dial this host. By default, where it listens. */
  url: v.optional(urlOf(/^wss?:\/\/./i, 'wss://lab.example.com')),
  bucket: v.optional(
    v.pipe(text, v.regex(/^[\w-]+$/, 'it must be letters, digits, dashes or underscores')),
    'statechat',
  ),
  heartbeatSeconds: v.optional(
    v.pipe(v.number(), v.minValue(0.1), v.maxValue(3600)),
    HEARTBEAT_MS / 1000,
  ),
  allowCleartext: v.optional(v.boolean()),
});

export type PeerConfig = v.InferOutput<typeof peer>;
export type FleetConfig = v.InferOutput<typeof fleetSchema>;
