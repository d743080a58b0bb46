import { once } from 'node:events';
import { createEngine, type Engine } from '../../src/index.js';
import { type ScriptedTurn, scriptedAgent } from '../../src/testing/index.js';

// Made-up chats about made-up projects, played by a script.

const BEFORE = `export async function upload(part: Part): Promise<Receipt> {
  for (let attempt = 0; ; attempt++) {
    const reply = await send(part);
    if (reply.ok) return reply.receipt;
    await sleep(100);
  }
}
`;
const AFTER = BEFORE.replace(
  '    await sleep(100);',
  '    if (attempt === MAX_RETRIES) throw new UploadError(part, reply);\n    await sleep(backoff(attempt));',
);

const REPLY = `The loop in \`upload\` **never gives up**, and retries every 100 ms, so one slow disk turns into a storm. I will bound it, and back off with jitter:

\`\`\`ts
const backoff = (attempt: number) => Math.random() * Math.min(5_000, 100 * 2 ** attempt);
\`\`\``;

const PLAN = [
  'Find where uploads retry',
  'Bound the retries, and back off',
  'Run the upload tests',
];

async function fixRetries({ update, say, think, ask }: ScriptedTurn): Promise<void> {
  const plan = (done: number): void =>
    update({
      sessionUpdate: 'plan',
      entries: PLAN.map((content, index) => ({
        content,
        priority: 'medium',
        status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending',
      })),
    });
  const finished = { sessionUpdate: 'tool_call', status: 'completed' } as const;
  const availableCommands = [
    { name: 'review', description: 'Review the changes so far' },
    {
      name: 'compact',
      description: 'Summarise the chat to free context',
      input: { hint: '[focus]' },
    },
  ];
  update({ sessionUpdate: 'available_commands_update', availableCommands });
  update({ sessionUpdate: 'usage_update', used: 24_000, size: 200_000 });
  think('The load rises with the errors, which points to a retry loop with no backoff.');
  plan(0);
  update({
    ...finished,
    toolCallId: 'grep',
    kind: 'search',
    title: 'Search for "sleep(" in src',
    rawInput: { pattern: 'sleep(', path: 'src' },
    content: [
      { type: 'content', content: { type: 'text', text: 'src/upload.ts:5:    await sleep(100);' } },
    ],
  });
  say(REPLY);
  const diff = { type: 'diff', path: 'src/upload.ts', oldText: BEFORE, newText: AFTER } as const;
  update({
    ...finished,
    toolCallId: 'edit',
    kind: 'edit',
    title: 'Edit src/upload.ts',
    content: [diff],
  });
  plan(2);
  const rawInput = { command: 'npm test -- upload --reporter=dot' };
  await ask({ toolCallId: 'test', kind: 'execute', title: 'Run the upload tests', rawInput });
}

async function script(turn: ScriptedTurn): Promise<unknown> {
  if (turn.text.startsWith('Uploads')) return fixRetries(turn);
  if (turn.text.startsWith('Port')) return once(turn.signal, 'abort');
  return turn.say('Done.');
}

const OTHERS = [
  ['docs', 'Proofread the migration guide'],
  ['billing', 'Why is the invoice total off by a cent?'],
  ['gateway', 'Add a health check for the queue'],
  ['storage', 'Explain the compaction schedule'],
  ['billing', 'Drop the unused currency table'],
  ['gateway', 'Port the rate limiter to the new API'],
];

/** An engine with a few chats, of which the one that it names is waiting for a permission. */
export async function showcase(): Promise<{ engine: Engine; chat: string }> {
  const engine = await createEngine({ agents: { scripted: scriptedAgent(script) } });
  const begin = async (project: string) =>
    engine.client.newChat({
      harness: 'scripted',
      cwd: `/srv/${project}`,
      onPermission: () => undefined,
    });
  for (const [index, [project = '', text = '']] of OTHERS.entries()) {
    const tab = await begin(project);
    if (index === 4) tab.setVisible(false);
    const prompt = tab.prompt(text);
    await (text.startsWith('Port') ? prompt.accepted : prompt.result);
    if (index < 3) await engine.client.request('_acpmux/kill', { sessionId: `${tab.view.chat}` });
  }
  const tab = await begin('storage');
  tab.prompt('Uploads hammer the server when a disk is slow. Find out why, and fix it.');
  const { chat } = await tab.until(({ permissions }) => permissions.length > 0);
  return { engine, chat: `${chat}` };
}
