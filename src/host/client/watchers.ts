import { toObserver } from 'xstate';
import type { TabActor } from '../../actors/client/running-tab.js';

type Listener<T> = (value: T) => void;
type Snapshot = ReturnType<TabActor['getSnapshot']>;

/** Whatever may be showing a tab's view to someone who can answer a request in it. */
export class Watchers {
  readonly #present = new Set<object>();
  readonly #onLastLeft: (wasSatisfied: boolean) => void;

  /** One that leaves satisfied, on the view that it was waiting for, has that view in hand. */
  constructor(onLastLeft: (wasSatisfied: boolean) => void) {
    this.#onLastLeft = onLastLeft;
  }

  get isEmpty(): boolean {
    return this.#present.size === 0;
  }

  /** Counts a wait until it ends. */
  addWait<T>(wait: Promise<T>): Promise<T> {
    const leave = this.#join();
    wait.then(
      () => leave(true),
      () => leave(false),
    );
    return wait;
  }

  /** Subscribes a listener, and counts it until the function that this gives is called. */
  addListener<T>(listener: Listener<T>, subscribe: (it: Listener<T>) => () => void): () => void {
    const leave = this.#join();
    let isBeingTold = false;
    const unsubscribe = subscribe((value) => {
      isBeingTold = true;
      try {
        listener(value);
      } finally {
        isBeingTold = false;
      }
    });
    return () => {
      unsubscribe();
      // That is how a wait such as XState's `waitFor` ends.
      leave(isBeingTold);
    };
  }

  /** Counts an actor's subscribers from now on. XState has no hook for them. */
  addSubscribersOf(actor: TabActor): void {
    const subscribe = actor.subscribe.bind(actor);
    actor.subscribe = (...given: Parameters<typeof toObserver<Snapshot>>) => {
      const { next = () => {}, ...rest } = toObserver(...given);
      return {
        unsubscribe: this.addListener(next, (next) => subscribe({ ...rest, next }).unsubscribe),
      };
    };
  }

  #join(): (isSatisfied: boolean) => void {
    const watcher = {};
    this.#present.add(watcher);
    // Deferred, because React unsubscribes and subscribes again in one go.
    return (isSatisfied) =>
      queueMicrotask(() => {
        if (this.#present.delete(watcher) && this.isEmpty) this.#onLastLeft(isSatisfied);
      });
  }
}
