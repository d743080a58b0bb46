import { basename, resolve } from 'node:path';
import { type Runtime, type RuntimeOptions, runtimeOf } from '../../actors/runtime.js';
import { type CountProgress, Tailer, type TailerActor } from '../../actors/transcript/tailer.js';
import type { Window } from '../../actors/transcript/window.js';
import type { FileAccess } from '../../io/transcript/access.js';
import { disk } from '../../io/transcript/disk.js';
import { toolOutputOf } from '../../model/fold/fold.js';
import { guarded } from '../../model/guarded.js';
import { FIRST_READ_LINES } from '../../model/limits.js';
import {
  CALLBACK,
  checkOptions,
  checkValue,
  FLAG,
  OBJECT,
  RUNTIME_RULES,
  type Rules,
  SIGNAL,
  TEXT,
  wholeFrom,
} from '../../model/options.js';
import type { Row, ToolRow } from '../../model/row.js';
import { isFileProblem, transcriptError } from '../../model/transcript/errors.js';
import type { TranscriptHead } from '../../model/transcript/format.js';

import { caughtUp, type Loaded, loadedFrom, loadedInSlices } from './loaded.js';

export interface TailOptions extends RuntimeOptions {
  /** How many of the file's last lines to load. By default 2,000, or as many as lie within 32 MiB. */
  lines?: number;
  /** Whether to count the file's lines, so that rows get their `seq`. On by default. */
  count?: boolean;
  onProgress?(progress: CountProgress): void;
  /** Aborting it closes the tail, even during the first read. */
  signal?: AbortSignal;
  /** For simulations: files other than the real ones. */
  files?: FileAccess;
}

const RULES: Rules<TailOptions> = {
  lines: wholeFrom(0),
  count: FLAG,
  onProgress: CALLBACK,
  signal: SIGNAL,
  ...RUNTIME_RULES,
  files: OBJECT,
};

/** What a tail shows. It is never mutated, and a new one comes with each change. */
export interface TailView {
  /** A row that has not changed is the same object as in the view before. */
  rows: readonly Row[];
  /** Whether there are lines before those that are loaded. */
  hasMore: boolean;
  /** How many of the file's lines are loaded, not counting those appended since it was opened. */
  lines: number;
  /** Changes when the file is rotated, truncated or rewritten, and the rows start afresh. */
  epoch: string;
  /** Undefined while a replacement is still empty. */
  head: TranscriptHead | undefined;
  /** Set if the file can no longer be followed. */
  error?: Error;
}

type Settings = Pick<Runtime, 'onError'> & { path: string; counts: boolean };

/** An open transcript, followed as it grows. `subscribe` and `getSnapshot` fit `useSyncExternalStore`. */
export class TranscriptTail {
  readonly #tailer: Tailer;
  readonly #options: Settings;
  readonly #listeners = new Set<(view: TailView) => void>();
  #loaded: Loaded;
  #view: TailView;
  #numbering: Promise<unknown> | undefined;

