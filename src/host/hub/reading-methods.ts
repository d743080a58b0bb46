import { splitDetail } from '../../model/hosted-chat.js';
import { ATTACH_RECORDS, EVENTS_RECORDS } from '../../model/limits.js';
import { PARAMS, parseParams } from '../../model/params.js';
import { chatKey } from '../../model/summary.js';
import type { AttachResult, LoadResult } from '../../model/wire.js';
import { jsonBytes, pageQuery, readPage } from './history.js';
import type { Dispatch, HubConnection } from './hub-connection.js';
import { replay } from './replay.js';
import type { Chat } from './source.js';

export type HubMethods = Record<
  string,
  (params: unknown, connection: HubConnection, signal: AbortSignal) => unknown
>;

export async function loadResult(chat: Chat, signal: AbortSignal): Promise<LoadResult> {
  const { summary, extras } = splitDetail(await chat.detail(signal));
  const { modes, configOptions, models } = extras;
  return { modes, configOptions, models: models ?? undefined, _meta: { acpmux: summary } };
}

/** The methods that read a chat. They are the same for every source. */
export function readingMethods(resolve: (key: string) => Promise<Chat>): HubMethods {
  return {
    async '_acpmux/attach'(given, connection, signal): Promise<AttachResult> {
      const params = parseParams(PARAMS['_acpmux/attach'], given);
      const query = pageQuery(params, { limit: ATTACH_RECORDS, backwards: true });
      const chat = await resolve(params.sessionId);
      const style = query.joined ? 'batches' : params.eventStream ? 'events' : 'updates';
      const options = { style, kinds: params.kinds, visible: params.visible ?? true } as const;
      // Before the read, so that nothing can fall between the page and the stream.
      const attachment = connection.attach(chat, options);
      try {
        return await connection.bulky(async () => {
          signal.throwIfAborted();
          const session = await chat.detail(signal);
          const reservedBytes = jsonBytes(session);
          return { session, ...(await readPage(chat, { ...query, reservedBytes }, signal)) };
        });
      } catch (error) {
        connection.retract(chat, attachment);
        throw error;
      }
    },

    async '_acpmux/events'(given, connection, signal) {
      const params = parseParams(PARAMS['_acpmux/events'], given);
      const query = pageQuery(params, { limit: EVENTS_RECORDS, backwards: false });
      const chat = await resolve(params.sessionId);
      return connection.bulky(() => readPage(chat, query, signal));
    },

    async '_acpmux/detach'(given, connection) {
      const chat = await resolve(parseParams(PARAMS['_acpmux/detach'], given).sessionId);
      connection.detach(chatKey(chat.ref));
    },

    async '_acpmux/info'(given, connection, signal) {
      const chat = await resolve(parseParams(PARAMS['_acpmux/info'], given).sessionId);
      return connection.bulky(() => chat.detail(signal));
    },

    async 'session/load'(given, connection) {
      const chat = await resolve(parseParams(PARAMS['session/load'], given).sessionId);
      await replay(chat, connection);
      return loadResult(chat, connection.signal);
    },

    async 'session/resume'(given, connection) {
      const chat = await resolve(parseParams(PARAMS['session/resume'], given).sessionId);
      connection.subscribe(chat);
      return loadResult(chat, connection.signal);
    },
  };
}

/** Methods that the chat's own source serves. */
export function forwardedMethods(
  resolve: (key: string) => Promise<Chat>,
  names: Iterable<string>,
): HubMethods {
  const forward: Dispatch = async (method, params, connection, signal) => {
    const chat = await resolve(parseParams(PARAMS['_acpmux/info'], params).sessionId);
    if (method !== 'session/prompt') return chat.call(method, params, connection, signal);
    connection.subscribe(chat);
    try {
      return await chat.call(method, params, connection, signal);
    } finally {
      // Or the caller would take a turn of which it has missed the end for a whole one.
      await connection.toldOfGap(chat);
    }
  };
  return Object.fromEntries([...names].map((name) => [name, forward.bind(null, name)]));
}
