import type { Profile } from './config.js';
import type { Policy } from './policy.js';

/** A way to run an agent. */
export interface Harness {
  name: string;
  family: string;
  argv: string[];
  env: Record<string, string>;
  /** The mode that every chat starts in. For a built-in harness, the one in which the agent asks. */
  mode?: string;
  model?: string;
  policy?: Policy;
  description?: string;
  /** The command that installs the agent, and the Node version that the agent needs. */
  install?: string;
  minNode?: number;
  /** What to do when the agent asks for a login. */
  login?: string;
}

type BuiltIn = Omit<Harness, 'name' | 'family'>;

/** Most of these agents act unasked by default, so each is put in the mode in which it asks. */
export const BUILT_IN: Readonly<Record<string, BuiltIn>> = {
  claude: {
    description: 'Claude Code, through its ACP adapter',
    argv: ['claude-agent-acp'],
    env: {},
    mode: 'default',
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    minNode: 22,
    login: 'Run `claude` and log in, or set ANTHROPIC_API_KEY',
  },
  codex: {
    description: 'Codex, through its ACP adapter',
    argv: ['codex-acp'],
    env: { INITIAL_AGENT_MODE: 'read-only' },
    mode: 'read-only',
    install: 'npm install -g @agentclientprotocol/codex-acp',
    minNode: 22,
    login: 'Run `codex login`, or set OPENAI_API_KEY',
  },
  gemini: {
    description: 'Gemini CLI',
    argv: ['gemini', '--acp', '--approval-mode', 'default'],
    env: {},
    install: 'npm install -g @google/gemini-cli',
    minNode: 20,
    login: 'Run `gemini` and log in, or set GEMINI_API_KEY',
  },
  opencode: {
    description: 'OpenCode',
    argv: ['opencode', 'acp'],
    // Its asking rules join the person's own as it starts: see io/opencode-env.ts.
    env: {},
    install: 'npm install -g opencode-ai',
    login: 'Run `opencode auth login`',
  },
};

/** The built-in agent that a command line runs, however it is wrapped or wherever it is installed. */
function familyOf(argv: readonly string[]): string | undefined {
  const words = new Set(argv.flatMap((word) => word.split(/[/@]/)));
  if (words.has('acp') && (words.has('opencode') || words.has('opencode-ai'))) return 'opencode';
  return ['claude', 'codex'].find((family) => words.has(BUILT_IN[family]?.argv[0] ?? ''));
}

/** A profile laid over the built-in harness that it names or runs; undefined with nothing to run. */
export function harnessFrom(name: string, profile: Profile): Harness | undefined {
  const family = profile.family ?? familyOf(profile.argv ?? []) ?? name;
  const base = Object.hasOwn(BUILT_IN, family) ? BUILT_IN[family] : undefined;
  const argv = profile.argv ?? base?.argv;
  if (!argv) return undefined;
  const { mode = base?.mode, model, policy } = profile;
  return {
    ...base,
    name,
    family,
    argv,
    env: { ...base?.env, ...profile.env },
    mode,
    model,
    policy,
  };
}
