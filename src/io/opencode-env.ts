import { applyEdits, modify, parse } from 'jsonc-parser';
import { badConfig } from '../model/config.js';

/**
 * What OpenCode must ask about; `*_*` is how it names MCP tools. Each is a wildcard so that it
 * replaces no rule of the person's, as a plain `bash` would.
 */
const ASKED = ['bash*', 'edit*', 'webfetch*', 'websearch*', '*_*'];

function withSetting(config: string, path: string[], value: unknown): string {
  try {
    return applyEdits(config, modify(config, path, value, {}));
  } catch {
    throw badConfig('OPENCODE_CONFIG_CONTENT', `it and its "${path[0]}" must be objects`);
  }
}

/**
 * The environment in which OpenCode asks wherever the person has no rule of their own. Its modes
 * do not govern asking; its config does.
 */
export function askingOpenCodeEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  let config = env.OPENCODE_CONFIG_CONTENT || '{}';
  const blanket: unknown = parse(config)?.permission;
  if (typeof blanket === 'string') config = withSetting(config, ['permission'], { '*': blanket });
  for (const tool of ASKED) {
    config = withSetting(config, ['permission', tool], 'ask');
    // The last matching rule wins, and one that is also named under `tools` is moved to the front.
    config = withSetting(config, ['tools', tool], false);
  }
  return { ...env, OPENCODE_CONFIG_CONTENT: config };
}
