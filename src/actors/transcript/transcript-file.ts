import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { FileAccess, OpenFile } from '../../io/transcript/access.js';
import type { Piece, PieceRequest } from '../../io/transcript/piece.js';
import type { Survey } from '../../io/transcript/survey.js';
import type { ChatRecord } from '../../model/record.js';
import { PIECE_LINES, REMEMBERED_COUNTS } from '../../model/transcript/limits.js';
import { LineIndex } from './line-index.js';

export interface TranscriptPlace {
  files: FileAccess;
  path: string;
  /** What its records give as their chat. */
  sessionId: string;
}

/** What is worth keeping of a file between one opening and the next. */
interface Memory {
  fileId: string;
  epoch: string;
  survey: Survey;
  index: LineIndex;
}

const memories = new WeakMap<FileAccess, LRUCache<string, Memory>>();

function memoriesOf(files: FileAccess): LRUCache<string, Memory> {
  const known = memories.get(files) ?? new LRUCache({ max: REMEMBERED_COUNTS });
  memories.set(files, known);
  return known;
}

export type PieceWanted = Pick<PieceRequest, 'from' | 'backwards'> &
  Partial<Pick<PieceRequest, 'atEdge' | 'floor' | 'maxLines' | 'maxWeight' | 'whole'>>;

/** One epoch of a transcript: an open file, for as long as it is only appended to. */
export class TranscriptFile {
  readonly #place: TranscriptPlace;
  readonly #file: OpenFile;
  readonly #memory: Memory;
  #survey: Survey;

  /** A file that has only grown since it was last open keeps its epoch and its count. */
  static async open(place: TranscriptPlace, signal: AbortSignal): Promise<TranscriptFile> {
    const file = await place.files.open(place.path, signal);
    try {
      const remembered = memoriesOf(place.files).get(place.path);
      const earlier = remembered?.fileId === file.id ? remembered : undefined;
      const { continues, ...survey } = await file.run(
        'survey',
        { earlier: earlier?.survey },
        signal,
      );
      const epoch = createHash('sha1')
        .update(JSON.stringify([file.id, survey.seal]))
        .digest('hex')
        .slice(0, 16);
      const fresh = { fileId: file.id, epoch, survey, index: new LineIndex() };
      const memory = continues && earlier ? Object.assign(earlier, { survey }) : fresh;
      memoriesOf(place.files).set(place.path, memory);
      return new TranscriptFile(place, file, memory);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  private constructor(place: TranscriptPlace, file: OpenFile, memory: Memory) {
    this.#place = place;
    this.#file = file;
    this.#memory = memory;
    this.#survey = memory.survey;
  }

  get epoch(): string {
    return this.#memory.epoch;
  }

  get survey(): Survey {
    return this.#survey;
  }

  /** Where the last whole line ends. No record's seq is above this, and every later one's is. */
  get end(): number {
    return this.#survey.seal.end;
  }

  get index(): LineIndex {
    return this.#memory.index;
  }

  /** Takes in what has been appended. False if this is no longer the file at the path, as it was. */
  async refresh(signal: AbortSignal): Promise<boolean> {
    const stamp = await this.#place.files.stamp(this.#place.path);
    if (stamp?.id !== this.#file.id) return false;
    const { continues, ...survey } = await this.#file.run(
      'survey',
      { earlier: this.#survey },
      signal,
    );
    if (!continues) return false;
    this.#survey = survey;
    this.#memory.survey = survey;
    return true;
  }

  /** Whether the file still begins with the bytes that gave this digest. */
  beginsAs(prefix: { end: number; digest: string }, signal: AbortSignal): Promise<boolean> {
    return this.#file.run('stillHolds', prefix, signal);
  }

  async piece(wanted: PieceWanted, signal: AbortSignal): Promise<Piece> {
    const { seal, head } = this.#survey;
    // A file with no head holds only blank lines.
    if (!head) return { records: [], start: 0, end: seal.end, lines: 0, weight: 0 };
    const { sessionId } = this.#place;
    const maxLines = Math.min(wanted.maxLines ?? PIECE_LINES, PIECE_LINES);
    const request = { atEdge: true, floor: 0, maxWeight: Infinity, ...wanted, maxLines };
    return this.#file.run('piece', { ...request, seal, head, sessionId }, signal);
  }

  count(signal: AbortSignal, onProgress?: () => void): Promise<void> {
    return this.index.count(this.#file, this.end, signal, onProgress);
  }

  /** The line of each wire seq, counting as far as that takes. Null for a seq that is not in the file. */
  async linesOf(seqs: readonly number[], signal: AbortSignal): Promise<(number | null)[]> {
    const offsets = seqs.filter((seq) => seq >= 1 && seq <= this.end).map((seq) => seq - 1);
    const lines = await this.index.linesAt(this.#file, offsets, signal);
    return seqs.map((seq) => lines.get(seq - 1) ?? null);
  }

  /** Gives records their lines in place, if that takes no wait. */
  async number(records: readonly ChatRecord[], signal: AbortSignal): Promise<void> {
    const bare = records.filter((record) => record._meta?.statechat?.line === null);
    if (!this.index.isNear(bare.at(-1)?.seq ?? 0)) return;
    const lines = await this.linesOf(
      bare.map(({ seq }) => seq),
      signal,
    );
    for (const [at, record] of bare.entries())
      record._meta = { statechat: { line: lines[at] ?? null } };
  }

  isTurnOpen(signal: AbortSignal): Promise<boolean> {
    return this.#file.run('isTurnOpen', undefined, signal);
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}

/** Opens a transcript for one piece of work. */
export async function withTranscript<T>(
  place: TranscriptPlace,
  signal: AbortSignal,
  work: (file: TranscriptFile) => Promise<T>,
): Promise<T> {
  const file = await TranscriptFile.open(place, signal);
  return work(file).finally(() => file.close());
}
