import { LRUCache } from 'lru-cache';
import { type Actor, fromPromise, waitFor } from 'xstate';
import type { FileAccess } from '../../io/transcript/access.js';
import { artifactBuildMachine } from '../../machines/artifact-build.js';
import { fromWireError } from '../../model/errors.js';
import type { ArtifactIndex, Places } from '../../model/transcript/artifacts.js';
import { KEPT_ARTIFACT_INDEXES } from '../../model/transcript/limits.js';
import { type Runtime, rootActor } from '../runtime.js';

/** Something to index, as it is at one moment. */
export interface Indexable {
  chat: string;
  /** The chat, its file and its working directory. Requests with one key share their work. */
  key: string;
  /** Changes whenever the index might. */
  version: string;
  scan(signal: AbortSignal): Promise<ArtifactIndex>;
}

interface Build {
  actor: Actor<typeof artifactBuildMachine>;
  version: string;
  index?: ArtifactIndex;
}

/** Shares each scan between all who ask while it runs, and reuses its result until the chat changes. */
export class ArtifactBuilds {
  readonly #runtime: Runtime;
  readonly #running = new Map<string, Build>();
  readonly #built = new LRUCache<string, { version: string; index: ArtifactIndex }>({
    max: KEPT_ARTIFACT_INDEXES,
  });
  #nextWaiterId = 1;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async index(subject: Indexable, signal?: AbortSignal): Promise<ArtifactIndex> {
    signal?.throwIfAborted();
    const kept = this.#built.get(subject.key);
    if (kept?.version === subject.version) return kept.index;
    const predates = this.#running.get(subject.key);
    const index = await this.#await(subject, signal);
    // A scan of an older version may lack what this request is about. Any scan begun since will do.
    return predates && predates.version !== subject.version ? this.#await(subject, signal) : index;
  }

  async #await(subject: Indexable, signal: AbortSignal | undefined): Promise<ArtifactIndex> {
    signal?.throwIfAborted();
    const waiterId = this.#nextWaiterId++;
    const running = this.#running.get(subject.key);
    running?.actor.send({ type: 'waiter.joined', waiterId });
    const build = running ?? this.#begin(subject, waiterId);
    const leave = (): void => build.actor.send({ type: 'waiter.left', waiterId });
    signal?.addEventListener('abort', leave);
    const ending = waitFor(build.actor, ({ status }) => status !== 'active', { signal });
    const { context, error } = await ending.finally(() =>
      signal?.removeEventListener('abort', leave),
    );
    signal?.throwIfAborted();
    if (build.index) return build.index;
    throw context.error ? fromWireError(context.error) : error;
  }

  #begin({ chat, key, version, scan }: Indexable, waiterId: number): Build {
    const machine = artifactBuildMachine.provide({
      actors: {
        scan: fromPromise(async ({ signal }) => {
          const index = await scan(signal);
          build.index = index;
          this.#built.set(key, { version, index });
        }),
      },
    });
    const actor = rootActor(this.#runtime, machine, {
      id: `artifactBuild:${chat}`,
      input: { chat, waiterId },
      onEnd: () => this.#running.delete(key),
    });
    const build: Build = { actor, version };
    this.#running.set(key, build);
    actor.start();
    return build;
  }
}

/** A transcript file, to be indexed on a worker thread. Without a `cwd`, the file's own is used. */
export async function indexableFile(
  files: FileAccess,
  chat: string,
  path: string,
  places: Places,
): Promise<Indexable> {
  return {
    chat,
    key: JSON.stringify([chat, path, places.cwd]),
    version: JSON.stringify((await files.stamp(path)) ?? null),
    async scan(signal) {
      const file = await files.open(path, signal);
      return file.run('artifacts', places, signal).finally(() => file.close());
    },
  };
}
