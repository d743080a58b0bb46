import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join, resolve } from 'node:path';
import { createClient } from '../../src/client-node.js';
import { streamChannel } from '../../src/io/stream-channel.js';

const CHATS = 4;
const SENDERS_PER_CHAT = 3;

/** An agent that shares no code with statechat, and writes down each prompt before it answers. */
const COUNTING_AGENT = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/prompt') {
    require('node:fs').appendFileSync(process.env.RAN_FILE, params.prompt[0].text + '\\n');
    send({ id, result: { stopReason: 'end_turn' } });
  } else if (id !== undefined) {
    const agentCapabilities = { loadSession: true };
    send({ id, result: { protocolVersion: 1, agentCapabilities, sessionId: 'counting' } });
  }
});`;

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/**
 * Sends prompts to a real daemon while its sockets are cut and it is killed, and then compares what
 * each sender was told with what the agent and the tabs saw. The seed fixes which prompts bring a
 * fault, and how many frames later it strikes.
 */
export async function storm({ home, prompts, cuts, kills, seed }) {
  const ranFile = join(home, 'ran.txt');
  const bot = { argv: [process.execPath, '-e', COUNTING_AGENT], env: { RAN_FILE: ranFile } };
  const config = {
    harnesses: { bot },
    defaultHarness: 'bot',
    websocket: { listen: '127.0.0.1:0' },
  };
  writeFileSync(join(home, 'config.json'), JSON.stringify(config));

  const startDaemon = () => {
    const env = { PATH: process.env.PATH, HOME: home, STATECHAT_HOME: home };
    const args = [resolve('dist/cli.cjs'), 'daemon', 'run'];
    const child = spawn(process.execPath, args, { env, stdio: 'ignore' });
    return { child, exited: once(child, 'exit') };
  };
  let daemon = startDaemon();
  let restarted = Promise.resolve();
  let socket;
  const struck = { cuts: 0, kills: 0 };
  const FAULTS = {
    cuts: () => socket.destroy(),
    kills() {
      daemon.child.kill('SIGKILL');
      restarted = daemon.exited.then(() => {
        daemon = startDaemon();
      });
      socket.destroy();
    },
  };

  const random = randomFrom(seed);
  const plan = new Map();
  for (const kind of [...Array(cuts).fill('cuts'), ...Array(kills).fill('kills')]) {
    let index;
    do index = Math.floor(random() * 0.95 * prompts);
    while (plan.has(index));
    plan.set(index, { kind, frames: 1 + Math.floor(random() * 6) });
  }
  const due = [];
  const countFrame = () => {
    if (due.length === 0 || socket.destroyed || --due[0].frames > 0) return;
    const { kind } = due.shift();
    struck[kind]++;
    FAULTS[kind]();
  };

  const errors = [];
  const client = createClient({
    home,
    onError: (error) => errors.push(error),
    async dial(signal) {
      await restarted;
      socket = createConnection(join(home, 'statechat.sock'));
      const channel = streamChannel(socket, socket);
      await once(socket, 'connect', { signal });
      socket.on('data', countFrame);
      return {
        ...channel,
        send(frame) {
          channel.send(frame);
          countFrame();
        },
      };
    },
  });

  const outcomes = new Map();
  const typedIn = new Map();
  let next = 0;
  async function sendAll(tab) {
    while (next < prompts) {
      const index = next++;
      const text = `prompt ${index}`;
      if (plan.has(index)) due.push(plan.get(index));
      typedIn.get(tab).push(text);
      const outcome = tab.prompt(text).result.then(({ status }) => status);
      outcomes.set(text, await outcome.catch(({ reason }) => reason));
    }
  }

  try {
    // Each tab begins empty, so that a lost first prompt is part of the run.
    const tabs = Array.from({ length: CHATS }, () =>
      client.openTab(null, { newChat: { cwd: home } }),
    );
    for (const tab of tabs) typedIn.set(tab, []);
    await Promise.all(tabs.flatMap((tab) => Array(SENDERS_PER_CHAT).fill(tab)).map(sendAll));
    due.length = 0;

    let wrongTabs = 0;
    for (const [tab, typed] of typedIn) {
      await tab.ready();
      while (tab.view.canLoadOlder) await tab.loadOlder();
      const shown = tab.view.rows.filter(({ role }) => role === 'user').map(({ text }) => text);
      if (shown.join() !== typed.join()) wrongTabs++;
    }
    const runs = new Map();
    for (const text of readFileSync(ranFile, 'utf8').trimEnd().split('\n')) {
      runs.set(text, (runs.get(text) ?? 0) + 1);
    }
    const told = (outcome) => [...outcomes].filter(([, it]) => it === outcome);
    const completed = told('completed').filter(([text]) => runs.has(text)).length;
    const cutByKill = told('outcome_unknown').length;
    return {
      ...struck,
      completed,
      /** Their turns had begun when the daemon was killed, and their senders were told so. */
      cutByKill,
      ranTwice: [...runs.values()].filter((count) => count > 1).length,
      unaccounted: prompts - completed - cutByKill,
      /** Tabs whose prompts are not exactly those typed in them, in that order. */
      wrongTabs,
      chats: (await client.list()).length,
      errors,
    };
  } finally {
    await client.close();
    await restarted;
    daemon.child.kill('SIGTERM');
    await daemon.exited;
  }
}
