import { expect, onTestFinished } from 'vitest';
import { createClient, PageHost } from '../../src/client.js';
import { FaultyNetwork, settle } from '../../src/testing/index.js';
import { testHub } from '../support/test-hub.js';

export { settle };

/** A real hub behind a faulty network, on one simulated clock, and a page host for its pages. */
export async function world(options = {}) {
  let current = await testHub({ defer: queueMicrotask, ...options });
  const { clock, ran } = current;
  const network = new FaultyNetwork();
  const host = new PageHost({ clock });
  let stopListening = network.listen('daemon', (channel) => current.hub.accept(channel));
  let pages = 0;

  /** A client that has not yet connected. `intercept` may rewrite or drop frames on their way. */
  const openPage = ({ intercept = {}, ...given } = {}) => {
    const route = network.route(`page${pages++}`, 'daemon');
    const [sent, errors, unsent] = [[], [], []];
    const client = createClient({
      dial: async (signal) => tapped(await route.dial(signal), sent, intercept),
      daemon: 'daemon',
      pageHost: host,
      clock,
      onError: (error) => errors.push(error),
      onUnsent: (prompt) => unsent.push(prompt),
      ...given,
    });
    onTestFinished(async () => {
      const closed = client.close();
      await clock.advance(5000);
      await closed;
      expect(errors).toEqual([]);
    });
    const requests = (method) => sent.filter((it) => it.method === method).map((it) => it.params);
    return { client, route, sent, errors, unsent, requests };
  };

  const page = async (given = {}) => {
    const opened = openPage(given);
    await opened.client.connection.opened();
    return opened;
  };

  /** A chat in which each of the prompts has had its turn. */
  const chatWith = async (...prompts) => {
    const { client } = await page({ pageHost: false });
    const tab = await client.newChat({ history: 0 });
    for (const prompt of prompts) await tab.prompt(prompt).result;
    await client.close();
    return tab.view.chat;
  };

  /** Sends a prompt from elsewhere, and waits for its turn to end. */
  const say = async (sessionId, text) => {
    // Greeted so, the daemon does not attach the sender.
    await daemon().request('initialize', {
      clientInfo: { name: 'other' },
      _meta: { statechat: {} },
    });
    return daemon().prompt(sessionId, text);
  };

  /** Replaces the daemon with one that starts from what a crash would leave. */
  const restart = async () => {
    stopListening();
    current = await current.crash({ clock });
    stopListening = network.listen('daemon', (channel) => current.hub.accept(channel));
  };

  const daemon = () => current.client;
  return { clock, ran, host, openPage, page, chatWith, say, restart, daemon };
}

function tapped(channel, sent, { up = (it) => it, down = (it) => it }) {
  const methods = new Map();
  let listener;
  const reply = (message) => queueMicrotask(() => listener.frame(JSON.stringify(message)));
  return {
    ...channel,
    send(frame) {
      const message = JSON.parse(frame);
      sent.push(message);
      methods.set(message.id, message.method);
      const passed = up(message, reply);
      if (passed) channel.send(JSON.stringify(passed));
    },
    listen(given) {
      listener = given;
      channel.listen({
        ...given,
        frame(frame) {
          const message = JSON.parse(frame);
          const passed = down(message, message.method ?? methods.get(message.id), reply);
          if (passed) given.frame(JSON.stringify(passed));
        },
      });
    },
  };
}

/** Makes the hub look like a daemon that has none of statechat's additions. */
export const PLAIN_DAEMON = {
  up(message) {
    if (message.method !== 'initialize') delete message.params?._meta?.statechat;
    return message;
  },
  down(message) {
    delete message.result?._meta?.statechat;
    return message;
  },
};

/** Answers a method with an error, for as long as `when` says. */
export const refusing = (method, reason, when = () => true, code = -32000) => ({
  up: (message, reply) =>
    message.method === method && when(message.params)
      ? reply({ id: message.id, error: { code, message: reason, data: { reason } } })
      : message,
});

export const texts = (view) => view.rows.map((row) => row.text);

/** Every view that a tab's listeners are shown from now on. */
export function viewsOf(tab) {
  const views = [];
  tab.subscribe((view) => views.push(view));
  return views;
}

/** A promise's state so far, which can be read without waiting for it. */
export function watch(promise) {
  const seen = { state: 'pending', value: undefined };
  promise.then(
    (value) => Object.assign(seen, { state: 'resolved', value }),
    (error) => Object.assign(seen, { state: error.reason ?? error.name, value: error }),
  );
  return seen;
}

/** A promise that the test settles. */
export function gate() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
