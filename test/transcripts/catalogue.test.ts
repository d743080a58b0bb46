import { appendFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { systemClock } from '../../src/actors/runtime.js';
import { MemoryFiles } from '../../src/testing/memory-files.js';
import { agentHomes, transcriptHub } from './support/hubs.js';
import { claudeChat, codex, filler, jsonl, MIB } from './support/lines.js';
import { fileWith, showing } from './support/tails.js';
import { zstdFrame } from './support/zstd.js';

const onDisk = ({ homes }) => transcriptHub(homes, { clock: systemClock });
async function listed(wire, method = '_acpmux/sessions') {
  const { sessions } = await wire.request(method);
  return Object.fromEntries(sessions.map((it) => [it.sessionId, { ...it, ...it._meta.statechat }]));
}
const changed = (wire, sessionId, matches) =>
  wire.notified('_acpmux/session_changed', (it) => it.sessionId === sessionId && matches(it));

describe('the list', () => {
  it('has each agent’s transcripts, with the best title of each, and nothing else', async () => {
    const { writeClaude, writeCodex, ...agents } = agentHomes();
    const title = (type, fields) => ({ type, sessionId: 'x', ...fields });
    const c = claudeChat();
    writeClaude(
      'plain',
      jsonl(c.user('<command-name>/clear</command-name>'), c.turn('First line\nSecond line')),
    );
    writeClaude(
      'summed',
      jsonl({ type: 'summary', summary: 'Summed up', leafUuid: 'x' }, c.turn('a')),
    );
    writeClaude(
      'named',
      jsonl(c.turn('a')) +
        filler(MIB) +
        jsonl(
          title('custom-title', { customTitle: 'Old' }),
          title('custom-title', { customTitle: 'Mine' }),
          title('ai-title', { aiTitle: 'Made up' }),
        ),
    );
    writeClaude(
      'pictured',
      jsonl(
        c.user([
          { type: 'image', source: { data: 'x'.repeat(MIB) } },
          { type: 'text', text: 'Look' },
        ]),
      ),
    );
    writeClaude('titles-only', jsonl({ type: 'summary', summary: 'Elsewhere', leafUuid: 'x' }));
    writeClaude('foreign', 'Dear diary\n');
    writeCodex(
      '1.jsonl',
      jsonl(codex.meta({ id: 'prompted' }), codex.input('<skill>x</skill>'), codex.turn('Asked')),
    );
    writeCodex(
      '2.jsonl',
      jsonl(
        codex.meta({ id: 'renamed' }),
        codex.turn('a'),
        codex.event('thread_name_updated', { thread_name: 'Renamed' }),
      ),
    );
    writeCodex('3.jsonl.zst', zstdFrame(jsonl(codex.meta({ id: 'indexed' }), codex.turn('a'))));
    fileWith(
      jsonl({ id: 'indexed', thread_name: 'Indexed' }),
      join(agents.homes.codex, 'session_index.jsonl'),
    );
    const chats = await listed((await onDisk(agents)).wire);
    expect(Object.fromEntries(Object.entries(chats).map(([id, { title }]) => [id, title]))).toEqual(
      {
        plain: 'First line',
        summed: 'Summed up',
        pictured: 'Look',
        named: 'Mine',
        prompted: 'Asked',
        renamed: 'Renamed',
        indexed: 'Indexed',
      },
    );
    expect(chats.plain).toMatchObject({
      name: 'claude-plain',
      harness: 'claude',
      cwd: '/work',
      source: 'transcript',
    });
  });

  it('has no transcripts unless the embedder asks for them', async () => {
    fileWith(
      jsonl(claudeChat().turn('a')),
      join(process.env.HOME, '.claude/projects/-work/own.jsonl'),
    );
    expect(await listed((await transcriptHub(undefined)).wire)).toEqual({});
    expect(Object.keys(await listed((await transcriptHub(true)).wire))).toEqual(['own']);
  });

  it('reads only the two ends of a file', async () => {
    const files = new MemoryFiles();
    files.replace(
      '/long.jsonl',
      jsonl(claudeChat().user('<task-notification>')) + filler(16 * MIB),
    );
    expect(Object.keys(await listed((await transcriptHub(files)).wire))).toEqual(['long']);
    expect(files.usage.bytesRead).toBeLessThan(MIB);
  });

  it('notices a transcript that appears in a home that did not exist, is retitled, and goes', async () => {
    const agents = agentHomes();
    const { wire } = await onDisk(agents);
    await wire.request('_acpmux/watch');
    const path = agents.writeClaude('late', jsonl(claudeChat().turn('Hello')));
    await changed(wire, 'late', ({ session }) => session.title === 'Hello');
    appendFileSync(path, jsonl({ type: 'ai-title', aiTitle: 'Greeting', sessionId: 'late' }));
    await changed(wire, 'late', ({ session }) => session.title === 'Greeting');
    renameSync(dirname(path), join(agents.dir, 'elsewhere'));
    await changed(wire, 'late', ({ kind }) => kind === 'purged');
    expect(await listed(wire)).toEqual({});
  });

  it('keeps one row, and an open tab, as Codex unpacks and archives a thread', async () => {
    const agents = agentHomes();
    const content = jsonl(codex.meta(), codex.turn('a'));
    const packed = agents.writeCodex('1.jsonl.zst', zstdFrame(content));
    const { wire, openTab } = await onDisk(agents);
    await wire.request('_acpmux/watch');
    const tab = await openTab('thread');
    const plain = agents.writeCodex('1.jsonl', content + jsonl(codex.turn('b')));
    await showing(tab, 're: b');
    rmSync(packed);
    const archived = join(agents.homes.codex, 'archived_sessions', 'rollout-1.jsonl');
    mkdirSync(dirname(archived));
    renameSync(plain, archived);
    appendFileSync(archived, jsonl(codex.turn('c')));
    expect((await showing(tab, 're: c')).rows).toHaveLength(6);
    await changed(wire, 'thread', ({ session }) => session._meta?.statechat.path === archived);
    expect(Object.values(await listed(wire))).toMatchObject([{ path: archived }]);
  });

  it('follows a thread that moves twice with nothing appended in between', async () => {
    const agents = agentHomes();
    let content = jsonl(codex.meta(), codex.turn('a'));
    let path = agents.writeCodex('a.jsonl', content);
    const tab = await (await onDisk(agents)).openTab('thread');
    for (const turn of ['b', 'c']) {
      content += jsonl(codex.turn(turn));
      const next = fileWith(content, join(agents.dir, 'next'));
      rmSync(path);
      path = join(dirname(path), `rollout-${turn}.jsonl`);
      renameSync(next, path);
      await showing(tab, `re: ${turn}`);
    }
    expect(tab.view.rows).toHaveLength(6);
  });

  it('nests subagents and reviewers under their parent, which a hosted chat stands for', async () => {
    const files = new MemoryFiles();
    const { wire } = await transcriptHub(files);
    await wire.request('_acpmux/watch');
    const hosted = await wire.newChat({ harness: 'claude' });
    await wire.prompt(hosted, 'hi');
    const own = (await wire.info(hosted))._meta.statechat.agentSessionId;
    files.replace(`/p/${own}.jsonl`, jsonl(claudeChat({ sessionId: own }).turn('hi')));
    files.replace(
      `/p/${own}/subagents/agent-1.jsonl`,
      jsonl(claudeChat({ sessionId: own, isSidechain: true }).turn('Look')),
    );
    files.replace('/s/1.jsonl', jsonl(codex.meta({ id: 'root', session_id: 'root' })));
    files.replace(
      '/s/2.jsonl',
      jsonl(codex.meta({ id: 'reviewer', session_id: 'root' }), codex.meta({ id: 'root' })),
    );
    files.replace('/s/3.jsonl', jsonl(codex.meta({ id: 'fork', forked_from_id: 'root' })));
    const parents = async () =>
      Object.fromEntries(
        Object.entries(await listed(wire)).map(([id, it]) => [id, it.parentId ?? null]),
      );
    const others = { root: null, reviewer: 'root', fork: null };
    expect(await parents()).toEqual({ ...others, [hosted]: null, 'agent-1': hosted });
    await wire.request('_acpmux/kill', { sessionId: hosted, purge: true });
    expect(await parents()).toEqual({ ...others, [own]: null, 'agent-1': own });
  });
});
