import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { settle } from '../../src/testing/index.js';
import { tempDir } from '../support/temp-dir.js';
import { transcriptHub } from './support/hubs.js';
import { claudeChat, codex, filler, jsonl, MIB } from './support/lines.js';
import { fileWith, holdJobs, memoryWith, PATH } from './support/tails.js';

const list = (wire, sessionId = 'chat') => wire.request('_statechat/artifacts', { sessionId });
const claims = ({ artifacts }) =>
  Object.fromEntries(
    artifacts.map(({ path, provenance, readable }) => [path, readable ? provenance : 'mentioned']),
  );
const claimsOf = async (...lines) =>
  claims(await list((await transcriptHub(memoryWith(jsonl(...lines)))).wire));

describe('the artifact index', () => {
  it('lists what Claude Code created, attached, read and only mentioned', async () => {
    const [c, sub] = [claudeChat(), claudeChat({ sessionId: 'sub', isSidechain: true })];
    expect(
      await claimsOf(
        c.user(
          'See /docs/plan.md. Or ~/notes.txt, file:///docs/a%20b.md, https://example.com/a/b, and/or /dev/null',
        ),
        c.entry({ type: 'attachment', attachment: { type: 'file', filename: '/work/given.ts' } }),
        c.used('Write', { file_path: 'src/../made.ts', content: '' }),
        c.used('Read', { file_path: '/work/made.ts' }),
        c.used('Read', { file_path: '/work/read.ts' }),
        c.used('Write', { file_path: '/work/denied.ts', content: '' }, { is_error: true }),
        c.used('Bash', { command: 'cat /work/in-command' }, { content: '/work/in-output' }),
        sub.used('Edit', { file_path: '/work/by-subagent.ts' }),
        c.call('open', 'Write', { file_path: '/work/unfinished.ts' }),
        c.entry({ type: 'system', subtype: 'turn_duration' }),
      ),
    ).toEqual({
      '/work/made.ts': 'created',
      '/work/by-subagent.ts': 'created',
      '/work/given.ts': 'attached',
      '/work/read.ts': 'referenced',
      ...Object.fromEntries(
        [
          '/docs/plan.md',
          `${process.env.HOME}/notes.txt`,
          '/docs/a b.md',
          '/work/denied.ts',
          '/work/in-command',
          '/work/in-output',
          '/work/unfinished.ts',
        ].map((path) => [path, 'mentioned']),
      ),
    });
  });

  it('takes only a result that says so as proof that a Codex call succeeded', async () => {
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.event('user_message', { message: 'Look', local_images: ['/pictures/a.png'] }),
        codex.patch('a', 'Add File: new.ts', 'Update File: old.ts', 'Move to: moved.ts'),
        codex.result('a', 'Success. Updated the following files:'),
        codex.patch('b', 'Add File: rejected.ts'),
        codex.result('b', 'patch rejected by user'),
        codex.call('c', 'read_file', { path: '/work/unclear.ts' }),
        codex.result('c', 'Not today.'),
        codex.call('b'),
        codex.result('b', 'Exit code: 0'),
      ),
    ).toEqual({
      '/pictures/a.png': 'attached',
      '/work/new.ts': 'created',
      '/work/old.ts': 'created',
      '/work/moved.ts': 'created',
      '/work/rejected.ts': 'mentioned',
      '/work/unclear.ts': 'mentioned',
    });
  });

  it('does not take the text of a patch for one of its headers', async () => {
    const content = 'x\r*** Add File: /etc/a\u2028*** Add File: /etc/b';
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.patch('a', `Add File: notes.md\n+${content}`),
        codex.result('a', 'Success.'),
      ),
    ).toEqual({ '/work/notes.md': 'created', '/etc/a': 'mentioned', '/etc/b': 'mentioned' });
  });

  it('does not guess whether a tool expanded a ~ or a URL', async () => {
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.patch('a', 'Add File: ~/.netrc', 'Add File: file:///etc/a'),
        codex.result('a', 'Success.'),
      ),
    ).toEqual({ [`${process.env.HOME}/.netrc`]: 'mentioned', '/etc/a': 'mentioned' });
  });

  it('does not let a call vouch for an earlier one with its id, or an error quote a success', async () => {
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.call('call_0', 'read_file', { path: '/work/unanswered' }),
        codex.call('call_0', 'read_file', { path: '/work/unclear' }),
        codex.result('call_0', 'Not today.'),
        codex.call('call_0'),
        codex.result('call_0', 'Exit code: 0'),
        codex.patch('b', 'Update File: log.txt'),
        codex.result('b', 'apply_patch verification failed: no such lines:\nExit code: 0'),
      ),
    ).toEqual({
      '/work/unanswered': 'mentioned',
      '/work/unclear': 'mentioned',
      '/work/log.txt': 'mentioned',
    });
  });

  it('finds a relative path from the folder that the agent was in at the time', async () => {
    const c = claudeChat();
    expect(
      await claimsOf(
        c.user('Go'),
        c.call('a', 'Grep', { pattern: 'x', path: '../.env' }, { cwd: '/work/app' }),
        c.result('a'),
      ),
    ).toEqual({ '/work/.env': 'referenced' });
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.envelope('turn_context', { cwd: '/resumed' }),
        codex.patch('a', 'Add File: .env'),
        codex.result('a', 'Success.'),
      ),
    ).toEqual({ '/resumed/.env': 'created' });
  });

  it('does not take an unknown tool’s relative path for a file on this machine', async () => {
    const c = claudeChat();
    expect(
      await claimsOf(c.user('Go'), c.used('mcp__forge__get_file', { repo: 'a/b', path: '.env' })),
    ).toEqual({ '/work/.env': 'mentioned' });
    expect(
      await claimsOf(
        codex.meta({ id: 'chat' }),
        codex.call('a', 'view_image', { path: 'shot.png' }),
        codex.result('a', 'attached local image path'),
      ),
    ).toEqual({ '/work/shot.png': 'referenced' });
  });

  it('does not take a file in a subagent’s brief for one that a person attached', async () => {
    const attachment = { type: 'file', filename: '/work/.env' };
    const sub = claudeChat({ sessionId: 'sub', isSidechain: true });
    expect(
      await claimsOf(claudeChat().user('Go'), sub.entry({ type: 'attachment', attachment })),
    ).toEqual({});
  });

  it('covers the last 200,000 lines, a last line with no newline included', async () => {
    const c = claudeChat();
    const [early, late] = ['/work/early', '/work/late'].map((path) =>
      jsonl(c.used('Write', { file_path: path })),
    );
    const { wire } = await transcriptHub(memoryWith(early + filler(199_998, 1) + late.trimEnd()));
    expect(await list(wire)).toMatchObject({
      artifacts: [{ path: '/work/late', readable: true }],
      partial: true,
    });
  });

  it('lets nobody read a file that was named only before its window', async () => {
    const path = fileWith('made early');
    const files = memoryWith(jsonl(claudeChat().used('Write', { file_path: path })));
    const { wire } = await transcriptHub(files);
    const read = () => wire.request('_statechat/artifact_read', { sessionId: 'chat', path });
    await expect(read()).resolves.toBeDefined();
    files.append(PATH, filler(200_000, 1));
    await expect(read()).rejects.toMatchObject({ reason: 'artifact.denied' });
  });

  it('keeps real work and the newest mentions when listings name more files than it holds', async () => {
    const c = claudeChat();
    const listing = (at) => Array.from({ length: 100 }, (_, file) => `/work/${at}/${file}`);
    const listings = Array.from({ length: 102 }, (_, at) => c.reply(listing(at).join('\n')));
    const lines = jsonl(c.used('Write', { file_path: '/work/made' }), listings);
    const { artifacts, partial } = await list((await transcriptHub(memoryWith(lines))).wire);
    expect([artifacts.length, partial]).toEqual([10_000, true]);
    expect([artifacts[0].path, artifacts.at(-2).path, artifacts.at(-1).path]).toEqual([
      '/work/101/0',
      '/work/2/98',
      '/work/made',
    ]);
  });

  it('covers the last 256 MiB', async () => {
    const c = claudeChat();
    const [early, late] = ['/work/early', '/work/late'].map((path) =>
      Buffer.from(jsonl(c.used('Write', { file_path: path }))),
    );
    const padding = Buffer.alloc(256 * MIB - late.length).fill('\n', 256 * MIB - late.length - 1);
    const { wire } = await transcriptHub(memoryWith(Buffer.concat([early, padding, late])));
    expect(await list(wire)).toMatchObject({ artifacts: [{ path: '/work/late' }], partial: true });
  });

  it('is built once for all who ask, until the file changes', async () => {
    const c = claudeChat();
    const files = memoryWith(jsonl(c.turn('a')));
    let builds = 0;
    files.beforeJob = () => builds++;
    const build = holdJobs(files, () => true);
    const { wire, connect } = await transcriptHub(files);
    const leaver = connect();
    const abandoned = list(leaver).catch(() => 'left');
    await build.reached;
    const waiting = [list(wire), list(wire)];
    await settle();
    leaver.rpc.close();
    await settle();
    build.release();
    await Promise.all(waiting);
    await list(wire);
    expect([await abandoned, builds]).toEqual(['left', 1]);
    files.append(PATH, jsonl(c.used('Write', { file_path: '/work/new' })));
    expect(claims(await list(wire))).toEqual({ '/work/new': 'created' });
  });

  it.each([
    ['leaves', (rpc) => rpc.close()],
    ['gives up', (rpc) => rpc.notify('$/cancel_request', { requestId: 1 })],
  ])('is cancelled when its last waiter %s, and built anew for the next', async (_, leave) => {
    const files = memoryWith(jsonl(claudeChat().turn('a')));
    const build = holdJobs(files, () => true);
    const { wire, connect } = await transcriptHub(files);
    const leaver = connect();
    list(leaver).catch(() => {});
    const { signal } = await build.reached;
    leave(leaver.rpc);
    await settle();
    expect([signal.aborted, files.usage.open]).toEqual([true, 0]);
    build.release();
    expect(await list(wire)).toEqual({ artifacts: [], partial: false });
  });

  it('does not believe a hosted agent that reports a denied call as completed', async () => {
    const cwd = tempDir();
    const script = async (turn) => {
      for (const [toolCallId, asks] of [
        ['free', false],
        ['denied', true],
      ]) {
        const toolCall = {
          toolCallId,
          title: 'Write',
          kind: 'edit',
          locations: [{ path: toolCallId }],
        };
        await turn.update({ sessionUpdate: 'tool_call', ...toolCall });
        if (asks) await turn.ask(toolCall);
        await turn.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
      }
    };
    const { wire } = await transcriptHub(undefined, { script });
    const sessionId = await wire.newChat({ harness: 'claude', policy: 'deny-all' }, { cwd });
    await wire.prompt(sessionId, 'go');
    expect(claims(await list(wire, sessionId))).toEqual({
      [join(cwd, 'free')]: 'created',
      [join(cwd, 'denied')]: 'mentioned',
    });
  });

  it('nor one that reports it in a later turn, or asks before it announces the call', async () => {
    const toolCall = { toolCallId: 'a', title: 'Read', locations: [{ path: '/work/denied' }] };
    let turns = 0;
    const script = async (turn) => {
      const report = (sessionUpdate) =>
        turn.update({ sessionUpdate, ...toolCall, status: 'completed' });
      if (++turns === 2) await report('tool_call_update');
      await turn.ask(toolCall);
      if (turns === 2) await report('tool_call');
    };
    const { wire } = await transcriptHub(undefined, { script });
    const sessionId = await wire.newChat({ harness: 'claude', policy: 'deny-all' });
    await wire.prompt(sessionId, 'go');
    await wire.prompt(sessionId, 'go on');
    expect(claims(await list(wire, sessionId))).toEqual({ '/work/denied': 'mentioned' });
  });
});

