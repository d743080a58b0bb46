import {
  ARTIFACT_WINDOW_BYTES,
  ARTIFACT_WINDOW_LINES,
  FIRST_READ_BYTES,
} from '../../model/limits.js';
import { type ArtifactIndex, ArtifactScan, type Places } from '../../model/transcript/artifacts.js';
import { entryOf, FORMATS, recordsOf } from '../../model/transcript/decode.js';
import { transcriptError } from '../../model/transcript/errors.js';
import type { Bytes } from './access.js';
import { count } from './count.js';
import { LineReader } from './line-reader.js';
import { piece } from './piece.js';
import { stillHolds } from './seal.js';
import { survey } from './survey.js';

/** All the work that is done on an open transcript. Each job blocks its thread until it ends. */
export const FILE_JOBS = { survey, stillHolds, piece, count, artifacts, isTurnOpen };
export type FileJobs = typeof FILE_JOBS;

function artifacts(bytes: Bytes, { cwd, home }: Places): ArtifactIndex {
  const { seal, head } = survey(bytes, {});
  if (!head) throw transcriptError('empty', bytes.path);

  const reader = new LineReader(bytes);
  const scan = new ArtifactScan();
  let start = seal.end;
  let read = 0;
  for (const span of reader.backwards(seal.end, Math.max(0, seal.size - ARTIFACT_WINDOW_BYTES))) {
    scan.prepend(recordsOf(reader.line(span), { sessionId: '', head, inlineSubagents: true }));
    start = span.start;
    if (++read === ARTIFACT_WINDOW_LINES) break;
  }
  return scan.index({ cwd: cwd ?? head.cwd, home }, start > 0);
}

/** Whether the agent had yet to finish when it last wrote. */
function isTurnOpen(bytes: Bytes, _input: undefined): boolean {
  const { seal, head } = survey(bytes, {});
  if (!head) return false;
  const reader = new LineReader(bytes);
  for (const span of reader.backwards(seal.end, Math.max(0, seal.end - FIRST_READ_BYTES))) {
    const line = reader.line(span);
    const entry = 'text' in line ? entryOf(line.text) : undefined;
    const isOpen = entry && FORMATS[head.format].leavesTurnOpen(entry);
    if (isOpen !== undefined) return isOpen;
  }
  // With no sign either way in a long file, it is safer to refuse.
  return seal.end > FIRST_READ_BYTES;
}
