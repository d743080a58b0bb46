import { Backlog, type Channel, type ChannelListener } from '../io/channel.js';
import { StatechatError } from '../model/errors.js';

/** `up` is from the side that dialled to the side that accepted. */
export type Direction = 'up' | 'down';

const BOTH: readonly Direction[] = ['up', 'down'];
const CLOSED = Symbol('closed');

/** One direction of one link. */
class Pipe {
  readonly backlog = new Backlog();
  readonly #isHeld: () => boolean;
  #inFlight: (string | typeof CLOSED)[] = [];
  #listener: ChannelListener | undefined;
  #accepting = true;

  constructor(isHeld: () => boolean) {
    this.#isHeld = isHeld;
  }

  /** Whether all that it ever will deliver has been delivered. */
  get spent(): boolean {
    return !this.#accepting && this.#inFlight.length === 0;
  }

  listen(listener: ChannelListener): void {
    this.#listener = listener;
    this.flow();
  }

  write(item: string | typeof CLOSED): void {
    if (!this.#accepting) return;
    if (item === CLOSED) this.#accepting = false;
    else this.backlog.add(item.length);
    if (this.#inFlight.push(item) === 1) this.flow();
  }

  /** Loses what is in flight, and tells the reader at once that the link has closed. */
  sever(): void {
    if (this.spent) return;
    this.#accepting = false;
    this.#inFlight = [CLOSED];
    this.backlog.take(this.backlog.size);
    queueMicrotask(() => this.deliverOne());
  }

  flow(): void {
    queueMicrotask(() => {
      while (!this.#isHeld() && this.deliverOne());
    });
  }

  deliverOne(): boolean {
    const item = this.#listener && this.#inFlight.shift();
    if (item === undefined) return false;
    if (item === CLOSED) {
      this.#listener?.closed();
    } else {
      this.backlog.take(item.length);
      this.#listener?.frame(item);
    }
    return true;
  }
}

/** As with a socket, what an end sent before it closed may still arrive. */
function endOf(outgoing: Pipe, incoming: Pipe): Channel {
  return {
    backlog: outgoing.backlog,
    listen: (listener) => incoming.listen(listener),
    send: (frame) => outgoing.write(frame),
    close: () => {
      outgoing.write(CLOSED);
      incoming.sever();
    },
  };
}

/** The way from one client to one daemon, and all that can go wrong on it. Frames keep their order. */
export class Route {
  /** What becomes of a dial: it connects, fails at once, or hangs until it is given up. */
  dials: 'connect' | 'fail' | 'hang' = 'connect';
  readonly #accept: () => ((channel: Channel) => void) | undefined;
  readonly #held = new Set<Direction>();
  #links: (Record<Direction, Pipe> & { stranded?: true })[] = [];

  constructor(accept: () => ((channel: Channel) => void) | undefined) {
    this.#accept = accept;
  }

  /** How many links have an end that is still open. */
  get links(): number {
    this.#links = this.#links.filter(({ up, down }) => !up.spent || !down.spent);
    return this.#links.length;
  }

  /** Give this to `connect`. */
  readonly dial = async (signal: AbortSignal): Promise<Channel> => {
    if (this.dials === 'hang') {
      await new Promise((_, reject) =>
        signal.addEventListener('abort', () => reject(signal.reason)),
      );
    }
    const accept = this.dials === 'connect' && this.#accept();
    if (!accept) throw new StatechatError('connection.unreachable', 'Nothing answers there.');
    const link: Record<Direction, Pipe> & { stranded?: true } = {
      up: new Pipe(() => link.stranded ?? this.#held.has('up')),
      down: new Pipe(() => this.#held.has('down')),
    };
    this.#links.push(link);
    accept(endOf(link.down, link.up));
    return endOf(link.up, link.down);
  };

  /** Delays frames, on this link and later ones, until `release`. With no direction, both ways. */
  hold(direction?: Direction): void {
    for (const one of direction ? [direction] : BOTH) this.#held.add(one);
  }

  release(direction?: Direction): void {
    for (const one of direction ? [direction] : BOTH) {
      this.#held.delete(one);
      for (const link of this.#links) link[one].flow();
    }
  }

  /** Lets one held frame through, and says whether there was one. */
  deliverOne(direction: Direction): boolean {
    return this.#links.some((link) => !link.stranded && link[direction].deliverOne());
  }

  /** Closes every link. The frames that were held are lost. */
  cut(): void {
    for (const { up, down } of this.#links.splice(0)) {
      up.sever();
      down.sever();
    }
  }

  /** Closes the dialler's end alone. What it had sent and was held arrives on `landStranded`. */
  strand(): void {
    for (const link of this.#links) {
      link.stranded = true;
      link.up.write(CLOSED);
      link.down.sever();
    }
  }

  landStranded(): void {
    for (const { stranded, up } of this.#links) while (stranded && up.deliverOne());
  }

  /** Ends every fault. */
  heal(): void {
    this.dials = 'connect';
    this.release();
    this.landStranded();
  }
}

/** An in-memory network whose every route can be delayed, cut and blocked by a test. */
export class FaultyNetwork {
  readonly #listeners = new Map<string, (channel: Channel) => void>();
  readonly #routes = new Map<string, Map<string, Route>>();

  /** Serves an address, as with a hub's `accept`. The function returned takes the host away. */
  listen(address: string, accept: (channel: Channel) => void): () => void {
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
