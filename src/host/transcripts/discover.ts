import { defer, fromEvent, Subject, switchMap, takeUntil, throttle } from 'rxjs';
import { timerOn } from '../../actors/deadline.js';
import type { Runtime } from '../../actors/runtime.js';
import { type AgentHomes, searchesOf, threadIndexOf } from '../../io/transcript/agent-homes.js';
import { FolderWatch } from '../../io/transcript/folder-watch.js';
import type { Listing } from '../../io/transcript/listing.js';
import { runTask } from '../../io/transcript/workers.js';
import { RELIST_MS } from '../../model/transcript/limits.js';

const PATHS_PER_JOB = 200;

/**
 * Reports every transcript there is and resolves, then reports each that changes, until the signal
 * aborts. One that has gone is reported without a listing.
 */
export type Discover = (
  report: (path: string, listing: Listing | undefined) => void,
  signal: AbortSignal,
) => Promise<void>;

/** Finds transcripts where the agents keep them. */
export function discoverIn(homes: AgentHomes, { clock, onError }: Runtime): Discover {
  const threadIndex = homes.codex && threadIndexOf(homes.codex);
  return async (report, signal) => {
    const stirred = new Set<string>();
    const pathsOfThread = new Map<string, string>();
    let names = new Map<string, string>();
    const stirs = new Subject<void>();

    async function readNames(): Promise<void> {
      const before = names;
      names = (await runTask(
        'quick',
        { job: 'threadNames', input: threadIndex },
        signal,
      )) as typeof names;
      for (const [id, path] of pathsOfThread)
        if (names.get(id) !== before.get(id)) stirred.add(path);
    }

    async function list(paths: string[], lane: 'quick' | 'bulk'): Promise<void> {
      const listings = (await runTask(lane, { job: 'list', input: paths }, signal)) as (
        | Listing
        | undefined
      )[];
      for (const [index, path] of paths.entries()) {
        const listing = listings[index];
        const thread = listing?.head.format === 'codex' && listing.head.id;
        if (thread) pathsOfThread.set(thread, path);
        report(path, thread ? { ...listing, title: names.get(thread) ?? listing.title } : listing);
      }
    }

    async function listStirred(): Promise<void> {
      if (threadIndex && stirred.delete(threadIndex)) await readNames();
      const paths = [...stirred].filter((path) => path !== threadIndex);
      for (const path of paths) stirred.delete(path);
      const lane = paths.length > PATHS_PER_JOB ? 'bulk' : 'quick';
      const jobs: Promise<void>[] = [];
      while (paths.length > 0) jobs.push(list(paths.splice(0, PATHS_PER_JOB), lane));
      await Promise.all(jobs);
    }

    async function relist(): Promise<void> {
      await listStirred().catch((error) => signal.aborted || onError(error));
      // A pass that failed may have left some.
      if (stirred.size > 0) stirs.next();
    }

    const onFile = (path: string): void => {
      stirred.add(path);
      stirs.next();
    };
    await Promise.all(
      searchesOf(homes).map((search) =>
        new FolderWatch({ ...search, onFile }, signal).enter(search.top),
      ),
    );
    await listStirred();
    if (signal.aborted) return;
    const passAndRest = defer(relist).pipe(switchMap(() => timerOn(clock, RELIST_MS)));
    // One pass at a time, so that an older look at a file never lands after a newer one.
    stirs
      .pipe(
        throttle(() => passAndRest, { trailing: true }),
        takeUntil(fromEvent(signal, 'abort')),
      )
      .subscribe();
    if (stirred.size > 0) stirs.next();
  };
}
