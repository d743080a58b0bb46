import type { Channel } from '../../io/channel.js';
import { StatechatError, toWireError } from '../../model/errors.js';
import { endOf, Pipe } from './pipe.js';

/** `up` is from the side that dialled to the side that accepted. */
export type Direction = 'up' | 'down';

export type Accept = (channel: Channel) => void;

interface Link extends Record<Direction, Pipe> {
  stranded?: true;
}

const BOTH: readonly Direction[] = ['up', 'down'];

const nobodyThere = (): StatechatError =>
  new StatechatError('connection.unreachable', 'Nothing answers at that address.');

/** The way from one client to one daemon, and all that can go wrong on it. Frames keep their order. */
export class Route {
  readonly #listener: () => Accept | undefined;
  /** For each direction, the text that begins a hold. It is empty once the hold has begun. */
  readonly #holds = new Map<Direction, string>();
  readonly #stalledDials = new Set<() => void>();
  readonly #answers = new Map<string, unknown[]>();
  readonly #tamperings = new Map<string, (frame: string) => string | undefined>();
  #dials: 'admitted' | 'stalled' | Error = 'admitted';
  #links: Link[] = [];

  constructor(listener: () => Accept | undefined) {
    this.#listener = listener;
  }

  /** How many links have an end that is still open. */
  get links(): number {
    this.#links = this.#links.filter(({ up, down }) => !up.spent || !down.spent);
    return this.#links.length;
  }

  /** The most that the accepting side has sent on one link and not had taken, in UTF-16 units. */
  get backlog(): number {
    return Math.max(0, ...this.#links.map(({ down }) => down.backlog.size));
  }

  /** Give this to `connect`. */
  readonly dial = async (signal: AbortSignal): Promise<Channel> => {
    if (this.#dials === 'stalled') {
      await new Promise<void>((resume, reject) => {
        this.#stalledDials.add(resume);
        signal.addEventListener('abort', () => reject(signal.reason));
      });
    }
    if (this.#dials instanceof Error) throw this.#dials;
    return this.connect();
  };

  /** Opens a link at once, whatever becomes of dials. */
  connect(): Channel {
    const accept = this.#listener();
    if (!accept) throw nobodyThere();
    const link: Link = {
      up: new Pipe((frame) => link.stranded ?? this.#isHeld('up', frame)),
      down: new Pipe((frame) => this.#isHeld('down', frame)),
    };
    this.#links.push(link);
    accept({ ...endOf(link.down, link.up), send: (frame) => this.#write(link.down, frame) });
    const send = (frame: string): void => {
      const answer = this.#answers.size > 0 && this.#answerTo(frame);
      if (answer) link.down.write(answer);
      else this.#write(link.up, frame);
    };
    return { ...endOf(link.up, link.down), send };
  }

  refuseDials(error: Error = nobodyThere()): void {
    this.#setDials(error);
  }

  /** Dials hang until they are admitted, refused or given up. */
  stallDials(): void {
    this.#dials = 'stalled';
  }

  admitDials(): void {
    this.#setDials('admitted');
  }

  /**
   * Delays frames, on this link and later ones, until `release`: in both directions unless one is
   * given, and from now on or from the first frame that contains `from`.
   */
  hold(direction?: Direction, from = ''): void {
    for (const one of direction ? [direction] : BOTH) this.#holds.set(one, from);
  }

  release(direction?: Direction): void {
    for (const one of direction ? [direction] : BOTH) {
      this.#holds.delete(one);
      for (const link of this.#links) link[one].flow();
      if (one === 'down') for (const { down } of this.#links) down.unload();
    }
  }

  /** Holds what comes down, as if `size` units were queued ahead of it: the reader is far behind. */
  congest(size: number): void {
    this.hold('down');
    for (const { down } of this.#links) down.load(size);
  }

  /** Whether a hold has begun, and something is waiting behind it. */
  isHolding(direction: Direction): boolean {
    const waits = (link: Link): boolean => !link.stranded && link[direction].backlog.size > 0;
    return this.#holds.get(direction) === '' && this.#links.some(waits);
  }

  /** Lets one held frame through, and says whether there was one. */
  deliverOne(direction: Direction): boolean {
    return this.#links.some((link) => !link.stranded && link[direction].deliverOne());
  }

  /** Answers the next request for a method in the daemon's place. An error refuses it. */
  answerNext(method: string, answer: unknown): void {
    this.#answers.set(method, [...(this.#answers.get(method) ?? []), answer]);
  }

  /** Changes the next frame that contains a text, in either direction. With undefined it is lost. */
  tamperWithNext(text: string, change: (frame: string) => string | undefined): void {
    this.#tamperings.set(text, change);
  }

  /** The same for every such frame, until `heal`. */
  tamperWithEach(text: string, change: (frame: string) => string | undefined): void {
    this.tamperWithNext(text, (frame) => {
      this.tamperWithEach(text, change);
      return change(frame);
    });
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
      link.up.end();
      link.down.sever();
    }
  }

  landStranded(): void {
    for (const { stranded, up } of this.#links) while (stranded && up.deliverOne());
  }

  /** Ends every fault. */
  heal(): void {
    this.#answers.clear();
    this.#tamperings.clear();
    this.admitDials();
    this.release();
    this.landStranded();
  }

  #setDials(dials: 'admitted' | Error): void {
    this.#dials = dials;
    for (const resume of this.#stalledDials) resume();
    this.#stalledDials.clear();
  }

  #isHeld(direction: Direction, frame = ''): boolean {
    const from = this.#holds.get(direction);
    if (from === undefined || !frame.includes(from)) return false;
    this.#holds.set(direction, '');
    return true;
  }

  #write(pipe: Pipe, frame: string): void {
    const [text, change] = [...this.#tamperings].find(([text]) => frame.includes(text)) ?? [];
    if (text) this.#tamperings.delete(text);
    const written = change ? change(frame) : frame;
    if (written !== undefined) pipe.write(written);
  }

  #answerTo(frame: string): string | undefined {
    const { id, method } = JSON.parse(frame) as { id?: unknown; method: string };
    const answer = this.#answers.get(method)?.shift();
    if (answer === undefined || id === undefined) return undefined;
    const outcome = answer instanceof Error ? { error: toWireError(answer) } : { result: answer };
    return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
  }
}
