import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SimulatedDaemon } from '../world/simulated-daemon.js';
import type { PageRoutes, World } from '../world/world.js';
import { punctual } from './punctual.js';
import type { Screen, StartUi, TabName, UiDriver } from './ui-driver.js';

const POLL_MS = 10;

const BLANK: Screen = {
  messages: [],
  permissions: [],
  draft: '',
  running: false,
  notSent: false,
  reconnecting: false,
};

/** Where one path of a model is played: a world with a daemon in it, and a person's UI. */
export class Stage {
  readonly routes: PageRoutes;
  readonly #startUi: StartUi;
  readonly #patienceMs: number;
  #ui: UiDriver | undefined;

  constructor(
    readonly world: World,
    readonly daemon: SimulatedDaemon,
    startUi: StartUi,
    patienceMs: number,
  ) {
    this.routes = world.routesOf('page');
    this.#startUi = startUi;
    this.#patienceMs = patienceMs;
  }

  async openUi(): Promise<UiDriver> {
    this.#ui = await punctual(this.#startUi, this.#patienceMs)(this.world.pageOptions('page'));
    return this.#ui;
  }

  /** Closes the UI, and then the world. */
  async close(): Promise<void> {
    const ui = this.#ui;
    this.#ui = undefined;
    this.world.heal();
    try {
      await ui?.close();
    } finally {
      await this.world.close();
    }
  }

  /** Lets time pass, for the world and for the UI. With none, it lets all that is under way finish. */
  async wait(ms = 0): Promise<void> {
    if (ms > 0) await this.#ui?.advance?.(ms);
    await this.world.clock.advance(ms);
  }

  /** Runs a check once things have settled; and again, for a UI that takes real time to follow. */
  async eventually(check: () => unknown): Promise<void> {
    const deadline = Date.now() + this.#patienceMs;
    for (;;) {
      await this.wait();
      this.world.checkErrors();
      try {
        return void (await check());
      } catch (error) {
        if (Date.now() >= deadline) throw error;
        await sleep(POLL_MS);
      }
    }
  }

  /** Switches a tab to a chat with nothing in it, where nothing may show, and back. */
  async lookElsewhere(tab: TabName, chats: { empty: string; back: string }): Promise<void> {
    await this.#ui?.show(tab, chats.empty);
    await this.eventually(() => this.shows(tab, BLANK));
    await this.#ui?.show(tab, chats.back);
  }

  /** Checks those parts of a tab's screen that are given. */
  async shows(tab: TabName, expected: Partial<Screen>): Promise<void> {
    const screen = await this.#ui?.read(tab);
    const seen = Object.keys(expected).map((part) => [part, screen?.[part as keyof Screen]]);
    assert.deepEqual({ [tab]: Object.fromEntries(seen) }, { [tab]: expected });
  }
}
