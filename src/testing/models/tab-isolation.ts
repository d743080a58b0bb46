import assert from 'node:assert/strict';
import { and, assign, setup } from 'xstate';
import { replyTo } from '../world/puppet.js';
import { defineModel } from './model.js';
import type { TabName } from './ui-driver.js';

type ChatName = 'a' | 'b';

interface Context {
  /** Null once the tab is closed. */
  one: ChatName;
  two: ChatName | null;
  /** The chat in which the first tab sent a prompt. */
  sentIn: ChatName | null;
  /** What has happened while answers were late. Every order is a state of its own. */
  moves: string[];
}

const MOVES = 3;
const ANSWERS = ['daemonAnswers', 'hostAnswers', 'hostTimesOut'];

/** Any three moves; or, after A, B or A, B, A, all the late answers in any order. */
function fits(moves: string[]): boolean {
  const switches = moves.findIndex((move) => move !== 'switchOne');
  const answers = moves.slice(switches);
  return (
    moves.length <= MOVES ||
    (switches > 0 && switches <= 2 && answers.every((it) => ANSWERS.includes(it)))
  );
}

const other = (chat: ChatName | null): ChatName => (chat === 'a' ? 'b' : 'a');

const machine = setup({
  types: {} as { context: Context },
  guards: {
    mayMove: ({ context: { moves }, event }) => fits([...moves, event.type]),
    isNew: and(['mayMove', ({ context, event }) => !context.moves.includes(event.type)]),
    isNewToTwo: and(['isNew', ({ context }) => context.two !== null]),
    // The host is asked, and its timer armed, only by a switch.
    isDue: and([
      'mayMove',
      ({ context: { moves }, event }) =>
        moves.findLastIndex((move) => move.startsWith('switch')) > moves.lastIndexOf(event.type),
    ]),
  },
  actions: { note: assign({ moves: ({ context, event }) => [...context.moves, event.type] }) },
}).createMachine({
  context: { one: 'a', two: 'b', sentIn: null, moves: [] },
  initial: 'calm',
  states: {
    calm: { on: { delayAnswers: 'late' } },
    late: {
      on: {
        switchOne: {
          guard: 'mayMove',
          actions: ['note', assign({ one: ({ context }) => other(context.one) })],
        },
        switchTwo: {
          guard: 'isNewToTwo',
          actions: ['note', assign({ two: ({ context }) => other(context.two) })],
        },
        closeTwo: { guard: 'isNewToTwo', actions: ['note', assign({ two: null })] },
        sendInOne: {
          guard: 'isNew',
          actions: ['note', assign({ sentIn: ({ context }) => context.one })],
        },
        daemonAnswers: { guard: 'isNew', actions: 'note' },
        hostAnswers: { guard: 'isDue', actions: 'note' },
        hostTimesOut: { guard: 'isDue', actions: 'note' },
        allArrives: { guard: ({ context }) => context.moves.length >= MOVES, target: 'settled' },
      },
    },
    settled: { on: { allowInOne: 'allowed' } },
    allowed: {
      initial: 'recent',
      states: { recent: { on: { loadOlderInOne: 'whole' } }, whole: {} },
    },
  },
});

const CHATS = ['a', 'b'] as const;
const earlierIn = (chat: ChatName): string[] => [`older in ${chat}`, `old in ${chat}`];

/** So few that these short chats have older turns to load, however many a UI asks for. */
const FIRST_PAGE_RECORDS = 8;

/** A daemon may answer with less than it was asked for, as it does when records are large. */
function askingForAShortPage(frame: string): string {
  const request = JSON.parse(frame) as { params: { afterSeq?: number; limit?: number } };
  const { afterSeq, limit = FIRST_PAGE_RECORDS } = request.params;
  if (afterSeq === undefined) request.params.limit = Math.min(limit, FIRST_PAGE_RECORDS);
  return JSON.stringify(request);
}

