import { onTestFinished } from 'vitest';
import { createClient } from '../../../src/client.js';
import { FaultyNetwork, SimulatedClock } from '../../../src/testing/index.js';
import { testHub } from '../../support/test-hub.js';

/** Makes a hub look, to whoever dials it, like a daemon without statechat's additions. */
function tapped(channel, requests, plain) {
  const strip = (frame) => {
    const message = JSON.parse(frame);
    if (message.method) requests.push(message);
    if (plain) delete (message.params ?? message.result)?._meta?.statechat;
    return JSON.stringify(message);
  };
  return {
    backlog: channel.backlog,
    close: () => channel.close(),
    send: (frame) => channel.send(strip(frame)),
    listen: (listener) => channel.listen({ ...listener, frame: (it) => listener.frame(strip(it)) }),
  };
}

/** Hubs that dial each other by name, over a faulty network and on one simulated clock. */
export function mesh() {
  const clock = new SimulatedClock();
  const network = new FaultyNetwork();
  const route = (from, to) => network.route(from, `ws://${to}`);

  async function host(name, peerNames = [], { plain = false, ...options } = {}) {
    const peers = Object.fromEntries(peerNames.map((peer) => [peer, { url: `ws://${peer}` }]));
    const dial = ({ url }, signal) => network.route(name, url).dial(signal);
    const made = await testHub({
      clock,
      dial,
      config: { peers },
      defer: queueMicrotask,
      ...options,
    });
    const traffic = [];
    const unplug = network.listen(`ws://${name}`, (channel) =>
      made.hub.accept(tapped(channel, traffic, plain), 'remote'),
    );
    return {
      ...made,
      unplug,
      /** The params of each such message on the links that other hubs dialled to this one. */
      seen: (method) => traffic.filter((it) => it.method === method).map((it) => it.params),
      list: async (params = {}) => (await made.client.request('_acpmux/sessions', params)).sessions,
      peers: async () => (await made.client.request('_acpmux/peers')).peers,
    };
  }

  function client(to, options = {}) {
    const made = createClient({ dial: route('client', to).dial, clock, ...options });
    onTestFinished(() => made.close());
    return made;
  }

  const serve = (name, daemon) => network.listen(`ws://${name}`, (it) => daemon.accept(it));
  return { clock, route, host, client, serve };
}

export const namesOf = (rows) => rows.map((row) => row.name).sort();
