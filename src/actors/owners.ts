/** XState gives every action and invoked actor its root actor's `system`. */
interface InSystem {
  system: object;
}

/**
 * Finds the object that a root actor's effects act on. `machine.provide` builds the whole machine
 * anew, which costs more than a prompt's round trip; with this, one provided machine serves all.
 */
export class Owners<Owner> {
  readonly #bySystem = new WeakMap<object, Owner>();

  /** Call it before the actor starts. */
  add({ system }: InSystem, owner: Owner): void {
    this.#bySystem.set(system, owner);
  }

  of({ system }: InSystem): Owner {
    return this.#bySystem.get(system) as Owner;
  }
}
