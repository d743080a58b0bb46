import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect } from '../../../src/client-node.js';
import { scriptedAgent } from '../../../src/testing/index.js';
import { testDaemon, testHome } from '../../support/test-daemon.js';
import { testScript } from '../../support/test-script.js';
import { newContext } from './browser.js';
import { shows } from './screen.js';

/** Changes the home's `websocket` settings, for its next daemon. */
export function configure(home, websocket) {
  const file = join(home, 'config.json');
  const config = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(
    file,
    JSON.stringify({ ...config, websocket: { ...config.websocket, ...websocket } }),
  );
}

/** What a test does beside a home's daemon, which keeps its port from now on. */
export async function besideDaemon(home, contextOptions) {
  const client = await connect({ home });
  onTestFinished(() => client.close());
  const { listen } = await client.request('_acpmux/status', {});
  configure(home, { listen });
  const context = await newContext(contextOptions);
  const link = async (where = {}) => (await client.request('_statechat/link', where)).url;
  return {
    home,
    client,
    context,
    link,
    origin: `http://${listen}`,
    /** Makes a chat, runs prompts in it, and gives its id. */
    async chat(name, ...prompts) {
      const tab = await client.newChat({ name, cwd: home });
      for (const prompt of prompts) await tab.prompt(prompt).result;
      const { chat } = tab.view;
      tab.close();
      return chat;
    },
    /** Follows a fresh link in a new browser tab. */
    async open(where = {}) {
      const page = await context.newPage();
      await page.goto(await link(where));
      if (!where.inspector) await shows(page, {});
      return page;
    },
  };
}

/** A daemon in this process, whose default harness plays `script`, and a browser to look at it. */
export async function testSite({
  script = testScript,
  config = {},
  context = {},
  transcripts = false,
} = {}) {
  const home = testHome({
    defaultHarness: 'script',
    harnesses: { claude: { mode: 'ask' } },
    ...config,
  });
  const ran = [];
  const agent = scriptedAgent((turn) => {
    ran.push(turn.text);
    return script(turn);
  });
  const start = async () =>
    (await testDaemon(home, { agents: { script: agent, claude: agent }, transcripts })).daemon;
  let daemon = await start();
  return {
    ...(await besideDaemon(home, context)),
    ran,
    stop: () => daemon.close(),
    async start() {
      daemon = await start();
    },
  };
}
