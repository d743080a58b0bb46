import assert from 'node:assert/strict';
import { assign, setup } from 'xstate';
import { replyTo } from '../world/puppet.js';
import { defineModel } from './model.js';

const PROMPT = 'first words';
const EDITED = 'other words';

/** What became of the bytes that were sent. */
type Copy = 'lost' | 'inFlight' | 'landed';

const copyIs = (params: Copy) => ({ type: 'noteCopy', params }) as const;

/** For one fate of the copy, as no screen tells them apart. With no action it would be no event. */
const lookElsewhere = { guard: 'mayLookElsewhere', actions: copyIs('lost') } as const;

/** A wait, seen at its start, 1 ms before its edge, and at it. */
const wait = {
  initial: 'begun',
  states: {
    begun: { on: { untilJustBefore: 'nearlyOver' } },
    nearlyOver: { on: { pastTheEdge: '#returned' } },
  },
} as const;

const machine = setup({
  types: {} as { context: { isFirst: boolean; copy: Copy; drops: number } },
  actions: { noteCopy: assign((_, copy: Copy) => ({ copy })) },
  guards: {
    isFirst: ({ context }) => context.isFirst,
    mayLookElsewhere: ({ context: { isFirst, copy, drops } }) =>
      !isFirst && copy === 'lost' && drops === 0,
    hasLanded: ({ context }) => context.copy === 'landed',
    hasNotLanded: ({ context }) => context.copy !== 'landed',
    isInFlight: ({ context }) => context.copy === 'inFlight',
    isFirstDrop: ({ context }) => context.drops === 0,
  },
}).createMachine({
  context: { isFirst: false, copy: 'lost', drops: 0 },
  initial: 'away',
  states: {
    away: {
      on: {
        typeInChat: 'typed',
        typeInNewTab: { target: 'typed', actions: assign({ isFirst: true }) },
      },
    },
    typed: {
      on: {
        loseOnTheWay: 'waitingForConnection',
        delayOnTheWay: { target: 'waitingForConnection', actions: copyIs('inFlight') },
        loseItsAcceptance: { target: 'waitingForConnection', actions: copyIs('landed') },
        loseItsNewChat: { guard: 'isFirst', target: 'waitingForConnection' },
      },
    },
    waitingForConnection: {
      ...wait,
      on: {
        reconnect: 'delivered',
        lookElsewhere,
        reconnectAndDelayIt: { guard: 'hasNotLanded', target: 'waitingToShow' },
      },
    },
    waitingToShow: {
      ...wait,
      entry: copyIs('inFlight'),
      on: {
        letItThrough: 'delivered',
        dropAgain: {
          guard: 'isFirstDrop',
          target: 'waitingForConnection',
          actions: assign({ copy: 'lost', drops: 1 }),
        },
      },
    },
    returned: {
      id: 'returned',
      entry: assign({ drops: 0 }),
      on: {
        recover: [{ guard: 'hasLanded', target: 'delivered' }, { target: 'backOnline' }],
        sendAgainAndRecover: 'delivered',
        lookElsewhere,
        editAndRecover: [{ guard: 'hasLanded', target: 'editRefused' }, { target: 'edited' }],
      },
    },
    backOnline: {
      on: {
        landLate: { guard: 'isInFlight', target: 'delivered' },
        sendAgain: 'delivered',
        editAndSend: 'edited',
      },
    },
    // A copy that is still in flight must change nothing when it lands.
    delivered: { on: { landLate: { guard: 'isInFlight', actions: copyIs('lost') } } },
    edited: { on: { landLate: { guard: 'isInFlight', actions: copyIs('lost') } } },
    editRefused: {},
  },
});