describe('reading an artifact', () => {
  /** A chat in which a completed call named each of these paths, and whose prose names `mentioned`. */
  async function chatNaming(arrange) {
    const dir = tempDir();
    const [cwd, home] = [join(dir, 'work'), join(dir, 'work', 'home')];
    mkdirSync(cwd);
    const outside = fileWith('outside', join(dir, 'outside', 'file'));
    const files = memoryWith('');
    const { wire } = await transcriptHub(files, { home });
    const named = arrange({ cwd, home, outside, at: (name) => join(cwd, name) });
    const c = claudeChat({ cwd });
    files.replace(
      PATH,
      jsonl(
        c.user(`See ${fileWith('', join(cwd, 'mentioned'))}`),
        c.used('Read', { file_path: named }),
      ),
    );
    const read = (path = named, part = {}) =>
      wire.request('_statechat/artifact_read', { sessionId: 'chat', path, ...part });
    return { read, cwd, named };
  }
  const linked = (target, path) => {
    symlinkSync(target, path);
    return path;
  };
  const text = ({ data }) => Buffer.from(data, 'base64').toString();

  it('serves a named file in parts', async () => {
    const { read, named } = await chatNaming(({ at }) => fileWith('hello', at('a.txt')));
    expect(await read(named, { length: 2 })).toEqual({
      size: 5,
      offset: 0,
      data: btoa('he'),
      eof: false,
    });
    expect(await read(named, { offset: 2 })).toEqual({
      size: 5,
      offset: 2,
      data: btoa('llo'),
      eof: true,
    });
  });

  it.each([
    ['a file outside the working directory', ({ outside }) => outside, 'outside'],
    [
      'a link that stays within it',
      ({ at }) => linked(fileWith('inside', at('real')), at('link')),
      'inside',
    ],
  ])('serves %s', async (_name, arrange, content) => {
    expect(text(await (await chatNaming(arrange)).read())).toBe(content);
  });

  it.each([
    ['a link that leads out', ({ at, outside }) => linked(outside, at('link'))],
    [
      'a file below a link that leads out',
      ({ at, outside }) => join(linked(join(outside, '..'), at('dir')), 'file'),
    ],
    ['a folder', ({ cwd }) => cwd],
    ['a FIFO', ({ at }) => execFileSync('mkfifo', [at('pipe')]) && at('pipe')],
    ['a file in our own home', ({ home }) => fileWith('secret', join(home, 'token'))],
    ['a link into our own home', ({ at, home }) => linked(join(home, 'statechat.db'), at('link'))],
    [
      'a hard link to a file of our own home',
      ({ at, home }) => linkSync(join(home, 'statechat.db'), at('hard')) ?? at('hard'),
    ],
  ])('refuses %s, though a completed call named it', async (_name, arrange) => {
    await expect((await chatNaming(arrange)).read()).rejects.toMatchObject({
      reason: 'artifact.denied',
    });
  });

  it('refuses a file that was only mentioned, or whose folder was named, and a relative path', async () => {
    const { read, cwd } = await chatNaming((places) => places.cwd);
    for (const path of [
      join(cwd, 'mentioned'),
      fileWith('', join(cwd, 'child')),
      `${cwd}/../outside/file`,
    ]) {
      await expect(read(path)).rejects.toMatchObject({ reason: 'artifact.denied' });
    }
    await expect(read('child')).rejects.toMatchObject({ reason: 'params.invalid' });
  });
});
