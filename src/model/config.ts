import * as v from 'valibot';
import { section } from './config-section.js';
import { StatechatError } from './errors.js';
import { fleetSchema, peersSchema } from './fleet/config.js';
import { AGENT_IDLE_MS } from './limits.js';
import { describeIssue } from './params.js';
import { POLICIES } from './policy.js';

const DEFAULT_LISTEN = '127.0.0.1:47911';

const word = v.pipe(v.string(), v.nonEmpty('it cannot be empty'));
const policy = v.picklist(POLICIES);

const profile = section({
  argv: v.optional(
    v.pipe(
      v.array(v.string(), 'it must be a list of words, such as ["bot", "--acp"]'),
      v.check((argv) => Boolean(argv[0]), 'it must start with a program'),
    ),
  ),
  env: v.optional(
    v.record(v.string(), v.string('it must be a string'), 'it must be an object of variables'),
  ),
  kind: v.optional(v.literal('acp', 'only "acp" is supported; use the agent\'s ACP adapter')),
  family: v.optional(word),
  mode: v.optional(word),
  model: v.optional(word),
  policy: v.optional(policy),
  // acpmux's; accepted so that its profiles can be copied as they are.
  models: v.optional(v.unknown()),
  effort: v.optional(v.unknown()),
  fallback: v.optional(v.unknown()),
});

const LISTEN = /^(?:\[(?<v6>[\da-f:.]+)\]|(?<name>[^\s:/]+)):(?<port>\d{1,5})$/i;

export function parseListen(listen: string): { host: string; port: number } {
  const { v6, name = '', port } = LISTEN.exec(listen)?.groups ?? {};
  return { host: v6 ?? name, port: Number(port) };
}

const websocket = section({
  listen: v.optional(
    v.pipe(
      v.string(),
      v.check(
        (text) => parseListen(text).port <= 65_535,
        `it must be host:port, such as ${DEFAULT_LISTEN}`,
      ),
    ),
    DEFAULT_LISTEN,
  ),
  token: v.optional(
    v.pipe(
      v.string('it must be a string'),
      // A browser sends it as a subprotocol, which allows no other characters.
      v.regex(/^[\w.~+!#$%&'*^`|-]+$/, 'it must be letters, digits or -_.~ and not empty'),
    ),
  ),
  allowedHosts: v.optional(v.array(word), []),
  allowedOrigins: v.optional(
    v.array(
      v.pipe(
        v.string(),
        v.regex(
          /^[a-z][\w+.-]*:\/\/[^/*\s]+\/?$/i,
          'it must be one origin, such as http://localhost:5173',
        ),
        v.transform((origin) => origin.replace(/\/$/, '').toLowerCase()),
      ),
    ),
    [],
  ),
});

const config = section({
  $schema: v.optional(v.string()),
  harnesses: v.optional(v.record(word, profile), {}),
  defaultHarness: v.optional(word),
  permissionPolicy: v.optional(policy, 'ask'),
  /** A timer cannot run for more than 24 days. */
  agentIdleSeconds: v.optional(
    v.pipe(v.number(), v.gtValue(0), v.maxValue(2_000_000)),
    AGENT_IDLE_MS / 1000,
  ),
  websocket: v.optional(websocket, {}),
  peers: v.optional(peersSchema, {}),
  fleet: v.optional(fleetSchema),
});

/** The keys of config.json. */
export type ConfigInput = v.InferInput<typeof config>;
export type Config = v.InferOutput<typeof config>;
export type Profile = v.InferOutput<typeof profile>;

export function badConfig(origin: string, problem: string): StatechatError {
  return new StatechatError('config.invalid', `Bad config in ${origin}: ${problem}`);
}

/** `origin` says where the value came from, for the error. */
export function parseConfig(value: unknown, origin: string): Config {
  if (Array.isArray(value)) throw badConfig(origin, 'it must be an object, not a list');
  const parsed = v.safeParse(config, value, { abortEarly: true });
  if (!parsed.success) throw badConfig(origin, describeIssue(parsed.issues[0]));
  return parsed.output;
}