/** A prompt that is lost with its connection: the 30 s and 10 s waits, and what follows them. */
export const lostPrompt = defineModel({
  name: 'lost prompt',
  machine,
  async begin(stage) {
    const { daemon } = stage;
    const route = stage.routes.daemon;
    const ui = await stage.openUi();
    const empty = await daemon.newChat();
    let typedIn: string | null = null;
    let leftMs = 0;

    async function type(chat: string | null): Promise<void> {
      typedIn = chat;
      await ui.show('one', chat);
      await stage.eventually(() =>
        assert.equal(
          route.links,
          1,
          'the UI should have one link, made with the `dial` that it was given',
        ),
      );
      await ui.type('one', PROMPT);
    }
    /** A second later the client is dialling again, so a reconnect takes no time. */
    async function drop(how: 'cut' | 'strand'): Promise<void> {
      route.stallDials();
      route[how]();
      route.release();
      await stage.eventually(() => stage.shows('one', { reconnecting: true }));
      await stage.wait(1000);
      leftMs = 29_000;
    }
    async function sendUpTo(direction: 'up' | 'down', frame: string): Promise<void> {
      route.hold(direction, frame);
      await ui.send('one');
      await stage.eventually(() =>
        assert.ok(route.isHolding(direction), 'the prompt should have been sent'),
      );
    }
    async function recover(): Promise<void> {
      route.strand();
      route.release();
      route.admitDials();
      await stage.eventually(() => {});
      await stage.wait(2000);
    }
    async function edit(): Promise<void> {
      await ui.type('one', EDITED);
      await ui.send('one');
    }

    return {
      events: {
        typeInChat: async () => type(await daemon.newChat()),
        typeInNewTab: () => type(null),
        loseOnTheWay: () => sendUpTo('up', 'session/prompt').then(() => drop('cut')),
        delayOnTheWay: () => sendUpTo('up', 'session/prompt').then(() => drop('strand')),
        async loseItsAcceptance() {
          await sendUpTo('down', 'promptId');
          await stage.eventually(() => assert.deepEqual(daemon.puppet.prompts, [PROMPT]));
          await drop('cut');
        },
        loseItsNewChat: () => sendUpTo('down', 'sessionId').then(() => drop('cut')),
        untilJustBefore: () => stage.wait(leftMs - 1),
        pastTheEdge: () => stage.wait(1),
        reconnect: () => route.admitDials(),
        async reconnectAndDelayIt() {
          route.hold('up', 'session/prompt');
          route.admitDials();
          await stage.eventually(() =>
            assert.ok(
              route.isHolding('up'),
              'the UI should have reconnected, by the `clock` that it was given, and sent the prompt again',
            ),
          );
          leftMs = 10_000;
        },
        letItThrough: () => route.release(),
        dropAgain: () => drop('cut'),
        lookElsewhere: () => stage.lookElsewhere('one', { empty, back: `${typedIn}` }),
        recover,
        sendAgainAndRecover: () => Promise.resolve(ui.send('one')).then(recover),
        editAndRecover: () => edit().then(recover),
        landLate: () => route.landStranded(),
        sendAgain: () => ui.send('one'),
        editAndSend: edit,
      },

      async check(now) {
        if (now.matches('away')) return;
        const sent = { draft: '', notSent: false, reconnecting: false };
        const back = { notSent: true, reconnecting: false };
        const turn = (prompt: string): string[] => [prompt, replyTo(prompt)];
        const screens = {
          typed: { ...sent, messages: [], draft: PROMPT },
          waitingForConnection: { ...sent, messages: [PROMPT], reconnecting: true },
          waitingToShow: { ...sent, messages: [PROMPT] },
          returned: { ...back, messages: [], draft: PROMPT },
          backOnline: { ...back, messages: [], draft: PROMPT },
          delivered: { ...sent, messages: turn(PROMPT) },
          edited: { ...sent, messages: turn(EDITED) },
          editRefused: { ...back, messages: turn(PROMPT), draft: EDITED },
        };
        for (const [state, screen] of Object.entries(screens)) {
          if (now.matches(state as keyof typeof screens)) await stage.shows('one', screen);
        }
        const hasRun = now.matches('delivered') || now.context.copy === 'landed';
        const ran = now.matches('edited') ? [EDITED] : hasRun ? [PROMPT] : [];
        assert.deepEqual({ agentGot: daemon.puppet.prompts }, { agentGot: ran });
        const { sessions } = await daemon.request('_acpmux/status', {});
        assert.ok(sessions <= 2, 'one chat was made, beside the empty one');
      },
    };
  },
});