  /** Use `tailTranscript`. */
  constructor(tailer: Tailer, loaded: Loaded, options: Settings) {
    this.#tailer = tailer;
    this.#options = options;
    this.#loaded = caughtUp(loaded, tailer.served);
    this.#view = this.#look();
    tailer.batches.subscribe({
      next: ({ epoch, records }) => {
        if (epoch === this.#loaded.epoch) this.#loaded.fold.add(records);
        else this.#loaded = loadedFrom(tailer.served);
        this.#changed();
      },
      error: (error) => this.#publish({ ...this.#view, error }),
    });
    this.#numberInBackground();
  }

  /** The tailer machine's actor. */
  get actor(): TailerActor {
    return this.#tailer.actor;
  }

  get view(): TailView {
    return this.#view;
  }

  readonly getSnapshot = (): TailView => this.#view;

  /** Calls the listener with each new view. Gives the way to stop. */
  readonly subscribe = (listener: (view: TailView) => void): (() => void) => {
    const tell = guarded(listener, this.#options.onError);
    this.#listeners.add(tell);
    return () => this.#listeners.delete(tell);
  };

  /** Loads older lines: as many as are asked for, or else a first read's worth. They may merge or withdraw rows. */
  async loadOlder({ lines, signal }: { lines?: number; signal?: AbortSignal } = {}): Promise<void> {
    let wanted = lines ?? FIRST_READ_LINES;
    checkValue('The option "lines" of loadOlder', wanted, RULES.lines);
    const loaded = this.#loaded;
    const { start } = loaded;
    const windows: Window[] = [];
    do {
      const before = windows.at(-1)?.start ?? start;
      const window = await this.#tailer.older(loaded.epoch, before, wanted, signal);
      // The file was replaced, or another call loaded these lines first.
      if (!window || loaded !== this.#loaded || loaded.start !== start) return;
      windows.push(window);
      wanted -= window.start > 0 && lines !== undefined ? window.lines : wanted;
    } while (wanted > 0);
    for (const window of windows) {
      loaded.start = window.start;
      loaded.lines += window.lines;
    }
    loaded.fold.prepend(windows.reverse().flatMap(({ records }) => records));
    this.#changed();
  }

  /** Resolves once every row has its `seq`. With `count: false`, this is what starts the count. */
  async numbered({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    for (;;) {
      const { fold, epoch } = this.#loaded;
      const seqs = fold.unnumbered();
      if (seqs.length === 0) return;
      const lines = await this.#tailer.linesOf(epoch, seqs, signal);
      fold.number(new Map(seqs.map((seq, index) => [seq, lines[index] ?? null])));
      if (this.#loaded.fold.rows !== this.#view.rows) this.#publish(this.#look());
    }
  }

  /** A tool's whole output, of which its row may hold only the start. */
  async toolOutput(
    { output, fullOutputAt }: ToolRow,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<string> {
    if (fullOutputAt === undefined) return output;
    const range = {
      afterSeq: fullOutputAt - 1,
      beforeSeq: fullOutputAt + 1,
      backwards: false,
      limit: 1,
      maxBytes: 1,
    };
    const {
      records: [record],
    } = await this.#tailer.read(range, signal);
    const whole = record && toolOutputOf(record);
    if (whole?.startsWith(output)) return whole;
    throw transcriptError('changed', this.#options.path);
  }

  /** Stops at once, in the middle of a count or a read. Resolves when the file is closed. */
  close(): Promise<void> {
    this.#listeners.clear();
    return this.#tailer.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #changed(): void {
    this.#publish(this.#look());
    this.#numberInBackground();
  }

  /** One wait for the count serves all rows, however many are appended meanwhile. */
  #numberInBackground(): void {
    if (!this.#options.counts) return;
    this.#numbering ??= this.numbered()
      .catch(
        (error) =>
          this.#tailer.ended.aborted || isFileProblem(error) || this.#options.onError(error),
      )
      .finally(() => (this.#numbering = undefined));
  }

  #look(): TailView {
    const { fold, start, lines, epoch } = this.#loaded;
    return {
      rows: fold.rows,
      hasMore: start > 0,
      lines,
      epoch,
      head: this.#tailer.served.file.survey.head,
    };
  }

  #publish(view: TailView): void {
    this.#view = view;
    for (const tell of this.#listeners) tell(view);
  }
}

/**
 * Opens a Claude Code or Codex transcript of any size, and resolves with its newest rows. It needs
 * no daemon. Rejects with a `transcript.*` reason if the path holds no transcript.
 */
export async function tailTranscript(
  given: string,
  options: TailOptions = {},
): Promise<TranscriptTail> {
  checkValue('The transcript', given, { ...TEXT, wanted: 'a path, as a string' });
  checkOptions('tailTranscript', options, RULES);
  const {
    lines = FIRST_READ_LINES,
    count: counts = true,
    files = disk,
    onProgress,
    signal,
  } = options;

  signal?.throwIfAborted();
  const path = resolve(given);
  const runtime = runtimeOf(options);
  const tailer = new Tailer({
    runtime,
    files,
    path,
    sessionId: basename(path),
    lines,
    counts,
    onProgress,
  });
  signal?.addEventListener('abort', () => void tailer.stop(), { signal: tailer.ended });
  await tailer.ready(signal).catch(async (error) => {
    await tailer.stop();
    throw signal?.aborted ? signal.reason : error;
  });
  const loaded = await loadedInSlices(tailer.served);
  signal?.throwIfAborted();
  const tail = new TranscriptTail(tailer, loaded, { path, counts, onError: runtime.onError });
  const { hasMore, lines: read } = tail.view;
  if (hasMore && options.lines !== undefined && read < lines) {
    await tail.loadOlder({ lines: lines - read, signal }).catch(async (error) => {
      await tail.close();
      throw error;
    });
  }
  return tail;
}
