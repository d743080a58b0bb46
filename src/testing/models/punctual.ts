import type { StartUi, UiDriver } from './ui-driver.js';

/** Less than the 5 s after which most runners fail a test without saying why. */
const CALL_MS = 4000;

/** The same UI, but a call that waits for a daemon that is held back fails rather than hangs. */
export function punctual(startUi: StartUi, patienceMs: number): StartUi {
  const limitMs = CALL_MS + patienceMs;

  function inTime<T>(name: string, call: T | Promise<T>): T | Promise<T> {
    if (!(call instanceof Promise)) return call;
    const message = `The driver's ${name} has not returned in ${limitMs} ms. It must not wait for the daemon or the simulated clock. If it is only slow, raise patienceMs.`;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(message)), limitMs);
      call.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  return async (options) => {
    const ui = await inTime('start', startUi(options));
    return new Proxy({} as UiDriver, {
      get(_, name) {
        const method: unknown = Reflect.get(ui, name);
        if (typeof method !== 'function') return method;
        return (...args: unknown[]) => inTime(String(name), method.apply(ui, args));
      },
    });
  };
}
