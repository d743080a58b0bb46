import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { indexableFile } from '../../actors/transcript/artifact-builds.js';
import { disk } from '../../io/transcript/disk.js';
import type { ArtifactIndex } from '../../model/transcript/artifacts.js';
import { fileOrChat } from '../file-or-chat.js';
import { type Output, table } from '../output.js';

async function ofFile(path: string): Promise<ArtifactIndex> {
  const places = { cwd: undefined, home: homedir() };
  const file = await indexableFile(disk, path, resolve(path), places);
  return file.scan(new AbortController().signal);
}

async function ofChat(sessionId: string): Promise<ArtifactIndex> {
  const { withConnection } = await import('../daemon/connection.js');
  return withConnection((connection) => connection.request('_statechat/artifacts', { sessionId }));
}

export default function artifacts(command: Command, out: Output): void {
  command
    .argument('<file|chat>', 'a Claude Code or Codex transcript, or the name or id of a chat')
    .action(async (given: string) => {
      const index = await fileOrChat(given, { file: ofFile, chat: ofChat });
      out.result(index, table(index.artifacts.map(({ provenance, path }) => [provenance, path])));
      if (index.artifacts.length === 0) out.note('The chat names no files.');
      if (index.partial) out.note('The chat is long, so only its newest files are listed.');
    });
}
