import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createClient } from '../../../src/client.js';
import { memoryChannels } from '../../../src/io/memory-channel.js';
import { scriptedAgent } from '../../../src/testing/scripted-agent.js';
import { tempDir } from '../../support/temp-dir.js';
import { testHub } from '../../support/test-hub.js';
import { testScript } from '../../support/test-script.js';
import { fileWith } from './tails.js';

/** A hub whose `claude` and `codex` are scripted agents, with a bare client and a real one. */
export async function transcriptHub(transcripts, { script = testScript, ...options } = {}) {
  const agentCalls = [];
  const agent = scriptedAgent(script, {
    before: (method, params) => void agentCalls.push({ method, params }),
  });
  const parts = await testHub({
    transcripts,
    agents: { claude: agent, codex: agent },
    config: { harnesses: { claude: { mode: 'ask' }, codex: { mode: 'ask' } } },
    ...options,
  });
  const dial = async () => {
    const [ours, theirs] = memoryChannels();
    parts.hub.accept(theirs);
    return ours;
  };
  const page = createClient({ dial, pageHost: false });
  onTestFinished(() => page.close());
  const openTab = async (key, tabOptions = {}) => {
    const tab = page.openTab(key, tabOptions);
    await tab.ready();
    return tab;
  };
  return { ...parts, agentCalls, page, openTab, wire: parts.client };
}

/** Agents' homes on disk, which do not exist until a transcript is written. */
export function agentHomes() {
  const dir = tempDir();
  const homes = { claude: join(dir, 'claude'), codex: join(dir, 'codex') };
  return {
    dir,
    homes,
    writeClaude: (name, content) =>
      fileWith(content, join(homes.claude, 'projects', '-work', `${name}.jsonl`)),
    writeCodex: (name, content) =>
      fileWith(content, join(homes.codex, 'sessions/2026/03/01', `rollout-${name}`)),
  };
}
