import { createStore, del, set, setMany, update, values } from 'idb-keyval';
import type { JournalEntry, JournalStorage } from '../../client.js';
import { exclusively, holdPresence, presences } from './presence.js';

interface Slot {
  entry: JournalEntry;
  /** The presence of the host that has claimed it. */
  holder: string | null;
}

/** A journal that outlives the browser. Several hosts may share it, as pages with no worker do. */
export function indexedDbJournal(): JournalStorage {
  const store = createStore('statechat', 'journal');
  const self = holdPresence();
  return {
    save: async (entry) => set(entry.id, { entry, holder: await self } satisfies Slot, store),
    erase: (id) => del(id, store),
    release: (id) =>
      update<Slot | undefined>(id, (slot) => slot && { ...slot, holder: null }, store),
    claim: (daemon) =>
      exclusively('statechat.journal', async () => {
        const holder = await self;
        const slots = await values<Slot | undefined>(store);
        const alive = new Set([holder, ...(await presences())]);
        const free = slots.flatMap((slot) =>
          slot &&
          !alive.has(slot.holder ?? '') &&
          slot.entry.daemon === (daemon ?? slot.entry.daemon)
            ? [slot.entry]
            : [],
        );
        await setMany(
          free.map((entry) => [entry.id, { entry, holder } satisfies Slot]),
          store,
        );
        return free;
      }),
  };
}
