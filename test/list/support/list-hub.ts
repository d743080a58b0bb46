import { setMaxListeners } from 'node:events';
import { Subject } from 'rxjs';
import { onTestFinished } from 'vitest';
import { systemClock } from '../../../src/actors/runtime.js';
import { createLists } from '../../../src/host/list/lists.js';
import { memoryChannels } from '../../../src/io/memory-channel.js';
import { Rpc } from '../../../src/io/rpc.js';
import { notFound } from '../../../src/model/errors.js';
import { chatKey, NO_OFFER } from '../../../src/model/summary.js';

/** A source whose chats a test sets by hand. */
export function handSource(summaries = []) {
  const chats = new Map(summaries.map((summary) => [chatKey(summary), summary]));
  const source = {
    chats,
    records: new Map(),
    reads: 0,
    changes: new Subject(),
    summaries() {
      source.reads++;
      return [...chats.values()];
    },
    put(summary, kind = 'status') {
      chats.set(chatKey(summary), summary);
      source.changes.next({ kind, seq: summary.lastSeq, summary });
    },
    change(key, fields, kind?) {
      const { lastSeq } = chats.get(key);
      const seqs = { lastSeq: lastSeq + 1, stateSeq: lastSeq + 1 };
      source.put({ ...chats.get(key), ...seqs, ...fields }, kind);
    },
    purge(key) {
      const { sessionId, peer } = chats.get(key);
      chats.delete(key);
      source.changes.next({ kind: 'purged', ref: { sessionId, peer } });
    },
  };
  return source;
}

/** The list methods alone, served over channels in memory. */
export function listHub(sources, clock = systemClock) {
  async function resolve(key) {
    const source = sources.find(({ chats }) => chats.has(key));
    if (!source) throw notFound('session.not_found', `No chat is called ${key}.`);
    return {
      ref: source.chats.get(key),
      detail: () => ({ ...source.chats.get(key), ...NO_OFFER, pending: [] }),
      read: () => ({ records: source.records.get(key) }),
    };
  }
  const lists = createLists({ sources, resolve, runtime: { clock, onError: console.error } });
  onTestFinished(() => lists.close());

  function accept(channel, origin = 'local') {
    const gone = new AbortController();
    setMaxListeners(0, gone.signal);
    let release = () => {};
    const caller = {
      name: 'test',
      origin,
      signal: gone.signal,
      congested: false,
      notify: (method, params) => rpc.notify(method, params),
      drained: () =>
        caller.congested ? new Promise((wake) => (release = wake)) : Promise.resolve(),
      bulky: async (read) => read(),
      uncongest() {
        caller.congested = false;
        release();
      },
    };
    const rpc = new Rpc(channel, {
      request: (method, params) =>
        lists.methods[method]?.(params, caller, caller.signal) ?? { protocolVersion: 1 },
      closed: () => gone.abort(),
    });
    return caller;
  }

  function connect(origin?) {
    const [near, far] = memoryChannels();
    const caller = accept(far, origin);
    const frameBytes = [];
    const send = far.send.bind(far);
    far.send = (frame) => {
      frameBytes.push(Buffer.byteLength(frame));
      send(frame);
    };
    const heard = [];
    const rpc = new Rpc(near, {
      notification: (method, params) => heard.push({ method, ...params }),
    });
    const request = (method, params = {}) => rpc.request(method, params);
    return { request, heard, frameBytes, caller, close: () => rpc.close() };
  }
  return { accept, connect };
}
