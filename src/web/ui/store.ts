import { useCallback, useSyncExternalStore } from 'react';

/** What `useSyncExternalStore` reads: a tab, a chat list, or one of the page's own stores. */
export interface Readable<T> {
  subscribe(listener: () => void): () => void;
  getSnapshot(): T;
}

export class Store<T> implements Readable<T> {
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  readonly getSnapshot = (): T => this.#value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export function useStore<T>(store: Readable<T>): T {
  return useSyncExternalStore(store.subscribe, store.getSnapshot);
}

/** For a store that changes faster than a screen does: it renders once a frame, while `watched`. */
export function useStoreByFrame<T>(store: Readable<T>, watched = true): T {
  const subscribe = useCallback(
    (render: () => void) => {
      if (!watched) return () => {};
      let frame = 0;
      const unsubscribe = store.subscribe(() => {
        frame ||= requestAnimationFrame(() => {
          frame = 0;
          render();
        });
      });
      return () => {
        unsubscribe();
        cancelAnimationFrame(frame);
      };
    },
    [store, watched],
  );
  return useSyncExternalStore(subscribe, store.getSnapshot);
}
