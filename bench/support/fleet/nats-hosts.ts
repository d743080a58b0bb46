import { Subject } from 'rxjs';
import { systemClock } from '../../../src/actors/runtime.js';
import { Peers } from '../../../src/host/fleet/peers.js';
import { createLists } from '../../../src/host/list/lists.js';
import { parseConfig } from '../../../src/model/config.js';
import type { ChatSummary, SummaryChange } from '../../../src/model/summary.js';
import { prose, summary } from '../../../test/list/support/rows.js';

/** A daemon's list and its part in a fleet, with a connection of its own but no store or agents. */
export function simulatedHost(
  nats: string,
  name: string,
  chatCount: number,
  heartbeatSeconds: number,
) {
  const chats = Array.from({ length: chatCount }, (_, n) =>
    summary(`chat-${n}`, { preview: prose(200, name), lastPrompt: prose(200, n) }),
  ) as ChatSummary[];
  const changes = new Subject<SummaryChange>();
  const runtime = { clock: systemClock, onError: console.error };
  const secret = 'the secret of a benchmark';
  const { fleet } = parseConfig(
    { fleet: { nats, name, secret, heartbeatSeconds } },
    'the benchmark',
  );
  const peers = new Peers({
    peers: {},
    fleet,
    identity: { daemonId: name, nextGeneration: (atLeast) => atLeast },
    savePeer() {},
    runtime,
  });
  const { index, close } = createLists({
    sources: [{ summaries: () => chats, changes }, peers],
    resolve: () => Promise.reject(new Error('A simulated host has no chats to open.')),
    runtime,
  });
  peers.announce({ index, listen: '127.0.0.1:1' });
  return {
    index,
    peers,
    change(stateSeq: number) {
      const changed = { ...chats[0]!, stateSeq, updatedAt: Date.now() };
      changes.next({ kind: 'status', seq: stateSeq, summary: changed });
    },
    async close() {
      close();
      await peers.close();
    },
  };
}
