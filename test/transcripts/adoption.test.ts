import { describe, expect, it } from 'vitest';
import { tempDir } from '../support/temp-dir.js';
import { transcriptHub } from './support/hubs.js';
import { claudeChat, codex, filler, jsonl, MIB } from './support/lines.js';
import { memoryWith, PATH, showing, sketch, viewWhere } from './support/tails.js';

const adopt = (wire, sessionId, force = undefined) =>
  wire.request('_statechat/adopt', { sessionId, force });

describe('adopting a transcript', () => {
  it('goes on with its agent’s session under the same id, in a tab that was already open', async () => {
    const c = claudeChat({ cwd: tempDir() });
    const files = memoryWith(jsonl(c.turn('before')));
    const { wire, openTab, agentCalls } = await transcriptHub(files);
    const tab = await openTab('chat');
    const [one, two] = await Promise.all([adopt(wire, 'claude-chat'), adopt(wire, 'chat')]);
    expect([one, two]).toMatchObject(
      Array(2).fill({ sessionId: 'chat', name: 'claude-chat', title: 'before' }),
    );
    await viewWhere(
      tab,
      ({ status, detail }) => status === 'live' && detail._meta.statechat.source === 'hosted',
    );
    // The agent goes on writing its own transcript, which must not show a second time.
    files.append(PATH, jsonl(c.turn('after')));
    await tab.prompt('after').result;
    while (tab.view.canLoadOlder) await tab.loadOlder();
    expect(sketch(tab.view.rows).slice(0, 3)).toEqual([
      'user: before',
      'agent: re: before',
      'user: after',
    ]);
    expect(tab.view.rows).toHaveLength(4);
    expect(
      agentCalls.find(({ method }) => /^session\/(new|load|resume)$/.test(method)).params.sessionId,
    ).toBe('chat');
    expect((await wire.request('_acpmux/sessions')).sessions).toMatchObject([
      { sessionId: 'chat' },
    ]);
    expect(files.usage).toMatchObject({ open: 0, watches: 0 });
  });

  it('copies nothing, and still pages and numbers the whole history after a restart', async () => {
    const c = claudeChat({ cwd: tempDir() });
    const files = memoryWith(jsonl(c.turn('first')) + filler(48 * MIB) + jsonl(c.turn('last')));
    const { wire, hub } = await transcriptHub(files);
    await adopt(wire, 'chat');
    expect(files.usage.bytesRead).toBeLessThan(2 * MIB);
    const tab = await (await transcriptHub(files, { snapshot: hub.snapshot() })).openTab('chat');
    while (tab.view.canLoadOlder) await tab.loadOlder();
    const { rows } = await viewWhere(tab, (view) => view.rows.every(({ seq }) => seq !== null));
    expect(rows.map(({ seq }) => seq)).toEqual([0, 1, 770, 771]);
  });

  it.each([
    ['deleted', (files) => files.remove(PATH)],
    [
      'replaced',
      (files) => files.replace(PATH, jsonl(claudeChat().turn('another chat'.repeat(50)))),
    ],
  ])(
    'leaves a chat that still opens, with no false past, if the transcript is later %s',
    async (_how, lose) => {
      const files = memoryWith(jsonl(claudeChat({ cwd: tempDir() }).turn('before')));
      const { wire, openTab } = await transcriptHub(files);
      await adopt(wire, 'chat');
      await wire.prompt('chat', 'after');
      lose(files);
      const { rows } = await showing(await openTab('chat'), 'after');
      expect(sketch(rows).slice(0, 2)).toEqual(['unsupported history_lost', 'user: after']);
    },
  );

  const c = claudeChat({ cwd: process.cwd() });
  const meta = codex.meta({ id: 'chat', cwd: process.cwd() });
  const started = [meta, codex.event('task_started'), ...codex.prompt('go')];

  it.each([
    ['a prompt', [c.user('go')]],
    ['a tool’s result', [c.user('go'), ...c.used('Bash', {})]],
    [
      'words before a call',
      [c.user('go'), c.assistant([{ type: 'text', text: 'Let me' }], 'tool_use')],
    ],
    ['commentary', [...started, codex.output('Let me', 'commentary'), codex.event('token_count')]],
  ])('is refused after %s, unless forced', async (_name, lines) => {
    const { wire } = await transcriptHub(memoryWith(jsonl(lines)));
    await expect(adopt(wire, 'chat')).rejects.toMatchObject({ reason: 'adopt.turn_open' });
    expect(await adopt(wire, 'chat', true)).toMatchObject({
      _meta: { statechat: { source: 'hosted' } },
    });
  });

  it.each([
    ['an interrupt', [c.user('go'), c.user('[Request interrupted by user]')]],
    [
      'a local command',
      [
        ...c.turn('go'),
        c.user('<command-name>/exit</command-name>'),
        c.user('<local-command-stdout></local-command-stdout>'),
      ],
    ],
    ['an aborted turn', [...started, codex.event('turn_aborted')]],
    [
      'the last reply of a version that marks no end',
      [meta, ...codex.prompt('go'), ...codex.reply('ok')],
    ],
  ])('is allowed after %s', async (_name, lines) => {
    const { wire } = await transcriptHub(memoryWith(jsonl(lines)));
    expect(await adopt(wire, 'chat')).toMatchObject({ sessionId: 'chat' });
  });

  it('is refused for a subagent’s', async () => {
    const { wire } = await transcriptHub(
      memoryWith(jsonl(claudeChat({ sessionId: 'parent', isSidechain: true }).turn('Look'))),
    );
    await expect(adopt(wire, 'chat', true)).rejects.toMatchObject({ reason: 'adopt.subagent' });
  });
});
