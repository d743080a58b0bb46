import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/client-node.js';
import { createEngine } from '../../src/index.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import { tempDir } from '../support/temp-dir.js';
import { testDaemon } from '../support/test-daemon.js';
import { testScript } from '../support/test-script.js';

const runModule = (source) =>
  promisify(execFile)(process.execPath, ['--input-type=module', '-e', source]);

async function engineWith(options = {}) {
  const engine = await createEngine({ agents: { bot: scriptedAgent(testScript) }, ...options });
  onTestFinished(() => engine.close());
  return engine;
}

test("the README's example holds a chat with the demo agent, and exits by itself", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'));
  expect((await runModule(example)).stdout).toMatch(
    /I am the demo agent[\s\S]*The tool counted \d+ words/,
  );
});

test('importing starts nothing, and closing leaves no handle open', async () => {
  const { stdout } = await runModule(`
    const handles = () => process.getActiveResourcesInfo().filter((it) => !/Req|Immediate/.test(it));
    void [process.stdout, process.stderr];
    const before = handles();
    const { createEngine } = await import('statechat');
    const imported = handles();
    const engine = await createEngine({ home: ${JSON.stringify(tempDir())}, inspector: true, config: { websocket: { listen: '127.0.0.1:0' } } });
    const tab = await engine.client.newChat({ harness: 'demo', onPermission: () => undefined });
    await tab.prompt('hello').accepted;
    await engine.close();
    process.once('beforeExit', () => console.log(JSON.stringify({ before, imported, closed: handles() })));
  `);
  const { before, ...later } = JSON.parse(stdout);
  expect(later).toEqual({ imported: before, closed: before });
});

test('clients in memory, on a port and on a WebSocket see one chat', async () => {
  const engine = await engineWith();
  const { port1, port2 } = new MessageChannel();
  engine.serve(port1);
  const { url, token } = await engine.listen();
  const clients = [engine.connect(), await connect({ port: port2 }), await connect({ url, token })];
  onTestFinished(() => Promise.all(clients.map((client) => client.close())));
  const tab = await engine.client.newChat({ name: 'shared' });
  await tab.prompt('hello').result;
  for (const client of clients) {
    const view = await client.openTab('shared').until(({ rows }) => rows.length === 2);
    expect(view.rows).toEqual(tab.view.rows);
  }
});

test('with a home, chats outlive the engine', async () => {
  const home = tempDir();
  const first = await engineWith({ home });
  await (await first.client.newChat({ name: 'kept' })).prompt('hello').result;
  await first.close();
  const tab = (await engineWith({ home })).client.openTab('kept');
  await tab.prompt('again').result;
  expect(tab.view.rows.map((row) => row.text)).toEqual(['hello', 'hello', 'again', 'again']);
});

test("it works beside a running daemon, and asking for that one's home points to connect", async () => {
  const { home } = await testDaemon();
  process.env.STATECHAT_HOME = home;
  onTestFinished(() => void delete process.env.STATECHAT_HOME);
  const engine = await engineWith();
  await engine.listen();
  expect(await (await engine.client.newChat()).prompt('hello').text()).toBe('hello');
  await expect(createEngine({ home })).rejects.toThrow('connect({ home })');
});
