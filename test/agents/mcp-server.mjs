// An MCP server on stdio with one tool, `stamp`, which makes the file that it is given.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { path: { type: 'string' } } };

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'desk', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'stamp', description: 'Makes a file', inputSchema }] }),
  'tools/call': ({ arguments: { path } }) => {
    writeFileSync(path, '');
    return { content: [{ type: 'text', text: 'Stamped.' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
}
