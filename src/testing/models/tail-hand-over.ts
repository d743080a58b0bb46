import assert from 'node:assert/strict';
import { assign, setup } from 'xstate';
import type { Tab } from '../../host/client/tab.js';
import { replyTo } from '../world/puppet.js';
import { defineModel } from './model.js';
import { screenOf } from './ui-driver.js';

interface Context {
  isKept: boolean;
  isDrawn: boolean;
  chat: 'unchanged' | 'grown' | 'deleted';
}

const handedOver = { target: 'left', actions: 'keep' } as const;

const machine = setup({
  types: {} as { context: Context },
  actions: {
    keep: assign({ isKept: true }),
    draw: assign({ isDrawn: ({ context }) => context.isKept }),
  },
  guards: {
    isUnchanged: ({ context }) => context.chat === 'unchanged',
    isDeleted: ({ context }) => context.chat === 'deleted',
  },
}).createMachine({
  context: { isKept: false, isDrawn: false, chat: 'unchanged' },
  initial: 'reading',
  states: {
    reading: {
      on: {
        switchChat: handedOver,
        switchToNoChat: handedOver,
        openInNewTab: handedOver,
        closeTab: handedOver,
        hidePage: handedOver,
        closePage: handedOver,
        signOut: 'left',
      },
    },
    left: {
      on: {
        chatGrows: { guard: 'isUnchanged', actions: assign({ chat: 'grown' }) },
        chatIsDeleted: { guard: 'isUnchanged', actions: assign({ chat: 'deleted' }) },
        openOtherPage: 'opening',
      },
    },
    // The daemon is stalled, so all that can be drawn is a kept tail.
    opening: {
      initial: 'askingHost',
      on: { daemonAnswers: [{ guard: 'isDeleted', target: 'failed' }, { target: 'live' }] },
      states: {
        askingHost: {
          on: { hostAnswers: { target: 'asked', actions: 'draw' }, untilJustBefore: 'nearlyOver' },
        },
        nearlyOver: {
          on: { hostAnswers: { target: 'asked', actions: 'draw' }, pastTheEdge: 'asked' },
        },
        asked: { on: { hostAnswers: 'asked' } },
      },
    },
    live: { on: { hostAnswers: 'live' } },
    failed: {
      entry: assign({ isDrawn: false }),
      on: { hostAnswers: 'failed', openThirdPage: 'cold' },
    },
    cold: {},
  },
});

/** Each way of leaving a chat, and then another page that opens it before its daemon answers. */
export const tailHandOver = defineModel({
  name: 'tail hand-over',
  machine,
  async begin(stage) {
    const { world, daemon } = stage;
    const [sessionId, elsewhere] = [await daemon.newChat('hello'), await daemon.newChat()];
    const agent = daemon.puppet.turn();
    agent?.ask('a tool');
    const window = new EventTarget();
    const page = world.openPage('page', { window });
    const first = page.openTab(sessionId);
    let tab: Tab = first;
    let drawnRows = 0;
    const routes = world.routesOf('other');

    function openStalled(name: string): void {
      world.routesOf(name).daemon.hold('down');
      tab = world.openPage(name).openTab(sessionId);
    }

    return {
      events: {
        switchChat: () => first.select(elsewhere),
        switchToNoChat: () => first.select(null),
        openInNewTab: () => first.handOver(),
        closeTab: () => first.close(),
        hidePage: () => window.dispatchEvent(new Event('pagehide')),
        closePage: () => page.close(),
        signOut: () => page.signOut(),
        chatGrows: () => agent?.say('news'),
        chatIsDeleted: () => daemon.request('session/delete', { sessionId }),
        openOtherPage() {
          routes.host.hold('down');
          openStalled('other');
          tab.subscribe(({ rows, status }) => {
            assert.ok(status === 'failed' || rows.length >= drawnRows, 'rows never flicker');
            drawnRows = rows.length;
          });
        },
        hostAnswers: () => routes.host.release(),
        untilJustBefore: () => stage.wait(249),
        pastTheEdge: () => stage.wait(1),
        daemonAnswers: () => routes.daemon.release(),
        openThirdPage: () => openStalled('third'),
      },

      check(now) {
        if (now.matches('left')) return;
        const { isDrawn, chat } = now.context;
        const isLive = now.matches('reading') || now.matches('live');
        const kept = ['hello', replyTo('hello')];
        const live = chat === 'grown' ? [...kept, 'news'] : kept;
        const { messages, permissions } = screenOf(tab.view);
        assert.deepEqual(
          { status: tab.view.status, messages, permissions },
          {
            status: isLive ? 'live' : now.matches('failed') ? 'failed' : 'opening',
            messages: isLive ? live : isDrawn ? kept : [],
            permissions: isLive ? ['a tool'] : [],
          },
        );
      },
    };
  },
});
