// Shows an engine's actors in Stately's inspector. Type prompts for the demo agent; Ctrl-D ends it.
//
//   node examples/stately-inspector.mjs [ws://address-of-a-relay]
//
// That viewer is a hosted site, and its relay takes any connection. Unlike statechat's own traces,
// what an observer is told is not redacted: it includes the text of chats.
import { createInterface } from 'node:readline';
import { createWebSocketInspector } from '@statelyai/inspect';
import { createInspectorServer } from '@statelyai/inspect/server';
import { createEngine } from 'statechat';

const [url] = process.argv.slice(2);
const relay = url ? undefined : createInspectorServer({ port: 8080 });
const inspector = createWebSocketInspector({ url: url ?? 'ws://localhost:8080' });

const engine = await createEngine({ inspect: inspector.inspect });
const tab = await engine.client.newChat({ harness: 'demo', onPermission: () => 'allow' });

for await (const line of createInterface({ input: process.stdin })) {
  if (line) console.log(await tab.prompt(line).text());
}

await engine.close();
inspector.stop();
relay?.stop();
