const AT = '2026-03-01T10:00:00.000Z';

export const jsonl = (...entries) =>
  entries
    .flat()
    .map((entry) => `${typeof entry === 'string' ? entry : JSON.stringify(entry)}\n`)
    .join('');

/** Writes Claude Code's records. Each names the one before as its parent, unless told otherwise. */
export function claudeChat({ sessionId = 'chat', cwd = '/work', ...shared } = {}) {
  let count = 0;
  let last = null;
  const entry = (fields) => {
    const made = {
      parentUuid: last,
      isSidechain: false,
      cwd,
      sessionId,
      ...shared,
      uuid: `${sessionId}-${++count}`,
      timestamp: AT,
      ...fields,
    };
    last = made.uuid;
    return made;
  };
  const user = (content, fields = {}) =>
    entry({ type: 'user', message: { role: 'user', content }, ...fields });
  const assistant = (content, stopReason, fields = {}) =>
    entry({
      type: 'assistant',
      message: { role: 'assistant', content, stop_reason: stopReason },
      ...fields,
    });
  const call = (id, name = 'Bash', input = { command: 'ls' }, fields = {}) =>
    assistant([{ type: 'tool_use', id, name, input }], 'tool_use', fields);
  const result = (id, content = 'ok', block = {}, fields = {}) =>
    user([{ tool_use_id: id, type: 'tool_result', content, ...block }], fields);
  const reply = (text, fields = {}) => assistant([{ type: 'text', text }], 'end_turn', fields);
  return {
    entry,
    user,
    assistant,
    call,
    result,
    reply,
    turn: (text) => [user(text), reply(`re: ${text}`)],
    used: (name, input, block = {}) => {
      const id = `call-${count}`;
      return [call(id, name, input), result(id, 'ok', block)];
    },
    queued: (prompt, commandMode = 'prompt') =>
      entry({ type: 'attachment', attachment: { type: 'queued_command', prompt, commandMode } }),
    absorbed: (content) => ({
      type: 'queue-operation',
      operation: 'remove',
      reason: 'absorbed_mid_turn',
      content,
      sessionId,
    }),
  };
}

const envelope = (type, payload) => ({ timestamp: AT, type, payload });
const item = (payload) => envelope('response_item', payload);
const event = (type, fields = {}) => envelope('event_msg', { type, ...fields });
const input = (...blocks) =>
  item({
    type: 'message',
    role: 'user',
    content: blocks.map((it) => (typeof it === 'string' ? { type: 'input_text', text: it } : it)),
  });
const output = (text, phase = undefined) =>
  item({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }], phase });
const prompt = (text) => [input(text), event('user_message', { message: text })];
const reply = (text) => [event('agent_message', { message: text }), output(text)];

/** Writes Codex's records. */
export const codex = {
  envelope,
  item,
  event,
  input,
  output,
  prompt,
  reply,
  meta: (fields = {}) =>
    envelope('session_meta', { id: 'thread', cwd: '/work', source: 'cli', ...fields }),
  turn: (text) => [
    event('task_started'),
    ...prompt(text),
    ...reply(`re: ${text}`),
    event('task_complete'),
  ],
  call: (id, name = 'exec_command', args = { cmd: 'ls' }) =>
    item({ type: 'function_call', name, arguments: JSON.stringify(args), call_id: id }),
  patch: (id, ...headers) =>
    item({
      type: 'custom_tool_call',
      call_id: id,
      name: 'apply_patch',
      input: `*** Begin Patch\n${headers.map((it) => `*** ${it}\n+x\n`).join('')}*** End Patch`,
    }),
  result: (id, text) => item({ type: 'function_call_output', call_id: id, output: text }),
};

export const MIB = 1024 * 1024;

/** Lines that make no row, for a file that must be large. */
export const filler = (bytes, lineBytes = 64 * 1024) =>
  `${' '.repeat(lineBytes - 1)}\n`.repeat(bytes / lineBytes);
