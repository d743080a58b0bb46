import { BehaviorSubject } from 'rxjs';
import type { RunningTab } from '../../actors/client/running-tab.js';
import type { Runtime } from '../../actors/runtime.js';
import { until } from '../../actors/until.js';
import { problemOf, type TabView } from '../../model/client/view.js';
import { StatechatError, toWireError } from '../../model/errors.js';
import { guarded } from '../../model/guarded.js';

export function tabClosed(): StatechatError {
  return new StatechatError('tab.closed', 'The tab was closed. Open another with `openTab`.');
}

/**
 * Tells listeners of a tab's view, never from inside the machine's step: a listener may call the
 * tab back, and must not see the half-way views of a switch.
 */
export class ViewStore {
  readonly #runtime: Runtime;
  readonly #views: BehaviorSubject<TabView>;
  #view: TabView;

  constructor({ actor }: RunningTab, runtime: Runtime) {
    this.#runtime = runtime;
    this.#view = actor.getSnapshot().context.view;
    this.#views = new BehaviorSubject(this.#view);
    const show = (view: TabView): void => {
      if (this.#view === this.#views.value) queueMicrotask(() => this.flush());
      this.#view = view;
    };
    actor.subscribe({
      next: ({ context }) => show(context.view),
      error: (error) =>
        show({ ...this.#view, status: 'closed', error: problemOf(toWireError(error)) }),
    });
  }

  get view(): TabView {
    return this.#view;
  }

  /** Tells the listeners now, if there is anything to tell. */
  flush(): void {
    if (this.#view !== this.#views.value) this.#views.next(this.#view);
  }

  subscribe(listener: (view: TabView) => void): () => void {
    const tell = guarded(listener, this.#runtime.onError);
    let told = this.#view;
    const subscription = this.#views.subscribe(() => {
      if (told === this.#view) return;
      told = this.#view;
      tell(told);
    });
    return () => subscription.unsubscribe();
  }

  /** Rejects if the tab closes first. */
  async until(passes: (view: TabView) => unknown, signal?: AbortSignal): Promise<TabView> {
    this.flush();
    const isLast = (view: TabView): boolean => {
      if (passes(view)) return true;
      if (view.status === 'closed') throw tabClosed();
      return false;
    };
    return until(this.#views, isLast, signal);
  }
}