/** Two tabs and two chats, with a page of history, records, a request and a tail all running late. */
export const tabIsolation = defineModel({
  name: 'tab isolation',
  machine,
  async begin(stage) {
    const { daemon, routes } = stage;
    const ids = {
      a: await daemon.newChat(...earlierIn('a')),
      b: await daemon.newChat(...earlierIn('b')),
    };
    const agentOf = (chat: ChatName) => daemon.puppet.turn((prompt) => prompt === `old in ${chat}`);
    // The end of a turn would dismiss the chat's requests.
    daemon.puppet.replies = false;
    routes.daemon.tamperWithEach('"method":"_acpmux/attach"', askingForAShortPage);
    const ui = await stage.openUi();
    const homes = { one: 'a', two: 'b' } as const;
    for (const tab of ['one', 'two'] as const) {
      await ui.show(tab, ids[homes[tab]]);
      await ui.type(tab, `draft of ${tab}`);
    }

    async function deliver(route: typeof routes.daemon): Promise<void> {
      route.release();
      await stage.wait();
      route.hold('down');
    }

    return {
      events: {
        async delayAnswers() {
          routes.daemon.hold('down');
          routes.host.hold('down');
          for (const chat of CHATS) {
            agentOf(chat)?.say(`news in ${chat}`);
            agentOf(chat)?.ask(`tool in ${chat}`);
          }
          await ui.loadOlder('one');
        },
        switchOne: ({ context }) => ui.show('one', ids[context.one]),
        switchTwo: ({ context }) => ui.show('two', ids[context.two ?? 'b']),
        closeTwo: () => ui.closeTab('two'),
        async sendInOne({ context }) {
          await ui.type('one', `sent in ${context.one}`);
          await ui.send('one');
        },
        daemonAnswers: () => deliver(routes.daemon),
        hostAnswers: () => deliver(routes.host),
        hostTimesOut: () => stage.wait(250),
        allArrives() {
          routes.daemon.release();
          routes.host.release();
        },
        allowInOne: () => ui.allow('one'),
        loadOlderInOne: () => ui.loadOlder('one'),
      },

      async check(now) {
        const { sentIn } = now.context;
        const allowedIn = now.matches('allowed') ? now.context.one : null;
        for (const tab of ['one', 'two'] as TabName[]) {
          const chat = now.context[tab];
          if (chat === null) continue;
          const turns = (prompts: string[]): string[] => prompts.flatMap((it) => [it, replyTo(it)]);
          const log = [
            ...turns(earlierIn(chat)),
            ...(now.matches('calm') ? [] : [`news in ${chat}`]),
            ...(sentIn === chat ? [`sent in ${chat}`] : []),
          ];
          const asked = now.matches('calm') || allowedIn === chat ? [] : [`tool in ${chat}`];
          const hasDraft = chat === homes[tab] && !(tab === 'one' && sentIn === chat);
          await stage.shows(tab, { draft: hasDraft ? `draft of ${tab}` : '', notSent: false });

          const { messages, permissions } = await ui.read(tab);
          if (now.matches('late')) {
            const own = (all: string[], seen: string[]) => all.filter((it) => seen.includes(it));
            const expected = { messages: own(log, messages), permissions: own(asked, permissions) };
            await stage.shows(tab, expected);
          } else {
            // A UI opens with part of the history, but must be able to show it all.
            const isWhole = tab === 'one' && now.matches({ allowed: 'whole' });
            const expected = isWhole ? log : log.slice(-messages.length);
            await stage.shows(tab, { messages: expected, permissions: asked });
          }
        }
        const answers = CHATS.flatMap((chat) => [...(agentOf(chat)?.answers ?? [])]);
        const given = allowedIn ? [[`tool in ${allowedIn}`, 'allowed']] : [];
        assert.deepEqual({ agentGot: answers }, { agentGot: given });
      },
    };
  },
});
