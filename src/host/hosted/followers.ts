import { Observable, type Subscriber } from 'rxjs';
import type { Committed } from '../../io/store/chat-log.js';
import { recordsOf } from '../../model/chunk-run.js';
import type { ChatRecord } from '../../model/record.js';
import type { LiveBatch } from '../hub/source.js';

/** A hosted log is never replaced, so it has one epoch. */
export const HOSTED_EPOCH = 'hosted';

/** Who is following which hosted chat. Following needs no actor. */
export class Followers {
  /** Each follower, with whether a person is looking. */
  readonly #byChat = new Map<string, Map<Subscriber<LiveBatch>, boolean>>();
  readonly #onChange: (sessionId: string) => void;

  constructor(onChange: (sessionId: string) => void) {
    this.#onChange = onChange;
  }

  count(sessionId: string): number {
    return this.#byChat.get(sessionId)?.size ?? 0;
  }

  isWatched(sessionId: string): boolean {
    return [...(this.#byChat.get(sessionId)?.values() ?? [])].includes(true);
  }

  follow(sessionId: string, visible: boolean): Observable<LiveBatch> {
    return new Observable((subscriber) => {
      const followers = this.#byChat.get(sessionId) ?? new Map();
      this.#byChat.set(sessionId, followers.set(subscriber, visible));
      this.#onChange(sessionId);
      return () => {
        followers.delete(subscriber);
        if (followers.size === 0) this.#byChat.delete(sessionId);
        this.#onChange(sessionId);
      };
    });
  }

  publish({ sessionId, runs }: Committed): void {
    const followers = this.#byChat.get(sessionId);
    if (!followers || runs.length === 0) return;
    let apart: ChatRecord[] | undefined;
    const batch: LiveBatch = {
      epoch: HOSTED_EPOCH,
      records: runs.map((run) => run.record),
      apart() {
        apart ??= runs.flatMap((run) => recordsOf(run));
        return apart;
      },
    };
    for (const follower of [...followers.keys()]) follower.next(batch);
  }

  end(sessionId: string): void {
    for (const follower of [...(this.#byChat.get(sessionId)?.keys() ?? [])]) follower.complete();
  }
}
