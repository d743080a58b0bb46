import assert from 'node:assert/strict';
import { assign, setup } from 'xstate';
import { replyTo } from '../world/puppet.js';
import { defineModel } from './model.js';

const [PROMPT, NEXT] = ['do this', 'then that'];

interface Context {
  hasReachedAgent: boolean;
  hasNext: boolean;
}

const machine = setup({
  types: {} as { context: Context },
  guards: { hasNoNext: ({ context }) => !context.hasNext },
}).createMachine({
  context: { hasReachedAgent: false, hasNext: false },
  initial: 'typed',
  states: {
    typed: { on: { send: 'underWay' } },
    underWay: {
      initial: 'onTheWire',
      on: {
        stop: 'ended',
        queueAnother: { guard: 'hasNoNext', actions: assign({ hasNext: true }) },
      },
      states: {
        onTheWire: { on: { arrive: 'agentStarting', queueAnother: {} } },
        agentStarting: { on: { initialize: 'agentRestoring' } },
        agentRestoring: { on: { restore: 'agentConfiguring' } },
        agentConfiguring: { on: { configure: 'committing' } },
        committing: { on: { commit: 'withAgent', queueAnother: {} } },
        withAgent: {
          entry: assign({ hasReachedAgent: true }),
          initial: 'thinking',
          on: { stopUnheeded: '#stopping' },
          states: {
            thinking: { on: { ask: 'asking' } },
            asking: { on: { lookElsewhere: 'asking' } },
          },
        },
      },
    },
    stopping: {
      id: 'stopping',
      initial: 'begun',
      on: { agentGivesIn: 'ended', agentDies: 'ended' },
      states: {
        begun: { on: { askAgain: 'begun', stopUnheeded: 'begun', untilJustBefore: 'nearlyOver' } },
        nearlyOver: { on: { pastTheEdge: '#ended' } },
      },
    },
    ended: {
      id: 'ended',
      on: { sendAnother: { guard: 'hasNoNext', actions: assign({ hasNext: true }) } },
    },
  },
});

/** Stop, pressed at every step of a turn, on an agent that heeds it and on one that does not. */
export const cancelledTurn = defineModel({
  name: 'cancelled turn',
  machine,
  async begin(stage) {
    const { daemon, world } = stage;
    const { puppet } = daemon;
    const sessionId = await daemon.newChat('earlier');
    await daemon.request('session/set_mode', { sessionId, modeId: 'plan' });
    const empty = await daemon.newChat();
    // The prompt will find the chat without its agent.
    await daemon.stop();
    await daemon.start();
    for (const gate of Object.values(puppet.gates)) gate.shut();
    const ui = await stage.openUi();
    await ui.show('one', sessionId);
    await ui.type('one', PROMPT);
    const turn = () => puppet.turn((prompt) => prompt === PROMPT);

    async function sendNext(): Promise<void> {
      await ui.type('one', NEXT);
      await ui.send('one');
    }

    return {
      events: {
        async send() {
          stage.routes.daemon.hold('up');
          await ui.send('one');
        },
        arrive: () => stage.routes.daemon.release(),
        initialize: () => puppet.gates.initialize.open(),
        restore: () => puppet.gates['session/resume'].open(),
        configure() {
          daemon.commits.shut();
          puppet.gates['session/set_mode'].open();
        },
        async commit() {
          puppet.replies = false;
          daemon.commits.open();
          await stage.wait();
          puppet.replies = true;
        },
        ask: () => turn()?.ask('a tool'),
        askAgain: () => turn()?.ask('another tool'),
        lookElsewhere: () => stage.lookElsewhere('one', { empty, back: sessionId }),
        queueAnother: sendNext,
        sendAnother: sendNext,
        async stop() {
          await ui.stop('one');
          stage.routes.daemon.release();
          await stage.wait();
          for (const gate of [...Object.values(puppet.gates), daemon.commits]) gate.open();
        },
        stopUnheeded() {
          puppet.heedsCancel = false;
          return ui.stop('one');
        },
        agentGivesIn: () => turn()?.end(),
        agentDies: () => turn()?.die(),
        untilJustBefore: () => stage.wait(9999),
        pastTheEdge: () => stage.wait(1),
      },

      async check(now) {
        const { hasReachedAgent, hasNext } = now.context;
        const nextHasRun = hasNext && now.matches('ended');
        const ran = [
          'earlier',
          ...(hasReachedAgent ? [PROMPT] : []),
          ...(nextHasRun ? [NEXT] : []),
        ];
        assert.deepEqual({ agentGot: puppet.prompts }, { agentGot: ran });
        await stage.shows('one', {
          running: !(['typed', 'ended', { underWay: 'onTheWire' }] as const).some((it) =>
            now.matches(it),
          ),
          permissions: now.matches({ underWay: { withAgent: 'asking' } }) ? ['a tool'] : [],
          notSent: false,
        });
        if (nextHasRun) assert.equal((await ui.read('one')).messages.at(-1), replyTo(NEXT));
        if (now.matches('ended')) {
          const answers = [...(turn()?.answers.values() ?? [])];
          assert.ok(
            answers.every((it) => it === 'cancelled'),
            `a stopped turn's requests are cancelled, not ${answers}`,
          );
        }
        assert.ok(world.actors.filter((name) => name === 'agent').length <= 1, 'one agent a chat');
      },
    };
  },
});
