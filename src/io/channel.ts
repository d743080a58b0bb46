import type { Spliced } from '../model/spliced.js';

export interface ChannelListener {
  frame(text: string): void;
  /** Bytes came, which may be only part of a frame. Not every transport can tell. */
  heard?(): void;
  /** A frame over the message limit was dropped; `bytes` is how much of it had arrived. */
  oversized(bytes: number): void;
  /** Called once, and also after our own `close`. */
  closed(cause?: Error): void;
}

/** Carries text frames, in order, between two ends. Every transport is one of these. */
export interface Channel {
  /** Starts delivery. Frames that came before wait for it. */
  listen(listener: ChannelListener): void;
  /** Does nothing once the channel has closed. */
  send(frame: string): void;
  /** The same for a frame in parts, where the transport takes bytes and need never join them. */
  sendSpliced?(frame: Spliced): void;
  /** What was sent and the other end has not yet taken. */
  readonly backlog: Backlog;
  /** Stops reading, where the transport can push back on the sender. */
  pause?(): void;
  resume?(): void;
  /** Closes once what was sent is on its way. */
  close(): void;
}

/** Counts a channel's unsent text, in UTF-16 units, which is what it costs in memory. */
export class Backlog {
  size = 0;
  #waiters: (() => void)[] = [];

  add(size: number): void {
    this.size += size;
  }

  take(size: number): void {
    this.size = Math.max(0, this.size - size);
    if (this.size === 0) for (const wake of this.#waiters.splice(0)) wake();
  }

  /** Resolves when nothing is left, which a closed channel also brings about. */
  drained(): Promise<void> {
    return this.size === 0 ? Promise.resolve() : new Promise((wake) => this.#waiters.push(wake));
  }
}
