import { type Actor, fromCallback, fromPromise } from 'xstate';
import { fleetMemberMachine } from '../machines/fleet-member.js';
import { toWireError } from '../model/errors.js';
import type { FleetStatus } from '../model/fleet/wire.js';
import { type Runtime, rootActor, sendIfActive } from './runtime.js';

/** One stay in the bucket, which ends when the signal aborts or `lost` is called. */
export interface Stay {
  signal: AbortSignal;
  joined(): void;
  /** The watch has given an entry. */
  heard(): void;
  lost(error: unknown): void;
}

export interface MemberEffects {
  stay(stay: Stay): void;
  beat(state: 'up' | 'left'): Promise<void>;
  expireHosts(): void;
}

/** Decides when this daemon joins the bucket, beats and leaves. It starts joining at once. */
export class FleetMember {
  readonly #actor: Actor<typeof fleetMemberMachine>;
  readonly #ended: Promise<unknown>;

  constructor(runtime: Runtime, name: string, heartbeatMs: number, effects: MemberEffects) {
    const life = new AbortController();
    const logic = fleetMemberMachine.provide({
      actors: {
        bucket: fromCallback(({ sendBack }) => {
          const stay = new AbortController();
          const stop = (): void => stay.abort();
          life.signal.addEventListener('abort', stop, { signal: stay.signal });
          effects.stay({
            signal: stay.signal,
            joined: () => sendBack({ type: 'bucket.joined' }),
            // At most one event a heartbeat, however many entries come.
            heard: () => this.#awaitsEcho() && sendBack({ type: 'bucket.heard' }),
            lost: (error) => sendBack({ type: 'bucket.lost', error: toWireError(error) }),
          });
          return stop;
        }),
        heartbeat: fromPromise(() => effects.beat('up')),
        farewell: fromPromise(() => effects.beat('left')),
      },
      actions: { expireHosts: () => effects.expireHosts() },
    });
    this.#ended = new Promise((resolve) => life.signal.addEventListener('abort', resolve));
    this.#actor = rootActor(runtime, logic, {
      id: `fleetMember:${name}`,
      input: { heartbeatMs },
      onEnd: () => life.abort(),
    }).start();
  }

  get status(): Omit<FleetStatus, 'name'> {
    const snapshot = this.#actor.getSnapshot();
    const error = snapshot.context.error?.message ?? null;
    if (snapshot.matches({ connected: 'joined' })) return { state: 'joined', error };
    return { state: error ? 'unreachable' : 'joining', error };
  }

  /** Writes our entries anew, and reads the others' from the start. */
  rejoin(): void {
    sendIfActive(this.#actor, { type: 'rejoin' });
  }

  async leave(): Promise<void> {
    sendIfActive(this.#actor, { type: 'leave' });
    await this.#ended;
  }

  #awaitsEcho(): boolean {
    return this.#actor.getSnapshot().context.beatsUnheard > 0;
  }
}
