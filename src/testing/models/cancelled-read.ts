import assert from 'node:assert/strict';
import { assign, setup } from 'xstate';
import { transcriptError } from '../../model/transcript/errors.js';
import { defineModel } from './model.js';

/** More than it takes to open, read, count and drain a long transcript. */
const READS = 8;

const machine = setup({
  types: {} as { context: { reads: number; waiters: number } },
  guards: {
    hasMoreReads: ({ context }) => context.reads < READS,
    isAlone: ({ context }) => context.waiters === 1,
  },
}).createMachine({
  context: { reads: 0, waiters: 0 },
  initial: 'idle',
  states: {
    idle: { on: { openTab: 'reading', askForArtifacts: 'indexing' } },
    reading: {
      on: {
        letOneRead: {
          guard: 'hasMoreReads',
          actions: assign({ reads: ({ context }) => context.reads + 1 }),
        },
        closeTab: 'stopped',
        closePage: 'stopped',
      },
    },
    indexing: {
      entry: assign({ waiters: 1 }),
      on: {
        askForArtifacts: { guard: 'isAlone', actions: assign({ waiters: 2 }) },
        leave: [{ guard: 'isAlone', target: 'stopped' }, { actions: assign({ waiters: 1 }) }],
        finishScan: 'indexed',
        failScan: 'failed',
      },
    },
    stopped: { on: { letAllRead: 'stopped' } },
    indexed: {},
    failed: {},
  },
});

/** Whoever wanted a transcript read or indexed leaves, at every step of the work. */
export const cancelledRead = defineModel({
  name: 'cancelled read',
  machine,
  async begin({ world, daemon: { transcript } }) {
    transcript.rotate(['first', 'last'], { long: true });
    transcript.reads.shut();
    const { usage } = transcript.files;
    const page = world.openPage('page');
    const tab = page.openTab(null, { history: 1 });
    const waiters: { close(): unknown; outcome?: 'indexed' | 'failed' }[] = [];
    let readBeforeStop: number | undefined;

    return {
      events: {
        openTab: () => tab.select(transcript.chat),
        letOneRead: () => transcript.reads.letOne(),
        closeTab: () => tab.close(),
        closePage: () => page.close(),
        letAllRead: () => transcript.reads.open(),
        askForArtifacts() {
          const client = world.openPage(`waiter ${waiters.length}`);
          const waiter: (typeof waiters)[number] = { close: () => client.close() };
          waiters.push(waiter);
          client.request('_statechat/artifacts', { sessionId: transcript.chat }).then(
            () => Object.assign(waiter, { outcome: 'indexed' }),
            () => Object.assign(waiter, { outcome: 'failed' }),
          );
        },
        leave: () => waiters.shift()?.close(),
        finishScan: () => transcript.reads.open(),
        failScan: () => transcript.reads.failOne(transcriptError('unreadable', transcript.path)),
      },

      check(now) {
        const work = world.actors.flatMap(
          (name) => /^(tailer|artifactBuild):/.exec(name)?.[1] ?? [],
        );
        const expected = { reading: ['tailer'], indexing: ['artifactBuild'] }[now.value as string];
        assert.deepEqual(work, expected ?? []);
        const outcome = now.matches('indexed') || now.matches('failed') ? now.value : undefined;
        for (const waiter of waiters) assert.equal(waiter.outcome, outcome);
        if (now.context.reads === READS && now.matches('reading')) {
          const rows = tab.view.rows.map(({ text, seq }) => [text, seq]);
          assert.deepEqual(rows.at(-1), ['last', 4097]);
        }
        if (!now.matches('stopped')) return;
        readBeforeStop ??= usage.bytesRead;
        assert.deepEqual(usage, { open: 0, watches: 0, bytesRead: readBeforeStop });
      },
    };
  },
});
