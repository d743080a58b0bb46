import { readHistory } from '../../actors/transcript/history.js';
import { type TranscriptFile, withTranscript } from '../../actors/transcript/transcript-file.js';
import { unknownMethod } from '../../io/rpc.js';
import type { FileAccess } from '../../io/transcript/access.js';
import { messageOf, StatechatError } from '../../model/errors.js';
import type { Inherited } from '../../model/hosted-chat.js';
import { PARAMS, parseParams } from '../../model/params.js';
import type { ChatRecord } from '../../model/record.js';
import type { ChatSummary } from '../../model/summary.js';
import { isFileProblem, transcriptError } from '../../model/transcript/errors.js';
import type { ChatPlan } from '../hosted/new-chat.js';
import type { Chat, ReadRange, Slice } from '../hub/source.js';
import type { Catalogue } from './catalogue.js';

/** Where an adopted chat's earlier records are. */
export interface Inheritance extends Inherited {
  sessionId: string;
}

export interface AdoptionParts {
  files: FileAccess;
  catalogue: Catalogue;
}

/** The hosted chat that would go on from a transcript. Its history stays where it is, so nothing is copied. */
export async function planAdoption(
  { files, catalogue }: AdoptionParts,
  { sessionId, name, title, cwd, harness }: ChatSummary,
  force: boolean,
  signal: AbortSignal,
): Promise<ChatPlan> {
  const refuse = (reason: string, message: string): StatechatError =>
    new StatechatError(reason, message, { data: { sessionId } });
  const listing = await catalogue.listingOf(sessionId);
  if (!listing) throw refuse('transcript.missing', `The transcript of ${name} no longer exists.`);
  const { path, head } = listing;
  if (head.isChild)
    throw refuse('adopt.subagent', `${name} is a subagent’s transcript. Adopt its parent instead.`);
  if (!cwd)
    throw refuse(
      'adopt.no_folder',
      `The transcript of ${name} does not say which folder it ran in.`,
    );
  const { end: lastSeq, digest } = await withTranscript(
    { files, path, sessionId },
    signal,
    async (file) => {
      if (force || !(await file.isTurnOpen(signal))) return file.survey.seal;
      const message = `The last turn of ${name} is still open, so its agent may be at work. Let it finish, or adopt with --force.`;
      throw refuse('adopt.turn_open', message);
    },
  );
  const inherited = { path, lastSeq, digest };
  return { sessionId, name, title, cwd, harness, agentSessionId: sessionId, inherited };
}

/** Reads and numbers the records that an adopted chat left in its transcript. */
export function inheritedChat(
  { files, catalogue }: AdoptionParts,
  origin: Inheritance,
): Pick<Chat, 'read' | 'call'> {
  const { sessionId, lastSeq, digest } = origin;

  async function withFile<T>(
    signal: AbortSignal,
    work: (file: TranscriptFile) => Promise<T>,
  ): Promise<T> {
    const moved = (await files.stamp(origin.path))
      ? undefined
      : await catalogue.listingOf(sessionId);
    const path = moved?.path ?? origin.path;
    return withTranscript({ files, sessionId, path }, signal, async (file) => {
      if (await file.beginsAs({ end: lastSeq, digest }, signal)) return work(file);
      throw transcriptError('replaced', path);
    });
  }

  return {
    async read(range, signal): Promise<Slice> {
      const place = { lastSeq, epoch: '', endsPage: true } as const;
      try {
        return await withFile(signal, async (file) => {
          const history = await readHistory(file, undefined, range, signal);
          await file.number(history.records, signal);
          return { ...history, ...place };
        });
      } catch (error) {
        if (!isFileProblem(error)) throw error;
        return { records: lostHistory(origin, range, error), hasMore: false, ...place };
      }
    },

    async call(method, params, _caller, signal) {
      if (method !== '_statechat/lines') throw unknownMethod(method);
      const { seqs } = parseParams(PARAMS[method], params);
      return { lines: await withFile(signal, (file) => file.linesOf(seqs, signal)) };
    },
  };
}

/** Agents delete old transcripts. The chat must still open, and say what it has lost. */
function lostHistory(
  { sessionId, lastSeq }: Inheritance,
  range: ReadRange,
  cause: unknown,
): ChatRecord[] {
  if (lastSeq <= range.afterSeq || lastSeq >= range.beforeSeq) return [];
  const msg = {
    reason: 'history_lost',
    text: `What came before this chat was adopted cannot be shown: ${messageOf(cause)}`,
  };
  return [{ sessionId, seq: lastSeq, at: 0, dir: 'mux', kind: 'unsupported', msg }];
}
