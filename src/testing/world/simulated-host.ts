import { PageHost } from '../../host/client/page-host.js';
import type { Channel } from '../../io/channel.js';
import { type JournalStorage, memoryJournal } from '../../model/client/journal.js';
import type { FaultyNetwork } from '../network/faulty-network.js';

/** A real page host that pages reach over the faulty network, with a journal that can be read. */
export class SimulatedHost {
  /** The ids of the journal's entries. */
  readonly journalled = new Set<string>();

  constructor(network: FaultyNetwork, address: string) {
    const kept = memoryJournal();
    const journal: JournalStorage = {
      ...kept,
      save: (entry) => {
        this.journalled.add(entry.id);
        return kept.save(entry);
      },
      erase: (id) => {
        this.journalled.delete(id);
        return kept.erase(id);
      },
    };
    const host = new PageHost({ journal });
    network.listen(address, (channel) => splice(channel, host.connect()));
  }
}

function splice(one: Channel, other: Channel): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const close = (): void => to.close();
    from.listen({ frame: (frame) => to.send(frame), oversized: close, closed: close });
  }
}
