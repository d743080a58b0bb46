import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathIn } from './installed.js';

/** Settings that keep Codex from calling anyone. Alone, they leave it wanting a login. */
export const CODEX_OFFLINE = `
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
`;

const codexConfig = (modelUrl: string): string => `${CODEX_OFFLINE}
model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
`;

/**
 * Makes `home` the home of a person whose Claude and Codex talk to the mock, and gives that
 * person's environment. Both keep their default modes, in which they act without asking.
 */
export function agentEnv(home: string, modelUrl: string): NodeJS.ProcessEnv {
  for (const dir of ['.claude', '.codex', 'tmp']) mkdirSync(join(home, dir));
  writeFileSync(join(home, '.codex', 'config.toml'), codexConfig(modelUrl));
  return {
    PATH: pathIn(home),
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CODEX_HOME: join(home, '.codex'),
    MOCK_API_KEY: 'dummy',
    NO_BROWSER: '1',
  };
}
