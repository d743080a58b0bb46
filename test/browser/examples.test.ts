import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { startProgram } from '../support/cli.js';
import { eventually, newContext } from './support/browser.js';

test('the React app chats from its own origin, and StrictMode leaves it one client', async () => {
  const { child } = startProgram([process.execPath, 'examples/react-app/start.mjs', '0']);
  const [printed] = await once(child.stdout, 'data');
  const [app, daemon, token, inspector] = printed.match(/\S+$/gm);
  const context = await newContext();
  const page = await context.newPage();
  await page.goto(app);
  await page.getByLabel('Daemon').fill(daemon);
  await page.getByLabel('Token').fill(token);
  await page.getByRole('button', { name: 'Connect' }).click();
  await page.getByLabel('Prompt').fill('two words');
  await page.getByRole('button', { name: 'Send' }).click();
  await page.getByRole('button', { name: 'allow' }).click();
  await page.getByText('The tool counted 2 words.').waitFor();
  expect(await page.getByText('user: two words').count()).toBe(1);

  const other = await context.newPage();
  await other.goto(inspector);
  await eventually(() => other.getByRole('heading', { name: 'react-app' }).count()).toBe(1);
});

test('the Stately example tells its relay of the hub’s machines and the client’s', async () => {
  const relay = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => relay.close());
  const machines = new Set();
  relay.on('connection', (socket) =>
    socket.on('message', (frame) => machines.add(JSON.parse(frame).name?.split(':')[0])),
  );
  await once(relay, 'listening');
  const connected = once(relay, 'connection');
  const example = startProgram([
    process.execPath,
    'examples/stately-inspector.mjs',
    `ws://127.0.0.1:${relay.address().port}`,
  ]);
  await connected;
  example.child.stdin.write('two words\n');
  await example.shows('The tool counted 2 words.');
  await eventually(() => [...machines]).toEqual(
    expect.arrayContaining(['chat', 'agent', 'promptSend']),
  );
  example.child.stdin.end();
  expect(await example.ended).toMatchObject({ code: 0, stderr: '' });
});
