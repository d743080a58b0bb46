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

const GEMINI_SETTINGS = {
  general: { enableAutoUpdate: false, defaultApprovalMode: 'auto_edit' },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  model: { name: 'gemini-2.5-pro' },
};

function configureOpenCode(home: string, modelUrl: string): void {
  const options = { baseURL: `${modelUrl}/v1`, apiKey: 'dummy' };
  const mock = { npm: '@ai-sdk/openai-compatible', options, models: { small: {}, large: {} } };
  const config = { model: 'mock/small', enabled_providers: ['mock'], provider: { mock } };
  const dir = join(home, '.config', 'opencode');
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'opencode.json'), JSON.stringify(config));
}

/**
 * Makes `home` the home of a person whose agents talk to the mock, and gives that person's
 * environment. Each agent is left in a mode in which it acts without asking.
 */
export function agentEnv(home: string, modelUrl: string): NodeJS.ProcessEnv {
  for (const dir of ['.claude', '.codex', '.gemini', 'tmp']) mkdirSync(join(home, dir));
  writeFileSync(join(home, '.codex', 'config.toml'), codexConfig(modelUrl));
  writeFileSync(join(home, '.gemini', 'settings.json'), JSON.stringify(GEMINI_SETTINGS));
  configureOpenCode(home, modelUrl);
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
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: 'dummy',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // OpenCode installs a package of its own as it starts, and goes on without it.
    npm_config_registry: modelUrl,
    NO_BROWSER: '1',
  };
}
