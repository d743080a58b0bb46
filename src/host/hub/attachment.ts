import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Subscription } from 'rxjs';
import { type KindFilter, kindFilter } from '../../model/kinds.js';
import { type ChatRecord, firstSeqOf, isMux, updateOf } from '../../model/record.js';
import { type ChatRef, chatKey } from '../../model/summary.js';
import type { Caller, Chat, LiveBatch } from './source.js';

export interface AttachOptions {
  /** `updates` is plain ACP, `events` is a record a frame, and `batches` is our own. */
  style: 'updates' | 'events' | 'batches';
  kinds?: readonly string[] | null;
  visible: boolean;
}

/** Sends a record as a plain ACP client knows it. */
export function sendUpdate(
  caller: Caller,
  ref: ChatRef,
  record: ChatRecord,
  update: SessionUpdate,
  replay?: true,
): void {
  const { seq, at, kind } = record;
  const _meta = { acpmux: { seq, at, kind, replay, peer: ref.peer } };
  caller.notify('session/update', { sessionId: chatKey(ref), update, _meta });
}

/**
 * One caller following one chat. Nothing is queued for a caller that falls behind: it is sent no
 * more until it has drained, and is then told to read what it missed from history.
 */
export class Attachment {
  /** How many attaches it has served or is serving. */
  attaches = 0;
  readonly #caller: Caller;
  readonly #ref: ChatRef;
  readonly #onEnd: () => void;
  #style: AttachOptions['style'] = 'updates';
  #wanted: KindFilter = kindFilter(undefined);
  #subscription: Subscription | undefined;
  #epoch: string | undefined;
  /** From when the caller falls behind until it has been told how many records were withheld. */
  #gap: { withheld: number; told: Promise<void> } | undefined;

  constructor(caller: Caller, ref: ChatRef, onEnd: () => void) {
    this.#caller = caller;
    this.#ref = ref;
    this.#onEnd = onEnd;
  }

  /** Set while records are withheld. It resolves once the caller has been told to read them. */
  get toldOfGap(): Promise<void> | undefined {
    return this.#gap?.told;
  }

  /** The new subscription begins before the old one ends, so the source stays open throughout. */
  follow(chat: Chat, { style, kinds, visible }: AttachOptions): void {
    const previous = this.#subscription;
    this.#style = style;
    this.#wanted = kindFilter(kinds);
    this.#subscription = chat.follow(visible).subscribe({
      next: (batch) => this.deliver(batch),
      // Reading again gives the caller the error itself, or a source that has recovered.
      error: () => {
        this.#onEnd();
        this.#sayLagged();
      },
      complete: () => {
        this.#onEnd();
        this.#caller.notify('_acpmux/session_changed', {
          ...this.#ref,
          kind: 'purged',
          session: this.#ref,
        });
      },
    });
    previous?.unsubscribe();
  }

  end(): void {
    this.#subscription?.unsubscribe();
  }

  deliver(batch: LiveBatch): void {
    if (this.#caller.congested) this.#gap ??= { withheld: 0, told: this.#tellOnceDrained() };
    if (this.#gap) {
      for (const record of batch.records) this.#gap.withheld += record.seq - firstSeqOf(record) + 1;
      return;
    }
    const { epoch } = batch;
    const isNewEpoch = epoch !== this.#epoch;
    const wasReplaced = isNewEpoch && (this.#epoch !== undefined || batch.records.length === 0);
    this.#epoch = epoch;
    if (batch.afterGap || (wasReplaced && this.#style !== 'batches')) this.#sayLagged();
    if (this.#style === 'batches') {
      const events = batch.records.filter(this.#wanted);
      if (events.length > 0 || isNewEpoch)
        this.#caller.notify('_statechat/events', { ...this.#ref, epoch, events });
    } else {
      for (const record of batch.apart?.() ?? batch.records)
        if (this.#wanted(record)) this.#send(record);
    }
    for (const record of batch.records) this.#announcePermission(record);
  }

  #send(record: ChatRecord): void {
    const update = this.#style === 'updates' && updateOf(record);
    if (update) sendUpdate(this.#caller, this.#ref, record, update);
    else this.#caller.notify('_acpmux/event', { ...record, peer: this.#ref.peer });
  }

  #announcePermission(record: ChatRecord): void {
    if (!isMux(record) || record.kind !== 'permission_request') return;
    const { permissionId, request } = record.msg;
    const via = this.#ref.peer ? 'peer' : 'attach';
    this.#caller.notify('_acpmux/permission_pending', {
      ...this.#ref,
      permissionId,
      request,
      seq: record.seq,
      via,
    });
  }

  async #tellOnceDrained(): Promise<void> {
    await this.#caller.drained();
    const dropped = this.#gap?.withheld;
    this.#gap = undefined;
    if (!this.#subscription?.closed) this.#sayLagged(dropped);
  }

  #sayLagged(dropped?: number): void {
    this.#caller.notify('_acpmux/lagged', { dropped, sessionIds: [chatKey(this.#ref)] });
  }
}
