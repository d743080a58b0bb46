// An ACP agent that takes no time to think, and shares no code with what it is used to measure.
// The prompt "chunks N" is answered with N numbered chunks of 16 bytes, and any other is echoed.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const say = (sessionId, text) =>
  send({
    method: 'session/update',
    params: {
      sessionId,
      update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
    },
  });

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  'session/new': () => ({ sessionId: `instant-${process.pid}` }),
  'session/load': () => ({}),
  async 'session/prompt'({ sessionId, prompt }) {
    const { text } = prompt[0];
    const count = Number(/^chunks (\d+)$/.exec(text)?.[1] ?? 0);
    if (count === 0) say(sessionId, `echo: ${text}`);
    for (let index = 0; index < count; index++) {
      const hasRoom = say(sessionId, `${String(index).padStart(15, '0')}\n`);
      if (!hasRoom) await once(process.stdout, 'drain');
    }
    return { stopReason: 'end_turn' };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (methods[method]) send({ id, result: await methods[method](params) });
  else send({ id, error: { code: -32601, message: `Unknown method ${method}` } });
});
