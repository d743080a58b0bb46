import assert from 'node:assert/strict';
import { createEngine, tailTranscript } from 'statechat';
import { connect } from 'statechat/client';
import { chatMachine } from 'statechat/machines';
import { scriptedAgent } from 'statechat/testing';

const engine = await createEngine({
  agents: { echo: scriptedAgent((turn) => turn.say(turn.text)) },
});
const tab = await engine.client.newChat({ harness: 'echo' });
assert.equal(await tab.prompt('hello').text(), 'hello');
await engine.close();

const client = await connect();
assert.equal((await client.request('_acpmux/info', { sessionId: 'chat' })).turnCount, 1);
await client.close();

assert.equal(chatMachine.id, 'chat');
assert.equal(typeof tailTranscript, 'function');
console.log('all four imports work');
