import type { NewChatOptions } from '../../model/client/journal.js';
import {
  CALLBACK,
  CHECKED_LATER,
  checkOptions,
  either,
  FLAG,
  having,
  OBJECT,
  RUNTIME_RULES,
  type Rules,
  rule,
  SIGNAL,
  TEXT,
  TEXTS,
  wholeFrom,
} from '../../model/options.js';
import type { ListOptions, WaitOptions, WatchOptions } from '../list-client/index.js';
import type { ConnectOptions } from './address.js';
import type { ClientOptions } from './client.js';
import type { PromptOptions, TabOptions } from './tab.js';

const PORT = having('postMessage', 'a MessagePort');

export const CHAT_KEY = rule(
  'an id, name or prefix, or null',
  (value) => value === null || TEXT.holds(value),
);

export const CLIENT_RULES: Rules<ClientOptions> = {
  ...RUNTIME_RULES,
  inspect: either(FLAG, RUNTIME_RULES.inspect),
  name: TEXT,
  daemon: TEXT,
  pageHost: either(
    having('connect', 'a PageHost'),
    PORT,
    rule('false', (it) => it === false),
  ),
  replay: FLAG,
  onUnsent: CALLBACK,
  window: having('addEventListener', 'an EventTarget'),
};

export const CONNECT_RULES: Rules<ConnectOptions> = {
  url: TEXT,
  token: TEXT,
  port: {
    ...either(PORT, CALLBACK),
    wanted: 'a MessagePort or a function that makes one; a TCP port goes in "url"',
  },
  dial: CALLBACK,
  signal: SIGNAL,
  ...CLIENT_RULES,
};

/** The daemon checks what reaches it as it is given. */
const CHAT_RULES: Rules<NewChatOptions> = {
  harness: CHECKED_LATER,
  cwd: TEXT,
  name: CHECKED_LATER,
  model: CHECKED_LATER,
  policy: CHECKED_LATER,
  peer: CHECKED_LATER,
  mcpServers: CHECKED_LATER,
};

export const TAB_RULES: Rules<TabOptions> = {
  history: wholeFrom(0),
  visible: FLAG,
  onPermission: CALLBACK,
  newChat: rule(OBJECT.wanted, (value) => {
    checkOptions('newChat', value, CHAT_RULES);
    return true;
  }),
};

export const NEW_CHAT_RULES = { ...CHAT_RULES, ...TAB_RULES, signal: SIGNAL };

export const PROMPT_RULES: Rules<PromptOptions> = {
  promptId: TEXT,
  replaces: TEXTS,
  signal: SIGNAL,
};

/** A watch applies its filter itself, so no daemon would refuse a bad one. */
export const WATCH_RULES: Rules<WatchOptions> = {
  status: TEXT,
  excludeStatus: TEXTS,
  peer: TEXT,
  localOnly: FLAG,
  limit: wholeFrom(1),
  pageBytes: wholeFrom(1),
};

export const LIST_RULES: Rules<ListOptions> = {
  ...WATCH_RULES,
  withTools: FLAG,
  onPage: CALLBACK,
  signal: SIGNAL,
};

export const WAIT_RULES: Rules<WaitOptions> = {
  sessions: CHECKED_LATER,
  until: CHECKED_LATER,
  all: CHECKED_LATER,
  afterSeq: CHECKED_LATER,
  timeoutMs: CHECKED_LATER,
  signal: SIGNAL,
};
