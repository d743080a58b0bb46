import { type Observable, Subject } from 'rxjs';
import { type Actor, fromCallback, fromPromise, type SnapshotFrom, waitFor } from 'xstate';
import { type Drained, tailerMachine, type WindowRead } from '../../machines/tailer.js';
import { fromWireError, hasReason, StatechatError } from '../../model/errors.js';
import { InFlight } from '../../model/in-flight.js';
import { FIRST_READ_LINES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import { isFileProblem, transcriptError } from '../../model/transcript/errors.js';
import { type Runtime, rootActor } from '../runtime.js';
import { type History, type HistoryRange, readHistory } from './history.js';
import { TranscriptFile, type TranscriptPlace } from './transcript-file.js';
import { Window } from './window.js';

export type TailerActor = Actor<typeof tailerMachine>;
type TailerSnapshot = SnapshotFrom<typeof tailerMachine>;

export interface TailerOptions extends TranscriptPlace {
  runtime: Runtime;
  /** How many of the last lines to read first. */
  lines?: number;
  counts: boolean;
  onProgress?(progress: CountProgress): void;
}

export interface CountProgress {
  countedBytes: number;
  totalBytes: number;
}

/** One epoch as it is served. */
export interface Served {
  file: TranscriptFile;
  window: Window;
}

/** Appended records or, with none and a new epoch, word that the file was replaced. */
export interface TailBatch {
  epoch: string;
  records: readonly ChatRecord[];
}

/** The tailer machine, given a file. It holds the records, and the machine decides what is read when. */
export class Tailer {
  readonly actor: TailerActor;
  readonly #options: TailerOptions;
  readonly #batches = new Subject<TailBatch>();
  readonly #ending = new AbortController();
  /** Every read that has a file open, or is about to. */
  readonly #busy = new InFlight();
  #served: Served | undefined;
  #staged: Served | undefined;

  constructor(options: TailerOptions) {
    const { runtime, files, path, sessionId: chat, counts } = options;
    this.#options = options;
    const machine = tailerMachine.provide({
      actions: { swap: () => this.#swap() },
      actors: {
        readWindow: fromPromise(({ input, signal }) =>
          this.#busy.track(this.#stage(input.mayBeEmpty, this.#within(signal))),
        ),
        count: fromPromise(({ signal }) => this.#count(this.#within(signal))),
        drain: fromPromise(({ signal }) => this.#drain(signal)),
        watch: fromCallback(({ sendBack }) => {
          const unwatch = files.watch(path, (event) => sendBack({ type: `file.${event}` }));
          // An actor that errors runs no cleanup.
          this.#ending.signal.addEventListener('abort', unwatch);
          sendBack({ type: 'watcher.attached' });
          return () => {
            this.#ending.signal.removeEventListener('abort', unwatch);
            unwatch();
          };
        }),
      },
    });
    const onEnd = (error?: unknown): void => this.#end(error);
    this.actor = rootActor(runtime, machine, {
      id: `tailer:${chat}`,
      input: { chat, counts },
      onEnd,
    });
    this.actor.start();
  }

  /** Errors if the file cannot be opened or followed, and completes once the tailer is stopped. */
  get batches(): Observable<TailBatch> {
    return this.#batches;
  }

  /** Aborts when the tailer has stopped or failed, with the error that its reads then get. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** What is being served. It must not be asked for before `ready`. */
  get served(): Served {
    if (!this.#served) throw new Error('The tailer has read nothing yet.');
    return this.#served;
  }

  async ready(signal?: AbortSignal): Promise<void> {
    await this.#until(({ context }) => context.epoch !== null, signal);
  }

  read(
    range: HistoryRange,
    signal?: AbortSignal,
  ): Promise<History & { epoch: string; lastSeq: number }> {
    return this.use(async ({ file, window }, within) => {
      const lastSeq = window.end;
      const history = await readHistory(file, window, range, within);
      await this.#number(file, history.records, within);
      return { ...history, epoch: file.epoch, lastSeq };
    }, signal);
  }

  /** The lines before an offset, within a first read's bounds. Undefined if their epoch has passed. */
  older(
    epoch: string,
    before: number,
    lines: number,
    signal?: AbortSignal,
  ): Promise<Window | undefined> {
    return this.use(async ({ file }, within) => {
      if (file.epoch !== epoch) return undefined;
      const window = await Window.read(
        file,
        { before, lines: Math.min(lines, FIRST_READ_LINES) },
        within,
      );
      await this.#number(file, window.records, within);
      return window;
    }, signal);
  }

  /** Waits for the count. If the epoch has passed, no seq of it has a line. */
  async linesOf(
    epoch: string,
    seqs: readonly number[],
    signal?: AbortSignal,
  ): Promise<(number | null)[]> {
    const isCounting = (now: TailerSnapshot): boolean =>
      now.matches({ current: { numbers: 'counting' } }) || now.matches({ stale: 'replacing' });
    await this.ready(signal);
    await this.#until((now) => now.context.epoch !== epoch || !isCounting(now), signal);
    return this.use(
      async ({ file }, within) =>
        file.epoch === epoch ? file.linesOf(seqs, within) : seqs.map(() => null),
      signal,
    );
  }

  /** Does work on what is served. If the file changes under it, it is done again on the replacement. */
  async use<T>(
    work: (served: Served, signal: AbortSignal) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    await this.ready(signal);
    const { served } = this;
    try {
      const result = await work(served, this.#within(signal));
      if (served === this.#served) return result;
    } catch (error) {
      if (signal?.aborted || this.ended.aborted) throw this.#within(signal).reason;
      if (served === this.#served && !hasReason(error, 'transcript.changed')) throw error;
      this.actor.send({ type: 'file.changed' });
      const isSettled = (now: TailerSnapshot): boolean =>
        served !== this.#served ||
        now.matches({ stale: 'missing' }) ||
        now.matches({ current: { appends: 'idle' } });
      const now = await this.#until(isSettled, signal);
      const problem = now.matches('stale') && now.context.error;
      if (problem) throw fromWireError(problem);
    }
    return this.use(work, signal);
  }

  /** Numbers records if that is wanted and quick. A file that is being replaced cannot be asked. */
  async #number(
    file: TranscriptFile,
    records: readonly ChatRecord[],
    signal: AbortSignal,
  ): Promise<void> {
    if (!this.#options.counts) return;
    await file.number(records, signal).catch((error) => {
      if (!hasReason(error, 'transcript.changed')) throw error;
    });
  }

  /** Stops at once. Resolves when the work that was under way has ended and the file is closed. */
  async stop(): Promise<void> {
    if (!this.ended.aborted) this.actor.send({ type: 'stop' });
    await this.#busy.idle();
  }

  async #stage(mayBeEmpty: boolean, signal: AbortSignal): Promise<WindowRead> {
    const { path, lines = FIRST_READ_LINES } = this.#options;
    const file = await TranscriptFile.open(this.#options, signal);
    try {
      if (!file.survey.head && !mayBeEmpty) throw transcriptError('empty', path);
      // Bytes past the last whole line, though not decoded, had to be searched.
      const spentBytes = file.survey.seal.size - file.end;
      const window = await Window.read(
        file,
        { before: file.end, lines: Math.min(lines, FIRST_READ_LINES), spentBytes },
        signal,
      );
      await this.#number(file, window.records, signal);
      signal.throwIfAborted();
      this.#release(this.#staged);
      this.#staged = { file, window };
      return { epoch: file.epoch };
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  #swap(): void {
    const previous = this.#served;
    this.#served = this.#staged;
    this.#staged = undefined;
    if (!previous) return;
    this.#release(previous);
    const { file } = this.served;
    // A file that was moved away and back is the same history, and may have grown meanwhile.
    if (file.epoch === previous.file.epoch) this.#served = { file, window: previous.window };
    else this.#batches.next({ epoch: file.epoch, records: [] });
  }

  #count(signal: AbortSignal): Promise<void> {
    const { file } = this.served;
    const report = (): void =>
      this.#options.onProgress?.({ countedBytes: file.index.countedBytes, totalBytes: file.end });
    return file.count(signal, report);
  }

  async #drain(signal: AbortSignal): Promise<Drained> {
    const { file, window } = this.served;
    const isSameFile = await file.refresh(signal).catch((error) => {
      // What is now there is no transcript, which the replacement's read will say.
      if (isFileProblem(error)) return false;
      throw error;
    });
    if (!isSameFile) return { status: 'replaced' };
    if (window.end < file.end) {
      const piece = await file.piece({ from: window.end, backwards: false }, signal);
      await this.#number(file, piece.records, signal);
      signal.throwIfAborted();
      window.append(piece);
      if (piece.records.length > 0)
        this.#batches.next({ epoch: file.epoch, records: piece.records });
    }
    return { status: window.end < file.end ? 'behind' : 'caughtUp' };
  }

  #end(crash: unknown): void {
    const snapshot = this.actor.getSnapshot();
    const { error } = snapshot.context;
    const failure =
      crash ?? (snapshot.matches('failed') && error ? fromWireError(error) : undefined);
    const closed = new StatechatError(
      'transcript.closed',
      `${this.#options.path} is no longer being followed. Open it again.`,
    );
    this.#ending.abort(failure ?? closed);
    this.#release(this.#served);
    this.#release(this.#staged);
    if (failure) this.#batches.error(failure);
    else this.#batches.complete();
  }

  #release(served: Served | undefined): void {
    if (served) this.#busy.track(served.file.close()).catch(this.#options.runtime.onError);
  }

  #within(signal: AbortSignal | undefined): AbortSignal {
    return signal ? AbortSignal.any([signal, this.ended]) : this.ended;
  }

  async #until(
    holds: (snapshot: TailerSnapshot) => boolean,
    signal?: AbortSignal,
  ): Promise<TailerSnapshot> {
    const snapshot = await waitFor(this.actor, (now) => now.status !== 'active' || holds(now), {
      signal,
    });
    this.ended.throwIfAborted();
    return snapshot;
  }
}
