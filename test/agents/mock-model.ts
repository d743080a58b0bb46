import { createRequire } from 'node:module';
import { MODULES } from './installed.js';

const { LLMock } = createRequire(MODULES)('@copilotkit/aimock');

interface ModelRequest {
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string } }[];
}

/** A prompt tells the model what to do with a marker such as `[[touch /tmp/a]]`. */
const MARKER = /\[\[(say|touch|edit|stamp|ramble|recall) ?([^\]]*)\]\]/g;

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

/** How each agent runs a command and writes a file, by the name of its tool for commands. */
const HANDS = {
  Bash: {
    run: (command) => toolCall('Bash', { command }),
    write: (path, content) => toolCall('Write', { file_path: path, content }),
  },
  exec_command: {
    run: (cmd) =>
      toolCall('exec_command', {
        cmd,
        sandbox_permissions: 'require_escalated',
        justification: 'Create the file?',
      }),
    write: (path, content) =>
      toolCall('exec_command', {
        cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEND`,
      }),
  },
  run_shell_command: {
    run: (command) => toolCall('run_shell_command', { command }),
    write: (path, content) => toolCall('write_file', { file_path: path, content }),
  },
  bash: {
    run: (command) => toolCall('bash', { command, description: 'Create the file' }),
    write: (filePath, content) => toolCall('write', { filePath, content }),
  },
};

function respond({ messages, tools = [] }: ModelRequest): object {
  const markers = markersIn(messages);
  const { verb, text, at } = markers.at(-1) ?? { verb: 'say', text: 'No marker.', at: 0 };
  // Agents ask for a chat's title in a request that offers no tools and quotes the prompt.
  const isQuoted = !/^"\[\[[^\]]*\]\]"$/.test(JSON.stringify(messages[at]?.content));
  if (tools.length === 0 && isQuoted) return { content: '{"title":"A mock chat"}' };
  if (messages.slice(at).some(({ role }) => role === 'tool')) return { content: 'Finished.' };
  const hands = HANDS[tools.map((tool) => tool.function.name).find((name) => name in HANDS) ?? ''];
  switch (verb) {
    case 'touch':
      return hands.run(`touch ${text}`);
    case 'edit':
      return hands.write(text, 'edited\n');
    case 'stamp':
      return toolCall('desk_stamp', { path: text });
    case 'recall': {
      const said = markers.filter((marker) => marker.verb === 'say').map((marker) => marker.text);
      return { content: `I was told: ${said.join(', ')}` };
    }
    case 'ramble':
      // Gemini ends a reply that repeats itself.
      return { content: Array.from({ length: 2000 }, (_, at) => `Step ${at}.`).join(' ') };
    default:
      return { content: text };
  }
}

/** Serves Anthropic's, Google's and OpenAI's APIs on loopback. */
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
