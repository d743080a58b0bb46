import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { InspectionEvent } from 'xstate';
import { connect } from '../../src/client-node.js';
import { startDaemon } from '../../src/host/daemon.js';
import { TRACE_STEPS } from '../../src/model/trace/limits.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import type { Bench } from './bench.js';
import { InstantHome } from './instant-home.js';

const MB = 1024 * 1024;
const TOKEN = 'churn';

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

/** Counts the actors that are still in memory, whether or not they have stopped. */
class ActorCensus {
  readonly #actors = new Set<WeakRef<object>>();

  readonly inspect = (event: InspectionEvent): void => {
    if (event.type === '@xstate.actor') this.#actors.add(new WeakRef(event.actorRef));
  };

  count(): number {
    for (const actor of this.#actors) if (!actor.deref()) this.#actors.delete(actor);
    return this.#actors.size;
  }
}

async function measure(census: ActorCensus) {
  // Sockets and agents that were just closed need a moment to go.
  await delay(500);
  collectGarbage();
  const actors = census.count();
  await delay(0);
  collectGarbage();
  const files = existsSync('/proc/self/fd') ? readdirSync('/proc/self/fd').length : 0;
  const handles = process.getActiveResourcesInfo().length + files;
  return { heap: process.memoryUsage().heapUsed / MB, handles, actors };
}

const agents = {
  scripted: scriptedAgent(async (turn) => {
    turn.say(await turn.ask({ toolCallId: 'edit', title: 'Edit a file', kind: 'edit' }));
  }),
};

async function fillRecorder(home: string): Promise<void> {
  const client = await connect({ home });
  const tab = await client.newChat({ harness: 'scripted', policy: 'approve-all' });
  // A turn takes at least four steps.
  for (let turn = 0; turn < TRACE_STEPS / 4; turn++) await tab.prompt('hello').result;
  await client.close();
}

/**
 * What a busy hour brings, with the pauses left out: each second a chat with its tabs, every ten a
 * page and a peer, every minute an agent process. The daemons and clients share this heap.
 */
export async function churn(bench: Bench): Promise<void> {
  const census = new ActorCensus();
  const { inspect } = census;
  const [here, there] = [new InstantHome(bench), new InstantHome(bench)];
  const config = { websocket: { listen: '127.0.0.1:0', token: TOKEN } };
  const daemon = await startDaemon({ home: here.home, agents, inspect });
  const peer = await startDaemon({ home: there.home, config, agents, inspect });
  bench.defer(() => Promise.all([daemon.close(), peer.close()]));
  const resident = await connect({ home: here.home, inspect });
  bench.defer(() => resident.close());
  await resident.watch().loaded;
  const roaming = resident.openTab(null, { onPermission: () => undefined });

  async function oneSecond(second: number): Promise<void> {
    const hasVisitors = second % 10 === 0;
    const client = hasVisitors ? await connect({ home: here.home, inspect }) : resident;
    const lab = { name: 'lab', url: `ws://${peer.listen}`, token: TOKEN, wait: true };
    if (hasVisitors) await client.request('_acpmux/peer_add', lab);
    const tab = await client.newChat({
      harness: second % 60 === 1 ? 'instant' : 'scripted',
      peer: hasVisitors ? lab.name : undefined,
      cwd: here.dir,
      onPermission: () => 'allow',
    });
    const sessionId = `${tab.view.chat}`;
    const onlooker = resident.openTab(sessionId);
    roaming.select(sessionId);
    await Promise.all([tab.prompt('hello').result, onlooker.ready(), roaming.ready()]);
    for (const it of [tab, onlooker]) it.close();
    await client.request('session/delete', { sessionId });
    if (!hasVisitors) return;
    await client.request('_acpmux/peer_remove', { name: lab.name });
    await client.close();
  }

  // The flight recorders are bounded, but the peer's would still be filling at the end of the hour.
  for (const { home } of [here, there]) await fillRecorder(home);
  const quarter = bench.quick ? 150 : 900;
  const samples = [];
  for (let second = 1; second <= 4 * quarter; second++) {
    await oneSecond(second);
    if (second % quarter !== 0) continue;
    samples.push(await measure(census));
    bench.report(`heap after ${second} chats`, samples.at(-1)!.heap, 'MB');
  }
  // The first quarter fills the bounded caches and compiles the code.
  const [first, last] = [samples[0]!, samples[3]!];
  bench.target('heap growth after the first quarter', last.heap - first.heap, 'MB', { atMost: 2 });
  bench.target('growth in handles', last.handles - first.handles, '', { atMost: 0 });
  bench.target('growth in actors', last.actors - first.actors, '', { atMost: 0 });
}
