import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import schema from '@agentclientprotocol/sdk/schema/v1/schema.json' with { type: 'json' };
import Ajv from 'ajv/dist/2020.js';
import { expect, onTestFinished } from 'vitest';

const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, 'acp');

/** Why a value is not what the schema names for this method; undefined if it is. */
function violation(method, suffix, value) {
  const [name] = Object.entries(schema.$defs).find(
    ([name, definition]) => definition['x-method'] === method && name.endsWith(suffix),
  ) ?? [`a ${suffix} of ${method}`];
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  if (!validate) return `ACP does not have ${name}`;
  return validate(value) ? undefined : `${name}: ${ajv.errorsText(validate.errors)}`;
}

/**
 * The ACP SDK's own client, on a `statechat acp` process. When the test ends, every line that the
 * process wrote is checked against the SDK's schema. `answer` gives the kind of option to choose.
 */
export async function acpClient(cli, flags = [], answer = () => 'allow_once') {
  const program = cli.start('acp', ...flags);
  const { stdin, stdout } = program.child;
  const methods = new Map();
  const updates = [];
  let written = '';
  stdout.on('data', (text) => {
    written += text;
  });
  const wire = ndJsonStream(
    Writable.toWeb(stdin),
    Readable.toWeb(stdout).pipeThrough(new TextEncoderStream()),
  );
  const sent = new TransformStream({
    transform(message, controller) {
      if (message.method) methods.set(message.id, message.method);
      controller.enqueue(message);
    },
  });
  sent.readable.pipeTo(wire.writable).catch(() => {});
  const { agent } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params }) => {
      const kind = await answer(params);
      const { optionId } = params.options.find((option) => option.kind === kind);
      return { outcome: { outcome: 'selected', optionId } };
    })
    .connect({ readable: wire.readable, writable: sent.writable });

  onTestFinished(() => {
    const violations = written
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((message) => !message.error)
      .map(({ id, method, params, result }) =>
        method
          ? violation(method, id === undefined ? 'Notification' : 'Request', params)
          : violation(methods.get(id), 'Response', result),
      );
    expect(violations.filter(Boolean)).toEqual([]);
  });

  await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  /** Takes the text of one kind that has come so far. The SDK hands updates over a tick late. */
  const said = async (kind = 'agent_message_chunk') => {
    await new Promise(setImmediate);
    const chunks = updates.splice(0).filter((update) => update.sessionUpdate === kind);
    return chunks.map(({ content }) => content.text).join('');
  };
  const open = async () => {
    const { sessionId } = await agent.request('session/new', { cwd: cli.cwd, mcpServers: [] });
    return sessionId;
  };
  const prompt = (sessionId, text) =>
    agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  return { ...program, agent, updates, said, open, prompt };
}
