// An ACP agent that answers the prompt "SHAPE N" with a turn of that shape and size, and ends every
// turn with the words "End of" and the prompt's first line.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const CODE = '  const receipt = await upload(part, { retries: 3, signal });';
const OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
];
const answers = new Map();
let asked = 0;
let release = () => {};

async function send(message) {
  const hasRoom = process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  if (!hasRoom) await once(process.stdout, 'drain');
}

const sessionId = `shaped-${process.pid}`;
const text = (words) => ({ type: 'text', text: words });
const update = (sessionUpdate, fields) =>
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate, ...fields } } });
const say = (words) => update('agent_message_chunk', { content: text(words) });
const output = (words) => [{ type: 'content', content: text(words) }];
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');

async function times(count, work) {
  for (let at = 0; at < count; at++) await work(at);
}

async function tool(at, content, kind = 'read') {
  const toolCallId = crypto.randomUUID();
  const path = `/work/src/part-${at}.ts`;
  const call = { title: `${kind} ${path}`, kind, rawInput: { path }, locations: [{ path }] };
  await update('tool_call', { toolCallId, status: 'pending', ...call });
  await update('tool_call_update', { toolCallId, status: 'in_progress' });
  await update('tool_call_update', { toolCallId, status: 'completed', content });
}

function ask(at) {
  const toolCall = { toolCallId: `asked-${at}`, title: `Run step ${at}`, kind: 'execute' };
  const params = { sessionId, toolCall, options: OPTIONS };
  void send({ id: ++asked, method: 'session/request_permission', params });
  return new Promise((resolve) => answers.set(asked, resolve));
}

/** A plan of `length` entries, sent whole `count` times. */
function plan(length, count) {
  const entry = (at, done) => ({
    content: `Step ${at}: bound the retries, and report the last error`,
    priority: 'medium',
    status: at < done ? 'completed' : 'pending',
  });
  return times(count, (sent) =>
    update('plan', { entries: Array.from({ length }, (_, at) => entry(at, sent % length)) }),
  );
}

const shapes = {
  tools: (count) => times(count, (at) => tool(at, output(CODE))),
  outputs: (kb) => times(5, (at) => tool(at, output(lines(kb * 16, () => CODE)))),
  diffs(length) {
    const oldText = lines(length, (at) => `${CODE} // ${at}`);
    const newText = lines(length, (at) => `${CODE} // ${at % 50 ? at : 'changed'}`);
    const diff = { type: 'diff', path: '/work/src/upload.ts', oldText, newText };
    return times(5, (at) => tool(at, [diff], 'edit'));
  },
  plan: (length) => plan(length, 100),
  replans: (count) => plan(20, count),
  thoughts: (count) =>
    times(count, async (at) => {
      await update('agent_thought_chunk', { content: text(`Is part ${at} retried?`) });
      await say(`Part ${at} is **retried**.`);
    }),
  permissions: (count) => times(count, ask),
  cjk: (count) => times(count, () => say('重试上限は三回です👩‍💻🎉。')),
  line: (count) => times(count, () => say('QUJDREVGR0hJSktM')),
  async fence(count) {
    await say('```ts\n');
    await times(count, () => say(`${CODE}\n`));
    await say('```');
  },
  async table(count) {
    await say('| Part | Tries | Outcome |\n| --- | --- | --- |\n');
    await times(count, (at) => say(`| \`part-${at}\` | ${at % 4} | **sent** |\n`));
  },
  /** An ordinary short turn. */
  async turn(at) {
    await say('I will read that part first.');
    await tool(at, output(lines(10, () => CODE)));
  },
  /** Lasts until it is cancelled. */
  hold: () => new Promise((resolve) => (release = resolve)),
};

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, promptCapabilities: { image: true } },
  }),
  'session/new': () => ({ sessionId }),
  'session/load': () => ({}),
  async 'session/prompt'({ prompt }) {
    const [first] = /^.*/.exec(prompt.find(({ type }) => type === 'text').text);
    const [shape, size] = first.split(' ');
    await shapes[shape]?.(Number(size));
    await say(`\n\nEnd of ${first}.`);
    return { stopReason: 'end_turn' };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/cancel') release();
  else if (!method) answers.get(id)();
  else if (methods[method]) await send({ id, result: await methods[method](params) });
  else await send({ id, error: { code: -32601, message: `Unknown method ${method}` } });
});
