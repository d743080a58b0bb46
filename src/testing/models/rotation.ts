import { assign, setup } from 'xstate';
import { defineModel } from './model.js';

interface Context {
  /** What is in the file, and what the tabs show. */
  file: string[];
  shown: string[];
  version: number;
  hasSecondTab: boolean;
  /** How much has happened during this replacement. */
  upsets: number;
}

const VERSIONS = 3;

const machine = setup({
  types: {} as { context: Context },
  guards: {
    isFirstFile: ({ context }) => context.version === 1,
    mayAppend: ({ context }) => context.file.length === 1,
    mayUpset: ({ context }) => context.upsets < 2 && context.version < VERSIONS,
    mayAppendUnseen: ({ context }) => context.upsets < 2 && context.file.length === 1,
    mayOpenTab: ({ context }) => context.upsets < 2 && !context.hasSecondTab,
  },
  actions: {
    newFile: assign(({ context: { version } }) => ({
      version: version + 1,
      file: [`line 1 of file ${version + 1}`],
    })),
    append: assign({
      file: ({ context }) => [...context.file, `line 2 of file ${context.version}`],
    }),
    upset: assign({ upsets: ({ context }) => context.upsets + 1 }),
    show: assign({ shown: ({ context }) => context.file, upsets: 0 }),
  },
}).createMachine({
  context: { file: ['line 1 of file 1'], shown: [], version: 1, hasSecondTab: false, upsets: 0 },
  initial: 'following',
  states: {
    following: {
      entry: 'show',
      on: {
        append: { guard: 'mayAppend', actions: ['append', 'show'] },
        rotate: { guard: 'isFirstFile', target: 'replacing', actions: 'newFile' },
        truncate: { guard: 'isFirstFile', target: 'replacing', actions: 'newFile' },
        remove: { guard: 'isFirstFile', target: 'missing' },
      },
    },
    missing: { on: { waitAWhile: 'missing', rotate: { target: 'replacing', actions: 'newFile' } } },
    // The old history is served whole until the new one has been read.
    replacing: {
      on: {
        rotate: { guard: 'mayUpset', actions: ['newFile', 'upset'] },
        truncate: { guard: 'mayUpset', actions: ['newFile', 'upset'] },
        remove: { guard: 'mayUpset', target: 'missing', actions: 'upset' },
        append: { guard: 'mayAppendUnseen', actions: ['append', 'upset'] },
        openSecondTab: { guard: 'mayOpenTab', actions: [assign({ hasSecondTab: true }), 'upset'] },
        finishReading: 'following',
        finishReadingOffline: 'following',
      },
    },
  },
});

/** A transcript that is rotated, truncated or removed under its tabs, also while it is being read. */
export const rotation = defineModel({
  name: 'rotation',
  machine,
  async begin(stage) {
    const { transcript } = stage.daemon;
    const route = stage.routes.daemon;
    transcript.rotate(['line 1 of file 1']);
    const ui = await stage.openUi();
    await ui.show('one', transcript.chat);

    return {
      events: {
        append: ({ context }) => transcript.append(...context.file.slice(-1)),
        rotate({ context }) {
          transcript.reads.shut();
          transcript.rotate(context.file);
        },
        truncate({ context }) {
          transcript.reads.shut();
          transcript.rewrite(context.file);
        },
        remove: () => transcript.remove(),
        waitAWhile: () => stage.wait(2000),
        openSecondTab: () => ui.show('two', transcript.chat),
        finishReading: () => transcript.reads.open(),
        async finishReadingOffline() {
          route.cut();
          transcript.reads.open();
          await stage.wait(1000);
        },
      },

      async check({ context: { shown, hasSecondTab } }) {
        await stage.shows('one', { messages: shown });
        if (hasSecondTab) await stage.shows('two', { messages: shown });
      },
    };
  },
});
