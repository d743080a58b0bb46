import { type Accept, Route } from './route.js';

/** An in-memory network whose every route can be delayed, cut and blocked by a test. */
export class FaultyNetwork {
  readonly #listeners = new Map<string, Accept>();
  readonly #routes = new Map<string, Map<string, Route>>();

  /** Serves an address, as with a hub's `accept`. The function returned takes the host away. */
  listen(address: string, accept: Accept): () => void {
    this.#listeners.set(address, accept);
    return () => {
      this.#listeners.delete(address);
      for (const route of this.#routes.get(address)?.values() ?? []) route.cut();
    };
  }

  /** The same names always give the same route. */
  route(from: string, address: string): Route {
    const routes = this.#routes.get(address) ?? new Map<string, Route>();
    const route = routes.get(from) ?? new Route(() => this.#listeners.get(address));
    this.#routes.set(address, routes.set(from, route));
    return route;
  }

  get routes(): Route[] {
    return [...this.#routes.values()].flatMap((routes) => [...routes.values()]);
  }
}
