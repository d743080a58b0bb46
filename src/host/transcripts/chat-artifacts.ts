import { homedir } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import {
  type ArtifactBuilds,
  type Indexable,
  indexableFile,
} from '../../actors/transcript/artifact-builds.js';
import type { FileAccess } from '../../io/transcript/access.js';
import { ARTIFACT_WINDOW_BYTES, ARTIFACT_WINDOW_LINES } from '../../model/limits.js';
import { firstSeqOf } from '../../model/record.js';
import type { ChatDetail } from '../../model/summary.js';
import { type ArtifactIndex, ArtifactScan, type Places } from '../../model/transcript/artifacts.js';
import { jsonBytes } from '../hub/history.js';
import type { Chat } from '../hub/source.js';
import { pathOf } from './transcript-chats.js';

/** A hosted chat is scanned on the main thread, so it gives way after this much. */
const SLICE = { limit: 500, maxBytes: 256 * 1024 };

/** A chat's artifacts: a transcript's from its file, and a hosted chat's from its records. */
export async function artifactsOf(
  { builds, files }: { builds: ArtifactBuilds; files: FileAccess },
  chat: Chat,
  detail: ChatDetail,
  signal: AbortSignal,
): Promise<ArtifactIndex> {
  const { sessionId, cwd, createdAt, lastSeq } = detail;
  const places = { cwd: cwd || undefined, home: homedir() };
  const subject: Indexable =
    detail._meta?.statechat?.source === 'transcript'
      ? await indexableFile(files, sessionId, pathOf(detail), places)
      : {
          chat: sessionId,
          key: JSON.stringify([sessionId, cwd]),
          version: `${createdAt}:${lastSeq}`,
          scan: (cancelled) => scanRecords(chat, places, cancelled),
        };
  return builds.index(subject, signal);
}

async function scanRecords(
  chat: Chat,
  places: Places,
  signal: AbortSignal,
): Promise<ArtifactIndex> {
  const scan = new ArtifactScan();
  const range = {
    ...SLICE,
    afterSeq: 0,
    beforeSeq: Number.MAX_SAFE_INTEGER,
    backwards: true,
    joined: true,
  };
  let [count, bytes, hasMore] = [0, 0, true];
  while (hasMore && count < ARTIFACT_WINDOW_LINES && bytes < ARTIFACT_WINDOW_BYTES) {
    const { records, ...slice } = await chat.read({ ...range, kinds: undefined }, signal);
    scan.prepend(records);
    count += records.length;
    bytes += jsonBytes(records);
    hasMore = slice.hasMore;
    if (records[0]) range.beforeSeq = firstSeqOf(records[0]);
    await setImmediate(undefined, { signal });
  }
  return scan.index(places, hasMore);
}
