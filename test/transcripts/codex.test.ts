import { describe, expect, it } from 'vitest';
import { codex } from './support/lines.js';
import { rowsOf, sketch, sketchOf } from './support/tails.js';

const completed = (item) => codex.event('item_completed', { item });

describe('a Codex transcript', () => {
  it('shows twins once in either order, and a real repeat twice', async () => {
    expect(
      await sketchOf(
        codex.meta(),
        codex.turn('hi'),
        codex.prompt('hi').reverse(),
        codex.prompt('hi'),
        codex.reply('ok').reverse(),
      ),
    ).toEqual(['user: hi', 'agent: re: hi', 'user: hi', 'user: hi', 'agent: ok']);
  });

  it('reads the paginated layout, whose twins are completed items', async () => {
    expect(
      await sketchOf(
        codex.meta({ history_mode: 'paginated' }),
        codex.input('one', 'two'),
        completed({
          type: 'UserMessage',
          content: [
            { type: 'text', text: 'one' },
            { type: 'text', text: 'two' },
          ],
        }),
        completed({ type: 'AgentMessage', content: [{ type: 'Text', text: 'ok' }] }),
        codex.output('ok'),
        codex.item({ type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hmm' }] }),
        codex.item({ type: 'reasoning', summary: [], encrypted_content: 'secret' }),
      ),
    ).toEqual(['user: one\ntwo', 'agent: ok', 'thought: Hmm']);
  });

  it('reads the oldest layout, which has no envelopes', async () => {
    const bare = [
      codex.input('<environment_context><cwd>/work</cwd></environment_context>'),
      codex.input('hi'),
      codex.call('a', 'shell', { command: ['bash', '-lc', 'make'] }),
      codex.result('a', JSON.stringify({ output: 'no rule', metadata: { exit_code: 2 } })),
    ].map(({ payload }) => payload);
    const rows = await rowsOf(
      { id: 'old', timestamp: '2025-08-01T00:00:00Z', instructions: null },
      { record_type: 'state' },
      bare,
    );
    expect(sketch(rows)).toEqual(['user: hi', 'tool failed: shell make']);
    expect(rows[1]).toMatchObject({ output: 'no rule', at: Date.parse('2025-08-01T00:00:00Z') });
  });

  it('shows as the person’s only what they typed', async () => {
    const tagged = '<my_note>mine</my_note>';
    expect(
      await sketchOf(
        codex.meta(),
        codex.item({
          type: 'message',
          role: 'developer',
          content: [{ type: 'input_text', text: 'Rules' }],
        }),
        codex.input(
          '# AGENTS.md instructions for /work\n',
          '<environment_context>x</environment_context>',
        ),
        codex.input('<codex_internal_context source="goal">x', '<skill>x</skill>'),
        codex.input('<newer_context>x</newer_context>'),
        codex.input('Warning: apply_patch was requested via exec_command. Use the other tool.'),
        codex.input('<user_shell_command>\n<command>\nls\n</command>\n</user_shell_command>'),
        codex.prompt(
          '# Context from my IDE setup:\n\n## Open tabs\n## My request for Codex:\nMine',
        ),
        codex.input('<turn_aborted>x</turn_aborted>'),
        codex.event('turn_aborted'),
        codex.prompt(tagged),
      ),
    ).toEqual(['command: !ls', 'user: Mine', 'status cancelled', `user: ${tagged}`]);
  });

  it('shows images as placeholders, in prompts and in results', async () => {
    const image = { type: 'input_image', image_url: `data:image/png;base64,${'QUJD'.repeat(100)}` };
    const rows = await rowsOf(
      codex.meta(),
      codex.input('<image name=[Image #1]>', image, '</image>', 'Look'),
      codex.event('user_message', { message: 'Look', local_images: ['/pictures/a.png'] }),
      codex.call('a', 'view_image', { path: 'b.png' }),
      codex.result('a', [image]),
      codex.call('b'),
      codex.result('b', JSON.stringify([{ type: 'image', data: 'QUJD'.repeat(100) }])),
    );
    expect(rows).toMatchObject([
      { text: 'Look', attachments: [{ type: 'image', uri: '/pictures/a.png' }] },
      { output: '[image]' },
      { output: '[image]' },
    ]);
  });

  it('leaves out a picture that stands within a result’s JSON', async () => {
    const blocks = JSON.stringify([{ type: 'image', data: 'QUJD'.repeat(100) }]);
    const output = `Wall time: 0.1 seconds\nOutput:\n${blocks}`;
    const [row] = await rowsOf(codex.meta(), codex.call('a'), codex.result('a', output));
    expect(row.output).toContain('[{"type":"image","data":"[data]"}]');
  });

  it.each([
    ['Exit code: 0\nOutput:\nExit code: 1', 'completed'],
    ['Chunk ID: 1\nProcess exited with code 3\nOutput:\n', 'failed'],
    ['exec command rejected by user', 'failed'],
    ['Wall time: 0.1 seconds\naborted by user', 'failed'],
    ['Wall time: 0.1 seconds\nOutput:\nerror: only a word', 'completed'],
    ['Plan updated', 'completed'],
    [[{ type: 'input_text', text: 'Script failed\nOutput:\n' }], 'failed'],
  ])('takes the result %j to have %s', async (output, status) => {
    expect(await rowsOf(codex.meta(), codex.call('a'), codex.result('a', output))).toMatchObject([
      { status },
    ]);
  });

  it('takes the files of a patch that a shell applied from its event, which is no call of its own', async () => {
    const applied = (id) =>
      completed({
        type: 'FileChange',
        id,
        status: 'completed',
        changes: { '/work/a': { type: 'add' } },
      });
    expect(
      await rowsOf(codex.meta(), codex.call('a'), applied('a'), applied('within-a-script')),
    ).toMatchObject([{ toolKind: 'edit', locations: [{ path: '/work/a' }] }]);
  });

  it('marks a compaction once, and never replays its history', async () => {
    const compacted = codex.envelope('compacted', {
      replacement_history: [codex.input('old').payload],
    });
    expect(await sketchOf(codex.meta(), compacted, codex.event('context_compacted'))).toEqual([
      'status compacted',
    ]);
  });

  it('withdraws the turns that were rolled back', async () => {
    const back = (turns) => codex.event('thread_rolled_back', { num_turns: turns });
    const turns = [...codex.turn('a'), ...codex.turn('b'), ...codex.turn('c')];
    expect(await sketchOf(codex.meta(), turns, back(1), back(1), codex.turn('d'))).toEqual([
      'user: a',
      'agent: re: a',
      'user: d',
      'agent: re: d',
    ]);
    expect(await sketchOf(codex.meta(), turns, back(1e15))).toEqual([]);
  });

  it('does not show a subagent’s brief as something that a person typed', async () => {
    const source = { subagent: { thread_spawn: { parent_thread_id: 'parent' } } };
    expect(
      await sketchOf(codex.meta({ source }), codex.meta({ id: 'parent' }), codex.turn('Look')),
    ).toEqual(['status delegated', 'agent: re: Look']);
  });
});
