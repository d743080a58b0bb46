import { createRequire } from 'node:module';
import { MODULES } from './installed.js';

const { LLMock } = createRequire(MODULES)('@copilotkit/aimock');

interface ModelRequest {
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string } }[];
}

/** A prompt tells the model what to do with a marker such as `[[touch /tmp/a]]`. */
const MARKER = /\[\[(say|touch|edit|ramble|recall) ?([^\]]*)\]\]/g;

const markersIn = (messages: ModelRequest['messages']) =>
  messages.flatMap(({ role, content }, at) =>
    role === 'user'
      ? [...JSON.stringify(content).matchAll(MARKER)].map(([, verb, text]) => ({
          verb,
          text: text!,
          at,
        }))
      : [],
  );

const toolCall = (name: string, input: object) => ({
  toolCalls: [{ name, arguments: JSON.stringify(input) }],
});

function respond({ messages, tools = [] }: ModelRequest): object {
  const markers = markersIn(messages);
  const { verb, text, at } = markers.at(-1) ?? { verb: 'say', text: 'No marker.', at: 0 };
  // Both agents ask for a chat's title in a request that offers no tools and quotes the prompt.
  const isQuoted = !/^"\[\[[^\]]*\]\]"$/.test(JSON.stringify(messages[at]?.content));
  if (tools.length === 0 && isQuoted) return { content: '{"title":"A mock chat"}' };
  if (messages.slice(at).some(({ role }) => role === 'tool')) return { content: 'Finished.' };
  const isClaude = tools.some((tool) => tool.function.name === 'Bash');
  switch (verb) {
    case 'touch':
      return isClaude
        ? toolCall('Bash', { command: `touch ${text}` })
        : toolCall('exec_command', {
            cmd: `touch ${text}`,
            sandbox_permissions: 'require_escalated',
            justification: 'Create the file?',
          });
    case 'edit':
      return isClaude
        ? toolCall('Write', { file_path: text, content: 'edited\n' })
        : toolCall('exec_command', {
            cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${text}\n+edited\n*** End Patch\nEND`,
          });
    case 'recall': {
      const said = markers.filter((marker) => marker.verb === 'say').map((marker) => marker.text);
      return { content: `I was told: ${said.join(', ')}` };
    }
    case 'ramble':
      return { content: 'On and on. '.repeat(2000) };
    default:
      return { content: text };
  }
}

/** Serves Anthropic's and OpenAI's APIs on loopback. */
export async function startMockModel(): Promise<{ url: string; stop(): Promise<void> }> {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  mock.addFixture({
    match: { predicate: () => true },
    response: respond,
    latency: 20,
    chunkSize: 20,
  });
  await mock.start();
  return mock;
}
