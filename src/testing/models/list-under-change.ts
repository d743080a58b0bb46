import assert from 'node:assert/strict';
import { assign, setup } from 'xstate';
import { defineModel } from './model.js';

interface Context {
  pages: number;
  /** Each with the page that it came after, so that every timing is a state of its own. */
  changes: string[];
}

const CHATS = ['a', 'b', 'c'];
const change = { guard: 'mayChange', actions: 'note' } as const;

const machine = setup({
  types: {} as { context: Context },
  guards: {
    hasMorePages: ({ context }) => context.pages < CHATS.length - 1,
    // Any one change; or a dropped link, before or after any other.
    mayChange: ({ context: { changes }, event }) =>
      changes.every((done) => done.startsWith('dropLink') !== (event.type === 'dropLink')) &&
      changes.length < 2,
    isUnchanged: ({ context }) => context.changes.length === 0,
  },
  actions: {
    note: assign({
      changes: ({ context, event }) => [...context.changes, `${event.type} ${context.pages}`],
    }),
  },
}).createMachine({
  context: { pages: 0, changes: [] },
  initial: 'walking',
  states: {
    walking: {
      on: {
        nextPage: {
          guard: 'hasMorePages',
          actions: assign({ pages: ({ context }) => context.pages + 1 }),
        },
        create: change,
        deleteRead: change,
        deleteUnread: change,
        touchAll: change,
        dropLink: change,
        cancel: { guard: 'isUnchanged', target: 'cancelled' },
        finish: 'read',
      },
    },
    read: {},
    cancelled: {},
  },
});

/** A list read one row a page, beside a watch, while chats are made, changed and deleted. */
export const listUnderChange = defineModel({
  name: 'list under change',
  machine,
  async begin(stage) {
    const { world, daemon } = stage;
    const existing = new Set<string>();
    for (const _ of CHATS) existing.add(await daemon.newChat());
    const throughout = new Set(existing);
    const route = stage.routes.daemon;
    const page = world.openPage('page');
    const watch = page.watch();
    await watch.loaded;

    const seen: string[] = [];
    const reading = new AbortController();
    let outcome = 'walking';
    route.hold('up');
    const onPage = (rows: { sessionId: string }[]) => seen.push(...rows.map((it) => it.sessionId));
    page.list({ pageBytes: 1, signal: reading.signal, onPage }).then(
      () => {
        outcome = 'read';
      },
      () => {
        outcome = 'cancelled';
      },
    );

    async function remove(wasRead: boolean): Promise<void> {
      const sessionId = [...existing].find((id) => seen.includes(id) === wasRead);
      if (!sessionId) return;
      existing.delete(sessionId);
      throughout.delete(sessionId);
      await daemon.request('session/delete', { sessionId });
    }

    return {
      events: {
        async nextPage() {
          const before = seen.length;
          while (seen.length === before && route.deliverOne('up')) await stage.wait();
        },
        create: async () => existing.add(await daemon.newChat()),
        deleteRead: () => remove(true),
        deleteUnread: () => remove(false),
        async touchAll() {
          for (const sessionId of existing) {
            await stage.wait(1);
            await daemon.prompt(sessionId, 'touched');
          }
        },
        async dropLink() {
          route.cut();
          await stage.wait(1000);
        },
        cancel: () => reading.abort(),
        finish: () => route.release(),
      },

      check(now) {
        assert.deepEqual(seen, [...new Set(seen)]);
        if (now.matches('walking')) return;
        assert.equal(outcome, now.value);
        const watched = watch.getSnapshot().rows.map(({ sessionId }) => sessionId);
        assert.deepEqual(watched.sort(), [...existing].sort());
        if (now.matches('read'))
          assert.deepEqual(
            [...throughout].filter((id) => !seen.includes(id)),
            [],
          );
      },
    };
  },
});
