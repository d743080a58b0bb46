import { describe, expect, it } from 'vitest';
import { claudeChat } from './support/lines.js';
import { rowsOf, sketch, sketchOf } from './support/tails.js';

const text = (words) => ({ type: 'text', text: words });
const IMAGE = {
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: 'QUJD'.repeat(100) },
};

describe('a Claude Code transcript', () => {
  it('shows prompts, thoughts, replies and tools, each on the line that began it', async () => {
    const c = claudeChat();
    const rows = await rowsOf(
      { type: 'file-history-snapshot' },
      c.user('Fix it'),
      c.assistant(
        [
          { type: 'thinking', thinking: 'Hmm' },
          { type: 'thinking', thinking: '' },
          text('One'),
          text('Two'),
        ],
        null,
      ),
      c.call('a', 'Edit', { file_path: '/work/a.ts', old_string: 'x', new_string: 'y' }),
      c.call('b'),
      c.result('b', 'Exit code 1', { is_error: true }),
      c.result('a', [text('Edited'), IMAGE]),
      { type: 'a-type-from-the-future', sessionId: 'chat' },
    );
    expect(sketch(rows)).toEqual([
      'user: Fix it',
      'thought: Hmm',
      'agent: One',
      'agent: Two',
      'tool completed: Edit /work/a.ts',
      'tool failed: Bash ls',
    ]);
    expect(rows.map(({ seq }) => seq)).toEqual([1, 2, 2, 2, 3, 4]);
    expect(rows[4]).toMatchObject({
      output: 'Edited\n[image]',
      toolKind: 'edit',
      diffs: [{ path: '/work/a.ts', oldText: 'x', newText: 'y' }],
    });
  });

  it('shows as the person’s only what they typed', async () => {
    const c = claudeChat();
    expect(
      await sketchOf(
        c.user('Skill text', { isMeta: true }),
        c.user('<local-command-caveat>Caveat</local-command-caveat>'),
        c.user(
          '<command-message>go</command-message>\n<command-name>/go</command-name>\n<command-args>far</command-args>',
        ),
        c.user('<local-command-stdout>Gone</local-command-stdout>'),
        c.user('<bash-input>ls</bash-input>'),
        c.user('<bash-stdout></bash-stdout><bash-stderr></bash-stderr>'),
        c.user('<task-notification>Done</task-notification>'),
        c.user('Stop hook feedback:\nAgain'),
        c.user([
          text('<ide_opened_file>a.ts</ide_opened_file>'),
          text('<system-reminder>Be good</system-reminder>\nMine'),
        ]),
        c.user([text('[Request interrupted by user for tool use]')]),
        c.entry({ type: 'system', subtype: 'compact_boundary', parentUuid: null }),
        c.user('A summary', { isCompactSummary: true }),
        c.user('What is <system-reminder>this</system-reminder> for?'),
        c.user('/etc is full'),
      ),
    ).toEqual([
      'command: /go far',
      'status command_output',
      'command: !ls',
      'user: Mine',
      'status cancelled',
      'status compacted',
      'user: What is <system-reminder>this</system-reminder> for?',
      'user: /etc is full',
    ]);
  });

  it('does not show what a hook printed as a prompt', async () => {
    const c = claudeChat();
    expect(
      await sketchOf(
        c.user('<session-start-hook>Branch: main</session-start-hook>'),
        c.user('Mine'),
        c.user('<user-prompt-submit-hook>Be brief.</user-prompt-submit-hook>'),
      ),
    ).toEqual(['user: Mine']);
  });

  it('shows a pasted image as a placeholder', async () => {
    const rows = await rowsOf(claudeChat().user([IMAGE]));
    expect(rows).toMatchObject([
      { role: 'user', attachments: [{ type: 'image', mimeType: 'image/png' }] },
    ]);
    expect(JSON.stringify(rows)).not.toContain('QUJD');
  });

  it('shows a prompt typed mid-turn once, in whichever forms it was written', async () => {
    const c = claudeChat();
    expect(
      await sketchOf(
        c.user('go on'),
        c.call('a'),
        c.absorbed('go on'),
        c.call('b'),
        c.queued([text('go on')]),
        c.absorbed('only absorbed'),
        c.queued('twice'),
        c.queued('twice'),
        c.queued('A task ended', 'task-notification'),
        c.queued('with a twin'),
        c.user('with a twin'),
      ),
    ).toEqual([
      'user: go on',
      'tool running: Bash ls',
      'user: go on',
      'tool running: Bash ls',
      'user: only absorbed',
      'user: twice',
      'user: twice',
      'user: with a twin',
    ]);
  });

  it('shows a repeated uuid once, and a repeated prompt twice', async () => {
    const c = claudeChat();
    const first = c.turn('again');
    const second = c.turn('again');
    const copies = first.map((entry) => ({ ...entry, slug: 'changed' }));
    expect(
      await sketchOf(first, second, copies, c.user('last', { parentUuid: copies[1].uuid })),
    ).toEqual(['user: again', 'agent: re: again', 'user: again', 'agent: re: again', 'user: last']);
  });

  it('withdraws the turns that a rewind left behind, even through lines that show nothing', async () => {
    const c = claudeChat();
    const kept = c.turn('kept');
    const undone = [...c.turn('undone'), ...c.turn('also undone')];
    const context = c.entry({
      type: 'attachment',
      attachment: { type: 'skill_listing' },
      parentUuid: kept[1].uuid,
    });
    expect(await sketchOf(kept, undone, context, c.user('instead'))).toEqual([
      'user: kept',
      'agent: re: kept',
      'user: instead',
    ]);
  });

  it('withdraws a first turn, and brings back a branch that is taken up again', async () => {
    const c = claudeChat();
    const first = c.turn('first');
    const other = c.user('other', { parentUuid: null });
    expect(await sketchOf(first, other)).toEqual(['user: other']);
    expect(await sketchOf(first, other, c.user('back', { parentUuid: first[1].uuid }))).toEqual([
      'user: first',
      'agent: re: first',
      'user: back',
    ]);
  });

  it('takes neither parallel calls nor a missing parent for a rewind', async () => {
    const c = claudeChat();
    const [prompt, a, b] = [c.user('go'), c.call('a'), c.call('b')];
    const results = [
      c.result('b', 'ok', {}, { parentUuid: b.uuid }),
      c.result('a', 'ok', {}, { parentUuid: a.uuid }),
    ];
    expect(
      await sketchOf(
        prompt,
        a,
        b,
        results,
        c.user('next'),
        c.user('orphan', { parentUuid: 'lost' }),
      ),
    ).toEqual([
      'user: go',
      'tool completed: Bash ls',
      'tool completed: Bash ls',
      'user: next',
      'user: orphan',
    ]);
  });

  it('hides a subagent’s lines in its parent’s file, and shows them in its own', async () => {
    const [parent, child] = [
      claudeChat(),
      claudeChat({ sessionId: 'chat-child', isSidechain: true }),
    ];
    const lines = [child.user('Look around'), child.call('c'), child.result('c')];
    expect(await sketchOf(parent.user('go'), lines)).toEqual(['user: go']);
    expect(await sketchOf(lines, parent.user('go'))).toEqual(['user: go']);
    expect(await sketchOf(lines)).toEqual(['status delegated', 'tool completed: Bash ls']);
  });

  it('shows what the CLI wrote in the model’s name as a status, and fails a call that never returned', async () => {
    const c = claudeChat();
    const rows = await rowsOf(
      c.user('go'),
      c.call('a'),
      c.reply('API Error: 500', { isApiErrorMessage: true }),
    );
    expect(sketch(rows)).toEqual(['user: go', 'tool failed: Bash ls', 'status failed']);
    expect(rows[2].text).toBe('API Error: 500');
  });
});
