import { Observable } from 'rxjs';
import type { Runtime } from '../../actors/runtime.js';
import { type TailBatch, Tailer } from '../../actors/transcript/tailer.js';
import type { FileAccess } from '../../io/transcript/access.js';
import { InFlight } from '../../model/in-flight.js';
import { OPENING_LINES } from '../../model/transcript/limits.js';

interface Shared {
  tailer: Tailer;
  followers: number;
  readers: number;
}

/** One tailer for each file that is being followed or read, and none for any other. */
export class Tailers {
  readonly #runtime: Runtime;
  readonly #files: FileAccess;
  readonly #byPath = new Map<string, Shared>();
  readonly #stopping = new InFlight();

  constructor(runtime: Runtime, files: FileAccess) {
    this.#runtime = runtime;
    this.#files = files;
  }

  /** The last follower to leave stops the tailer, whatever it is in the middle of. */
  follow(sessionId: string, path: string): Observable<TailBatch> {
    return new Observable((subscriber) => {
      const shared = this.#share(sessionId, path);
      shared.followers++;
      subscriber.add(shared.tailer.batches.subscribe(subscriber));
      return () => {
        if (--shared.followers === 0) this.#stop(shared.tailer);
      };
    });
  }

  /** Lends a file's tailer. With no follower, it lasts as long as its borrowers do. */
  async lend<T>(sessionId: string, path: string, work: (tailer: Tailer) => Promise<T>): Promise<T> {
    const shared = this.#share(sessionId, path);
    shared.readers++;
    try {
      return await work(shared.tailer);
    } finally {
      if (--shared.readers === 0 && shared.followers === 0) this.#stop(shared.tailer);
    }
  }

  running(path: string): Tailer | undefined {
    return this.#byPath.get(path)?.tailer;
  }

  async close(): Promise<void> {
    for (const { tailer } of this.#byPath.values()) this.#stop(tailer);
    await this.#stopping.idle();
  }

  #share(sessionId: string, path: string): Shared {
    const running = this.#byPath.get(path);
    if (running) return running;
    const tailer = new Tailer({
      runtime: this.#runtime,
      files: this.#files,
      path,
      sessionId,
      counts: true,
      lines: OPENING_LINES,
    });
    const shared = { tailer, followers: 0, readers: 0 };
    this.#byPath.set(path, shared);
    tailer.ended.addEventListener('abort', () => this.#byPath.delete(path));
    return shared;
  }

  #stop(tailer: Tailer): void {
    void this.#stopping.track(tailer.stop());
  }
}
