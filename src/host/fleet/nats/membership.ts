import { BehaviorSubject } from 'rxjs';
import { FleetMember, type Stay } from '../../../actors/fleet-member.js';
import { until } from '../../../actors/until.js';
import type { Bucket, BucketEntry } from '../../../io/nats-bucket.js';
import type { Store } from '../../../io/store/store.js';
import { hasReason, messageOf, StatechatError } from '../../../model/errors.js';
import { checkClusterEncrypted, publicUrl } from '../../../model/fleet/address.js';
import type { FleetConfig } from '../../../model/fleet/config.js';
import {
  allChatsOf,
  chatEntry,
  type HostEntry,
  hostEntry,
  hostKey,
  ownerOf,
} from '../../../model/fleet/entries.js';
import type { FleetStatus } from '../../../model/fleet/wire.js';
import type { ListIndex } from '../../list/list-index.js';
import { refOf } from '../../list/row-source.js';
import type { Peer, PeerSetting } from '../peer.js';
import { defaultName, defaultUrl } from './own-host.js';
import { Publisher } from './publisher.js';
import { Roster } from './roster.js';
import { FleetSeal } from './seal.js';

export interface MembershipOptions {
  fleet: FleetConfig;
  /** What outlasts this process. */
  identity: Pick<Store, 'daemonId' | 'nextGeneration'>;
  peers: Map<string, Peer>;
  setting: PeerSetting;
}

/** What this daemon offers the fleet. */
export interface OwnHost {
  index: ListIndex;
  /** The WebSocket listener's bound address, as `host:port`. */
  listen: string;
}

/** This daemon's part in a fleet on NATS: it writes its own rows, and reads everyone else's. */
export class Membership {
  readonly name: string;
  /** What the other hosts dial this one with. */
  readonly token: string;
  readonly #options: MembershipOptions;
  readonly #seal: FleetSeal;
  readonly #roster: Roster;
  /** Whether the bucket has been read once, or the first attempt at that has failed. */
  readonly #hasSettled = new BehaviorSubject(false);
  #member: FleetMember | undefined;
  #own: OwnHost | undefined;
  #joined: { bucket: Bucket; publisher: Publisher } | undefined;

  constructor(options: MembershipOptions) {
    const { fleet, identity } = options;
    this.#options = options;
    this.#seal = new FleetSeal(fleet.secret, fleet.bucket);
    this.#roster = new Roster({ ...options, seal: this.#seal });
    this.name = fleet.name ?? defaultName(identity.daemonId);
    this.token = this.#seal.tokenFor(this.name);
  }

