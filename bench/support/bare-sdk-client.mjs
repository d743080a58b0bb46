// The least that the ACP SDK needs to run one prompt: bare-sdk-client.mjs AGENT.mjs TEXT
import { spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';

const [agentFile, text] = process.argv.slice(2);
const child = spawn(process.execPath, [agentFile], { stdio: ['pipe', 'pipe', 'inherit'] });
const { agent } = client({ name: 'bare' })
  .onNotification('session/update', ({ params }) => {
    process.stdout.write(params.update.content.text);
  })
  .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));

await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
const { sessionId } = await agent.request('session/new', { cwd: process.cwd(), mcpServers: [] });
await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
child.stdin.end();