  join(own: OwnHost): void {
    const { fleet, setting } = this.#options;
    this.#own = own;
    // Listening anew may have changed our address.
    this.rejoin();
    this.#member ??= new FleetMember(setting.runtime, this.name, fleet.heartbeatSeconds * 1000, {
      stay: (stay) => {
        const lost = (error: unknown): void => {
          if (stay.signal.aborted) return;
          this.#hasSettled.next(true);
          stay.lost(this.#explain(error));
        };
        this.#stay(this.#own ?? own, { ...stay, lost }).catch(lost);
      },
      beat: async (state) =>
        this.#joined?.publisher.beat(state).catch((error: unknown) => {
          throw this.#explain(error);
        }),
      expireHosts: () => this.#roster.expire(),
    });
  }

  get hasSettled(): boolean {
    return this.#hasSettled.value;
  }

  async settled(signal: AbortSignal): Promise<void> {
    await until(this.#hasSettled, Boolean, signal);
  }

  status(): FleetStatus {
    return { name: this.name, state: 'joining', error: null, ...this.#member?.status };
  }

  /** Takes a host that is gone for good off every member's list. */
  async retire(peer: Peer): Promise<void> {
    const { name } = peer;
    if (peer.beating) {
      const message = `The host ${name} is in the fleet on NATS. Stop its daemon, then remove it.`;
      throw new StatechatError('peer.alive', message);
    }
    if (!this.#joined) throw this.#explain('it is not connected');
    const { bucket } = this.#joined;
    const last = this.#roster.entryOf(name);
    const entry: HostEntry = {
      ...{ daemonId: '', url: 'ws://retired', heartbeatMs: 0, chats: 0, count: 0 },
      generation: (last?.generation ?? 0) + 1,
      state: 'retired',
    };
    await bucket.put(hostKey(name), this.#seal.sign(hostKey(name), JSON.stringify(entry)));
    await bucket.purge(allChatsOf(name));
    this.#roster.drop(peer);
  }

  /** Takes a host off this daemon's list alone, since a peer in the config is to have its name. */
  yieldName(peer: Peer): void {
    this.#roster.yieldName(peer);
  }

  rejoin(): void {
    this.#member?.rejoin();
  }

  async leave(): Promise<void> {
    this.#hasSettled.next(true);
    await this.#member?.leave();
  }

  #explain(error: unknown): StatechatError {
    if (hasReason(error, 'fleet.name_taken', 'peer.cleartext')) return error;
    const servers = this.#options.fleet.nats.map(publicUrl).join(', ');
    const message = `The bucket on NATS at ${servers} cannot be used: ${messageOf(error)}. Check that nats-server runs there, with JetStream (-js).`;
    return new StatechatError('fleet.unreachable', message, { cause: error });
  }

  async #stay({ index, listen }: OwnHost, { signal, joined, heard, lost }: Stay): Promise<never> {
    const { fleet, identity, setting } = this.#options;
    checkClusterEncrypted(fleet);
    // Loaded here, so that a daemon without a fleet pays nothing for it.
    const openBucket =
      setting.openBucket ?? (await import('../../../io/nats-bucket.js')).openBucket;
    const bucket = await openBucket(fleet.nats, fleet.bucket, signal);
    const url = publicUrl(fleet.url ?? defaultUrl(listen));
    const publisher = new Publisher({
      bucket,
      index,
      seal: this.#seal,
      clock: setting.runtime.clock,
      name: this.name,
      host: { daemonId: identity.daemonId, url, heartbeatMs: fleet.heartbeatSeconds * 1000 },
    });
    await publisher.claim((atLeast) => identity.nextGeneration(atLeast));
    const entries = await bucket.watch();
    signal.throwIfAborted();
    this.#joined = { bucket, publisher };

    const changes = index.changes.subscribe((change) => {
      const { sessionId, peer } = refOf(change);
      const cause = 'row' in change ? { kind: change.kind, seq: change.seq } : undefined;
      if (!peer) publisher.write(sessionId, cause).catch(lost);
    });
    signal.addEventListener('abort', () => {
      changes.unsubscribe();
      this.#joined = undefined;
    });
    joined();
    publisher.writeAll().catch(lost);

    for await (const entry of entries) {
      signal.throwIfAborted();
      heard();
      const isNews = entry.revision >= publisher.joinedAt;
      const { host, hash } = ownerOf(entry.key);
      if (host !== this.name) this.#take(entry, isNews);
      else if (hash && isNews) publisher.checkOwn(entry, hash)?.catch(lost);
      if (isNews && !this.hasSettled) this.#hasSettled.next(true);
      if (setting.pacer.spend(entry.value.length)) await setting.pacer.rest();
    }
    throw new Error('the connection closed');
  }

  #take(entry: BucketEntry, isNews: boolean): void {
    const { clock, onError } = this.#options.setting.runtime;
    const { host, hash } = ownerOf(entry.key);
    const chat = hash && this.#seal.open(entry, chatEntry);
    const beat = !hash && this.#seal.open(entry, hostEntry);
    try {
      if (chat) this.#roster.takeChat(host, chat, isNews);
      // Only for an entry from before we joined does the server's clock have to match ours.
      if (beat) this.#roster.takeHost(host, beat, isNews ? clock.now() : entry.writtenAt);
    } catch (error) {
      onError(error);
    }
  }
}
